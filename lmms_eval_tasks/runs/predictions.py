"""Predictions files from any system, as runs."""

import logging
from collections.abc import Mapping
from pathlib import Path

from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.data.tables import each_row
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.replies import is_failure, parse_choice, parse_labels
from lmms_eval_tasks.runs.columns import Predictions, names_a_prediction, read_columns
from lmms_eval_tasks.runs.gold import Gold, check_ids
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.items import Status
from lmms_eval_tasks.tasks.judging import judge
from lmms_eval_tasks.tasks.kinds import CHOICE, MULTI_LABEL, Kind

logger = logging.getLogger("cameramotion")


def holds_predictions(file: Path) -> bool:
    """Whether a table that was found in a folder is a predictions file. One that might be is not left out unseen."""
    try:
        columns = next((set(row.cells) for row in each_row(file)), set())
    except InputError as error:
        if file.suffix.lower() != ".txt":
            logger.warning("Left out %s", error)
        return False
    predicts = any(map(names_a_prediction, columns))
    if not predicts and file.suffix.lower() in (".json", ".txt"):  # These are mostly settings, results and notes.
        return False
    is_manifest = "video" in columns and not any(map(names_a_prediction, columns - {"labels"}))
    if "id" not in columns or is_manifest:
        logger.warning("Left out %s: %s", file, "it is a manifest" if is_manifest else "it has no `id` column")
        return False
    return True


def read_predictions(path: Path, gold: Gold, kind: Kind | None, partial: bool) -> Run:
    """Scored as replies to the task's usual prompt, so that they are ranked with the harness's runs."""
    predictions, data = read_columns(path), gold.chosen()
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
    statuses = {record.status for record in records.values() if isinstance(record.reply, str)}
    if Status.UNANSWERED in statuses and not any(record.parsed for record in records.values()):
        raise _nothing_readable(path, predictions, f"an answer to --task {task.kind.name}")
    return Run(Model(path.stem), task.signature(data, "frames"), records, len(items), [path], "predictions")


def read_label_predictions(path: Path, data: ClipSet) -> Mapping[str, Labels]:
    """A label set for every clip."""
    predictions = read_columns(path)
    check_ids(path, predictions, [clip.id for clip in data.clips])
    if failed := [key for key, reply in predictions.items() if isinstance(reply, str) and is_failure(reply)]:
        raise InputError(f"{path}: the requests for {some(failed)} failed. Ask again, or empty those replies")
    named = {key: reply if isinstance(reply, frozenset) else parse_labels(reply) for key, reply in predictions.items()}
    if not any(named.values()):
        raise _nothing_readable(path, predictions, "a primitive")
    return named


def _nothing_readable(path: Path, predictions: Predictions, wanted: str) -> InputError:
    examples = some((repr(reply[:40]) for reply in dict.fromkeys(predictions.values()) if isinstance(reply, str)), 3)
    return InputError(f"{path}: no row holds {wanted}. Is it the right column and task? {examples}".strip())


def _kind(path: Path, predictions: Predictions, data: ClipSet) -> Kind:
    """The kind of task, where the predictions leave no doubt."""
    replies = {clip_id: reply for clip_id, reply in predictions.items() if isinstance(reply, str)}
    if len(replies) < len(predictions):
        return MULTI_LABEL
    texts = {clip_id: reply for clip_id, reply in replies.items() if reply and not is_failure(reply)}
    lettered = sum(parse_choice(reply, ("#1", "#2", "#3", "#4")) is not None for reply in texts.values())
    if lettered > len(texts) / 2:
        return CHOICE
    named = ((parse_labels(texts[clip.id]), clip.options) for clip in data.clips if clip.id in texts)
    if lettered < len(texts) / 10 and any(
        labels and labels not in map(parse_labels, options) for labels, options in named
    ):
        return MULTI_LABEL
    raise InputError(f"{path}: these replies could answer either task. Add --task vqa or --task cls")
