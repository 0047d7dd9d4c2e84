"""Save replies as they arrive, and reuse saved ones, so that a broken run can be finished.

The harness writes nothing until its run ends. A journal is laid out like its samples files, and is removed once those
hold the same replies.
"""

import atexit
import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.runs.logs import find_logs, read_log, read_logs
from lmms_eval_tasks.runs.merging import final_replies
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.run import JOURNAL, Run
from lmms_eval_tasks.tasks.items import Key, Record


class Journal:
    def __init__(self, output: Path) -> None:
        self.output, self.folder = output.absolute(), output.absolute() / JOURNAL
        self.stamp = f"{time.strftime('%Y%m%d_%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self._saved: dict[tuple[str, Key], str] = {}
        self._lock = threading.Lock()

    def save(self, task: str, key: Key, reply: str, line: str) -> None:
        with self._lock:
            if (task, key) in self._saved:
                return
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                with (self.folder / f"{self.stamp}_samples_{task}.jsonl").open("a", encoding="utf-8") as file:
                    file.write(line)
            except OSError as error:
                raise InputError(f"cannot save replies in {self.folder}: {error.strerror}") from error
            self._saved[task, key] = reply.strip()

    def remove_once_logged(self, models: set[Model]) -> None:
        """The harness logs samples only after `evaluate`, and only with --log_samples, and goes on if it cannot."""
        if self._saved:
            atexit.register(self._remove_if_logged, models)

    def _remove_if_logged(self, models: set[Model]) -> None:
        with suppress(OSError, InputError):
            files = list(self.folder.glob(f"{self.stamp}_*"))
            newer = find_logs(self.output, since=min((file.stat().st_mtime for file in files), default=0))
            runs = [
                run for file in newer if file.parent != self.folder for run in read_log(file) if run.model in models
            ]
            logged = {((run.task, key), record.reply) for run in runs for key, record in run.records.items()}
            if self._saved.items() <= logged:
                for file in files:
                    file.unlink()
                self.folder.rmdir()


def earlier_runs(folder: Path) -> list[Run]:
    if not folder.is_dir():
        raise InputError(f"CAMERAMOTION_RESUME is {folder}, which is no folder. Name the run's --output_path")
    return read_logs(find_logs(folder))


def reusable_replies(stages: Sequence[Run], budget: int | None) -> dict[Key, Record]:
    """The finished replies that this budget would have allowed."""

    def fits(record: Record) -> bool:
        tokens, had = record.length
        return not budget or (had or 0) <= budget or (tokens is not None and tokens < budget)

    return {key: record for key, record in final_replies(stages).items() if fits(record)}
