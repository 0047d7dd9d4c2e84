"""A manifest's columns. Others may stand beside them, but not ones that seem meant to choose frames or rows."""

import logging
import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

from lmms_eval_tasks.data.rows import Row
from lmms_eval_tasks.errors import InputError, printable, some

logger = logging.getLogger("cameramotion")

COLUMNS = ("id", "video", "labels", "start", "end", "fps", "split", "scene", "options", "answer", "labelled_by")
SPLIT_NAMES = {"train": "train", "val": "val", "validation": "val", "test": "test"}
INDEX = re.compile(r"(?:unnamed:_\d+|index)?")  # What pandas calls its index.


def check_columns(path: Path, rows: Collection[Row]) -> None:
    filled = dict.fromkeys(name for row in rows for name in row.cells if row.optional(name))
    unused = [name for name in filled if name not in COLUMNS and not INDEX.fullmatch(name)]
    for name in unused:
        if (meant := _seems_to_be(name, rows, filled)) and meant not in filled:
            holds = "train, val or test" if meant == "split" else "seconds from the video's start"
            raise InputError(
                f"{path}: the column `{name}` would be ignored, and there is no `{meant}`. "
                f"If it is meant as that, call it `{meant}` and give {holds}. If not, remove it"
            )
    if unused:
        _say_once(f"{path}: these columns are not used: {printable(some(unused))}")


def _seems_to_be(name: str, rows: Collection[Row], filled: Collection[str]) -> str | None:
    words = re.findall(r"[a-z]+", name)
    if {"start", "begin", "starttime"}.intersection(words):
        return "start"
    if {"end", "stop", "endtime"}.intersection(words) or ("duration" in words and "start" in filled):
        return "end"
    values = {row.optional(name).lower() for row in rows}
    return "split" if len(values) > 1 and values <= SPLIT_NAMES.keys() else None


@cache  # Each task of a run reads the manifest.
def _say_once(message: str) -> None:
    logger.warning("%s", message)
