"""Save replies as they arrive, and reuse saved ones, so that a broken run can be finished.

The harness asks for all replies in one call and writes nothing until the end. A journal is laid out like its output,
and is removed once that output holds the same replies.
"""

import atexit
import json
import logging
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from lmms_eval.api.instance import unwrap_generation_output

from lmms_eval_tasks import settings
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.runs.logs import find_logs, sample_line
from lmms_eval_tasks.runs.merging import good_replies
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.run import JOURNAL
from lmms_eval_tasks.tasks.records import Key
from lmms_eval_tasks.tasks.signature import parse_signature
from lmms_eval_tasks.tasks.task import Doc

logger = logging.getLogger("cameramotion")
Generate = Callable[[list[Any]], list[Any]]


class Journal:
    def __init__(self, docs: Mapping[str, list[Doc]], model: Model | None, output: str | None) -> None:
        self.docs, self.model = docs, model
        self.output = Path(output).absolute() if output and model else None
        self.stamp = f"{time.strftime('%Y%m%d_%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self.saved: dict[str, dict[Key, str]] = defaultdict(dict)  # By signature.
        self.earlier = self._earlier_replies()

    @contextmanager
    def around(self, lm: Any) -> Iterator[None]:
        generate = lm.generate_until
        if type(lm).__name__ == "AsyncOpenAIChat":  # Each call has its own event loop, which no connection may outlive.
            lm.client = lm.client.with_options(default_headers={"Connection": "close"})
        # Several rounds of the backend's own batches or threads, so that waiting for the last one costs little.
        widths = (getattr(lm, name, 1) for name in ("batch_size", "batch_size_per_gpu", "num_concurrent", "num_cpus"))
        step = 4 * max(4, *(width if isinstance(width, int) else 1 for width in widths))
        lm.generate_until = lambda requests: self._generate(generate, requests, step)
        try:
            yield
        finally:
            lm.generate_until = generate
        atexit.register(self._tidy)

    def _earlier_replies(self) -> dict[str, dict[Key, str]]:
        folder = settings.resume()
        if not folder or not self.model:
            return {}
        if not folder.is_dir():
            raise InputError(f"CAMERAMOTION_RESUME is {folder}, which is no folder. Name the run's --output_path")
        logs = find_logs(folder, self.model)
        earlier = {}
        for task, docs in self.docs.items():
            same = [log for log in logs if log.signature == parse_signature(docs[0]["signature"])]
            earlier[task] = {key: str(record.reply) for key, record in good_replies(same).items()}
            logger.warning("%s: reusing %d of %d replies", task, len(earlier[task]), len(docs))
        signatures = {docs[0]["signature"] for docs in self.docs.values()}
        if not signatures & {str(log.signature) for log in logs}:
            raise InputError(
                f"{folder} has no run of this model, arguments and data. To start anew, unset CAMERAMOTION_RESUME"
            )
        return earlier

    def _generate(self, generate: Generate, requests: list[Any], step: int) -> list[Any]:
        """One task at a time: some backends fetch a whole batch's frames from its first request's task."""
        replies: dict[int, Any] = {}
        waiting: dict[str, list[int]] = defaultdict(list)
        for index, request in enumerate(requests):
            task = request.task_name if request.task_name in self.docs else ""
            doc = self.docs[task][request.doc_id] if task else None
            if doc and (reply := self.earlier.get(task, {}).get((doc["id"], doc["rotation"]))):
                replies[index] = reply
            else:
                waiting[task].append(index)
        for task, indices in waiting.items():
            size = step if task and self.output else len(indices)
            for start in range(0, len(indices), size):
                batch = indices[start : start + size]
                replies |= zip(batch, generate([requests[index] for index in batch]), strict=True)
                if task and self.output:
                    self._save(self.output / JOURNAL, task, [(requests[index], replies[index]) for index in batch])
                    logger.info("%s: %d of %d replies saved", task, start + len(batch), len(indices))
        return [replies[index] for index in range(len(requests))]

    def _save(self, folder: Path, task: str, answered: list[tuple[Any, Any]]) -> None:
        lines = []
        for request, reply in answered:
            doc, text = self.docs[task][request.doc_id], "" if reply is None else unwrap_generation_output(reply)[0]
            saved, key = self.saved[doc["signature"]], (doc["id"], doc["rotation"])
            if key not in saved and not request.metadata.get("__padding_only__"):
                saved[key] = text.strip()
                lines.append(sample_line(request.doc_id, doc, text))
        header = folder / f"{self.stamp}_results.json"
        try:
            if self.model and not header.exists():
                folder.mkdir(parents=True, exist_ok=True)
                config = {"model": self.model.backend, "model_args": dict(self.model.arguments)}
                header.write_text(json.dumps({"config": config}))
            with (folder / f"{self.stamp}_samples_{task}.jsonl").open("a", encoding="utf-8") as file:
                file.write("".join(lines))
        except OSError as error:
            raise InputError(f"cannot save replies in {folder}: {error.strerror}") from error

    def _tidy(self) -> None:
        """Remove the journal if the harness has logged its replies. Without --log_samples it is their only copy."""
        if not (self.output and self.model and self.saved):
            return
        folder = self.output / JOURNAL
        with suppress(OSError, InputError):
            since = (folder / f"{self.stamp}_results.json").stat().st_mtime
            logs = [log for log in find_logs(self.output, self.model, since) if not log.is_journal]
            logged = {(str(log.signature), key, record.reply) for log in logs for key, record in log.records.items()}
            if all((signature, *reply) in logged for signature, saved in self.saved.items() for reply in saved.items()):
                for file in folder.glob(f"{self.stamp}_*"):
                    file.unlink()
                folder.rmdir()
