"""The harness's output files."""

import json
from pathlib import Path
from typing import Any

from lmms_eval_tasks.data.rows import json_object, numbered_lines, read_text
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.replies import PARSER_VERSION
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.run import JOURNAL, Run
from lmms_eval_tasks.tasks.metrics import SCORES
from lmms_eval_tasks.tasks.records import Item, describe, item_fields, judge
from lmms_eval_tasks.tasks.signature import parse_signature

SAMPLES = "*samples_cameramotion_*.jsonl"
TWO_RUNS = "Runs that start in the same second share a file: give each its own --output_path"


def find_logs(folder: Path, model: Model, since: float = 0) -> list[Run]:
    """A model's runs in the samples files under a folder that were written since that time."""
    files = (file for file in sorted(folder.rglob(SAMPLES)) if file.stat().st_mtime >= since)
    return [read_log(file) for file in files if _results(file)[0] == model and not is_empty_journal(file)]


def is_empty_journal(path: Path) -> bool:
    return path.parent.name == JOURNAL and not _lines(path)


def sample_line(position: int, doc: dict[str, Any], reply: str) -> str:
    """As much of a logged sample as `read_log` needs."""
    primary = SCORES[parse_signature(doc["signature"]).kind][0]
    item = item_fields(Item.from_doc(doc)) | {"signature": doc["signature"], "total": doc["total"]}
    return json.dumps({"doc_id": position, "filtered_resps": reply, primary: item}) + "\n"


def read_log(path: Path) -> Run:
    """A samples file, its replies read by today's parsers."""
    records, positions, headings = {}, {}, set()
    for number, line in _lines(path):
        sample = json_object(line, path, number)
        try:
            logged = sample.get("answer_accuracy") or sample["instance_accuracy"]
            headings.add((parse_signature(logged["signature"]), int(logged["total"])))
            item = Item.from_doc(logged)
            record, position = judge(item, _reply(sample, logged)), int(sample["doc_id"])
        except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path}, line {number}: not a sample of a camera-motion task ({cause})") from error
        if len(headings) > 1:
            raise InputError(f"{path}, line {number}: its signature differs from the first line's. {TWO_RUNS}")
        if (key := item.key) in records:
            raise InputError(f"{path}, line {number}: duplicate id {describe(key)}. {TWO_RUNS}")
        records[key], positions[key] = record, position
    if not records:
        raise InputError(f"{path}, line 1: the file is empty")
    signature, total = headings.pop()
    model, tasks = _results(path)
    noted = {
        key: value for key, value in tasks.get(signature.task, {}).items() if key in ("data", "libraries", "resumed")
    }
    signature = signature._replace(parser=str(PARSER_VERSION))
    return Run(model, signature, records, total, [path], positions=positions, **noted)


def _lines(path: Path) -> list[tuple[int, str]]:
    text = read_text(path)
    # A kill can tear a journal's last line. That reply is simply asked for again.
    return list(numbered_lines(text.rpartition("\n")[0] if path.parent.name == JOURNAL else text))


def _reply(sample: dict[str, Any], logged: dict[str, Any]) -> str | None:
    reply = sample["filtered_resps"]
    reply = reply[0] if isinstance(reply, list) else reply
    return "" if reply == "None" and logged.get("status") == "empty" else reply  # The harness logs `str(None)`.


def _results(samples: Path) -> tuple[Model, dict[str, Any]]:
    """The model and each task's metadata, from the results file. Without one, the model is called after its folder."""
    path = samples.with_name(f"{samples.name.partition('_samples_')[0]}_results.json")
    if not path.exists():
        return Model(samples.absolute().parent.name), {}
    results = json_object(read_text(path), path)
    try:
        metadata = {task: config.get("metadata", {}) for task, config in results.get("configs", {}).items()}
        return Model.from_results(results), metadata
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}, line 1: not a results file of lmms-eval ({error!r})") from error
