"""Read the harness's samples files, and journals."""

import logging
import re
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from lmms_eval_tasks.data.text import json_object, numbered_lines, read_text
from lmms_eval_tasks.data.workers import in_processes
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.replies import PARSER_VERSION
from lmms_eval_tasks.runs.models import Command, Model
from lmms_eval_tasks.runs.run import JOURNAL, Run
from lmms_eval_tasks.runs.samples import noted_model, run_note
from lmms_eval_tasks.tasks.items import Item, Length, describe
from lmms_eval_tasks.tasks.judging import judge
from lmms_eval_tasks.tasks.kinds import KINDS
from lmms_eval_tasks.tasks.signature import parse_signature

logger = logging.getLogger("cameramotion")

SAMPLES = "*samples_*.jsonl"
FACTS = ("task", "seed", "data", "revision", "libraries", "resumed", "ignored")
WORTH_A_PROCESS = 20_000_000  # Bytes of logs, which take longer to read than a process takes to start.


def is_log(path: Path) -> bool:
    """Whether a file holds logged samples of one of our tasks, which a user's YAML may give any name."""
    if path.match("*samples_cameramotion_*.jsonl"):
        return True
    with path.open("rb") as file:
        line = file.readline(2**24)
    return b'"filtered_resps"' in line and re.search(rb'"signature": ?"cameramotion_', line) is not None


def find_logs(folder: Path, since: float = 0) -> list[Path]:
    return [file for file in sorted(folder.rglob(SAMPLES)) if file.stat().st_mtime >= since and is_log(file)]


def read_logs(paths: Iterable[Path]) -> list[Run]:
    """The files' runs. Where a full disk has torn a samples file, the journal of its run stands in for it."""
    files, runs = list(paths), dict[Path, list[Run]]()
    shares = sum(file.stat().st_size for file in files) // WORTH_A_PROCESS
    reading = in_processes(_runs_or_error, files, most=shares)
    if shares > 1:
        import_module("sklearn.metrics")  # Scoring needs it next, and this process would otherwise only wait.
    for path, read in zip(files, list(reading), strict=True):  # joblib warns if an error leaves results unread.
        if not isinstance(read, InputError):
            runs[path.resolve()] = read
        elif journals := _journals_of(path):
            logger.warning("%s is damaged, so its replies are read from the journal", path)
            runs |= journals
        else:
            raise read
    return [run for in_file in runs.values() for run in in_file]


def _runs_or_error(path: Path) -> list[Run] | InputError:
    try:
        return read_log(path)
    except InputError as error:
        return error


def read_log(path: Path) -> list[Run]:
    """The replies are read by today's parsers. Runs that start in the same second in one folder share a file."""
    text = read_text(path)
    if path.parent.name == JOURNAL:  # A kill can tear its last line. That reply is simply asked for again.
        return _runs(path, text.rpartition("\n")[0])
    if not text.strip():
        raise InputError(f"{path}, line 1: the file is empty")
    return _runs(path, text)


def _runs(path: Path, text: str) -> list[Run]:
    runs: dict[tuple[str, Model, str], Run] = {}
    results, heading = None, None
    for number, line in numbered_lines(text):
        sample = json_object(line, path, number)
        try:
            logged = _primary_value(sample)
            if not logged.get("run"):
                results = results or _ResultsFile(path, parse_signature(logged["signature"]).task)
                logged = results.upgrade(sample, logged)
            if heading != (heading := (logged["signature"], logged["run"])):
                run = _run_for(logged, path, runs)
            item, length = Item.from_doc(logged), Length(logged["tokens"], logged["budget"])
            record, position = judge(run.signature.kind, item, _reply(sample), length), int(sample["doc_id"])
        except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path}, line {number}: not a sample of a camera-motion task ({cause})") from error
        if item.key in run.records:
            raise InputError(
                f"{path}, line {number}: duplicate id {describe(item.key)}. "
                "If one command was started twice in a second, delete the second run's lines"
            )
        run.records[item.key], run.positions[item.key] = record, position
    return list(runs.values())


def _primary_value(sample: Mapping[str, Any]) -> dict[str, Any]:
    for kind in KINDS.values():
        if kind.primary.name in sample:
            return sample[kind.primary.name]
    raise KeyError(" or ".join(kind.primary.name for kind in KINDS.values()))


def _reply(sample: Mapping[str, Any]) -> str | None:
    reply = sample["filtered_resps"]
    return reply[0] if isinstance(reply, list) else reply


def _run_for(logged: Mapping[str, Any], path: Path, runs: dict[tuple[str, Model, str], Run]) -> Run:
    note = logged["run"]
    model, signature = noted_model(note), parse_signature(logged["signature"])._replace(parser=str(PARSER_VERSION))
    facts = {name: note[name] for name in FACTS if name in note}
    run = Run(model, signature, {}, int(logged["total"]), [path], **facts)
    run = runs.setdefault((logged["signature"], model, run.seed), run)
    run.servers |= frozenset(note.get("servers", ()))
    return run


def _journals_of(samples: Path) -> dict[Path, list[Run]]:
    """The journals of the same task and, if the file's first line is whole, of the same model."""
    try:
        with samples.open(encoding="utf-8", errors="replace") as file:
            models = {run.model for run in _runs(samples, file.readline())}
    except InputError:
        models = set()
    name = f"*_samples_{samples.name.partition('_samples_')[2]}"
    files = (file for folder in samples.resolve().parents[:2] for file in (folder / JOURNAL).glob(name))
    journals = {file: read_log(file) for file in files if file != samples.resolve()}
    return {file: runs for file, runs in journals.items() if any(run.model in models or not models for run in runs)}


class _ResultsFile:
    """Samples of format 1 do not name their run. The results file beside them does."""

    def __init__(self, samples: Path, task: str) -> None:
        path = samples.with_name(f"{samples.name.partition('_samples_')[0]}_results.json")
        results = json_object(read_text(path), path) if path.exists() else {}
        try:
            task_config = results.get("configs", {task: {}}).get(task) if results else None
            # A file that lacks the task was overwritten by another run, of whichever model.
            config = {"model": ""} if task_config is None else results["config"]
            command = Command.from_config(config)
            model = command.model if command.backend else Model(samples.absolute().parent.name)
            metadata = (task_config or {}).get("metadata", {})
            self.budget = (task_config or {}).get("generation_kwargs", {}).get("max_new_tokens")
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{path}, line 1: not a results file of lmms-eval ({error!r})") from error
        self.note = run_note(model, seed=command.seed, **{name: metadata[name] for name in FACTS if name in metadata})
        self.secrets, self.is_batched = command.secrets, str(config.get("batch_size") or 1) != "1"

    def upgrade(self, sample: dict[str, Any], logged: dict[str, Any]) -> dict[str, Any]:
        """Clean the sample's reply, and return its primary value in today's format."""
        is_null = _reply(sample) == "None" and logged.get("status") == "empty"  # The harness logs `str(None)`.
        sample["filtered_resps"] = "" if is_null else self.secrets.remove(_reply(sample) or "")
        counts = (sample.get("token_counts") or [None])[0] or {}
        is_padded = self.is_batched and "input_tokens" not in counts  # A local model counts its batch's longest reply.
        tokens = None if is_padded else counts.get("output_tokens")
        signature = parse_signature(logged["signature"])
        if signature.data == "release" and self.note.get("data"):  # A folder then earned that name by its size alone.
            signature = signature._replace(data="local-copy")
        return logged | {"signature": str(signature), "run": self.note, "tokens": tokens, "budget": self.budget}
