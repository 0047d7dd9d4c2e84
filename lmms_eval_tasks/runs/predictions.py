"""Predictions files from any system: `id`, and one of `reply`, `labels` and `vector`."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.data.rows import Row, column_name, read_rows
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES, Labels
from lmms_eval_tasks.replies import MOST_CHARACTERS, parse_choice, parse_labels
from lmms_eval_tasks.runs.gold import Gold, check_ids
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.judging import judge
from lmms_eval_tasks.tasks.kinds import CHOICE, MULTI_LABEL, Kind

VECTOR_COLUMNS = [column_name(primitive) for primitive in PRIMITIVES]
Predictions = dict[str, str | Labels]


def read_predictions(path: Path, gold: Gold, kind: Kind | None, partial: bool) -> Run:
    """Scored as replies to the task's usual prompt, so that they are ranked with the harness's runs."""
    predictions, data = _read(path), gold.chosen()
    check_ids(path, predictions, [clip.id for clip in data.clips], partial)
    task = gold.tasks[kind or _kind(path, predictions, data)]
    if task.kind.has_options and any(isinstance(reply, frozenset) for reply in predictions.values()):
        raise InputError(f"{path} holds label sets, which answer --task cls. For --task vqa give a `reply` column")
    items = gold.items(task, data)
    records = {
        key: judge(task.kind, item, predictions[item.id], from_harness=False)
        for key, item in items.items()
        if item.id in predictions
    }
    return Run(Model(path.stem), task.signature(data, "frames"), records, len(items), [path], "predictions")


def read_label_predictions(path: Path, data: ClipSet) -> Mapping[str, Labels]:
    """A label set for every clip."""
    predictions = _read(path)
    check_ids(path, predictions, [clip.id for clip in data.clips])
    return {key: reply if isinstance(reply, frozenset) else parse_labels(reply) for key, reply in predictions.items()}


def _read(path: Path) -> Predictions:
    return {clip_id: _prediction(row) for clip_id, row in read_rows(path).items()}


def _kind(path: Path, predictions: Predictions, data: ClipSet) -> Kind:
    """The kind of task, where the predictions leave no doubt."""
    texts = {clip_id: reply for clip_id, reply in predictions.items() if isinstance(reply, str)}
    if not texts:
        return MULTI_LABEL
    lettered = sum(parse_choice(reply, ("#1", "#2", "#3", "#4")) is not None for reply in texts.values())
    if lettered > len(texts) / 2:
        return CHOICE
    named = ((parse_labels(texts[clip.id]), clip.options) for clip in data.clips if clip.id in texts)
    if lettered < len(texts) / 10 and any(
        labels and labels not in map(parse_labels, options) for labels, options in named
    ):
        return MULTI_LABEL
    raise InputError(f"{path}: these replies could answer either task. Add --task vqa or --task cls")


def _prediction(row: Row) -> str | Labels:
    columns: list[str] = [name for name in ("reply", "labels", "vector") if name in row.cells]
    columns += ["a column per primitive"] * any(name in row.cells for name in VECTOR_COLUMNS)
    if len(columns) != 1:
        raise row.error(f"expected exactly one of `reply`, `labels` and `vector`. The row has: {some(row.cells, 20)}")
    if "labels" in columns:
        if rival := [name for name in row.cells if re.fullmatch(r"pred\w*|output|response", name)]:
            raise row.error(
                f"is `labels` the gold, and `{rival[0]}` the prediction? Keep only the prediction, as `labels`"
            )
        return row.labels()
    if "reply" not in columns:
        return _vector(row)
    reply = row.cells["reply"]
    if not isinstance(reply, str | None):
        raise row.error("`reply` must be text. For a list of primitives, call it `labels`")
    if len(reply or "") > MOST_CHARACTERS:
        raise row.error(f"`reply` is past the limit of {MOST_CHARACTERS:,} characters")
    return reply or ""


def _vector(row: Row) -> Labels:
    cells = row.cells.get("vector", [row.cells.get(name) for name in VECTOR_COLUMNS])
    if isinstance(cells, str):
        cells = re.split(r"[\s,;]+", cells.strip("[]() "))
    if not isinstance(cells, list) or len(cells) != len(PRIMITIVES):
        raise row.error(f"`vector` must be {len(PRIMITIVES)} numbers, in the order of the primitives")
    return frozenset(name for name, cell in zip(PRIMITIVES, cells, strict=True) if _number(row, name, cell) >= 0.5)


def _number(row: Row, name: str, cell: object) -> float:
    text = str(cell).strip().lower().replace(",", ".")  # A score has no thousands, so a comma is the decimal mark.
    try:
        number = float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise row.error(
            f"{name} is missing, or is not a number" if cell is None else f"{name} is {cell!r}, which is not a number"
        )
    if not -0.001 <= number <= 1.001:  # Cut at 0.5, logits and percentages would give a wrong score.
        raise row.error(f"{name} is {cell}. Give probabilities from 0 to 1")
    return number
