"""The user's own clips, listed in a JSONL or CSV file."""

import random
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

from lmms_eval_tasks.data.cache import file_states
from lmms_eval_tasks.data.clips import Clip, ClipSet, indexed
from lmms_eval_tasks.data.columns import SPLIT_NAMES, check_columns
from lmms_eval_tasks.data.excerpts import Footage
from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.data.questions import make_distractors, question_text, with_answer
from lmms_eval_tasks.data.rows import Row, as_list
from lmms_eval_tasks.data.tables import read_rows
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.taxonomy import LETTERS, Labels, is_valid, ordered
from lmms_eval_tasks.replies import read_label_names

REFERENCE_MODEL = "cameramotion_geometry"  # In `labelled_by`, it marks labels that the reference model made.


def read_manifest(path: Path, split: str | None = None, frames: int = FRAMES) -> ClipSet:
    """Where no split is named, it is `test` as for the release, or all of a manifest that has no splits."""
    rows = read_rows(path)
    check_columns(path, rows.values())
    split = split or ("test" if any(row.optional("split") for row in rows.values()) else "all")
    if split != "all":
        rows = _rows_of_split(path, rows, split)
    footage = Footage(rows, frames)
    clips = indexed((file_states([path, *footage.files]), split, frames), lambda: _read_clips(rows, footage))
    is_model_labelled = any(row.optional("labelled_by").lower() == REFERENCE_MODEL for row in rows.values())
    return ClipSet("model-labelled" if is_model_labelled else "manifest", split, clips)


def _rows_of_split(path: Path, rows: dict[str, Row], split: str) -> dict[str, Row]:
    found = set(map(_split, rows.values()))
    if found == {""}:
        raise InputError(
            f"{path} has no `split` column, so it has no `{split}` split. "
            "Add the column, or leave out --split and CAMERAMOTION_SPLIT"
        )
    for row in rows.values():  # A mistyped split must not drop its clip unseen.
        if _split(row) not in SPLIT_NAMES:
            raise row.error(f"`split` is {row.optional('split')!r}. Give train, val or test, or use --split all")
    if split not in found:
        raise InputError(
            f"{path} has no rows in the `{split}` split. "
            f"Set --split or CAMERAMOTION_SPLIT to one of: {some([*sorted(found), 'all'])}"
        )
    return {clip_id: row for clip_id, row in rows.items() if _split(row) == split}


def _split(row: Row) -> str:
    typed = row.optional("split").lower()
    return SPLIT_NAMES.get(typed, typed)


def _read_clips(rows: dict[str, Row], footage: Footage) -> list[Clip]:
    golds = {clip_id: _gold(row) for clip_id, row in rows.items()}
    distractors = make_distractors(golds)
    # Every row is read before any picture, so that a typo shows at once.
    questions = {
        clip_id: _question(clip_id, row, golds[clip_id], distractors[clip_id]) for clip_id, row in rows.items()
    }
    frames = footage.read()
    clips = []
    for clip_id, row in rows.items():
        labels, (options, answer) = ordered(golds[clip_id]), questions[clip_id]
        scene = unicodedata.normalize("NFKC", row.optional("scene")).strip().casefold() or None
        content, pictures = frames[clip_id]
        clips.append(
            Clip(clip_id, labels, question_text(options), options, answer, scene, content, pictures, _split(row))
        )
    return clips


def _gold(row: Row) -> Labels:
    if "labels" not in row.cells:
        raise row.error(f"`labels` is missing. The row has: {some(row.cells)}")
    labels = row.labels()
    if not is_valid(labels):
        raise row.error(f"`labels` is {ordered(labels)}. Give 1 to 3 primitives, no opposite pair, `static` only alone")
    with suppress(ValueError):  # An unquoted comma pushes a label into the next cell.
        if (pushed := read_label_names(row.optional("scene")) - labels) and is_valid(labels | pushed):
            raise row.error(f"`scene` is {row.optional('scene')!r}. Put quotes round the labels, or rename the scene")
    return labels


def _question(clip_id: str, row: Row, gold: Labels, distractors: list[str]) -> tuple[list[str], str]:
    """The options and the right letter: the row's own, or made from its labels."""
    if not row.optional("options") and not row.optional("answer"):
        letter = random.Random(f"letter {clip_id}").choice(LETTERS)
        return with_answer(distractors, gold, letter), letter
    options, answer = _options(row), row.text("answer")
    by_text = {option.casefold(): letter for letter, option in zip(LETTERS, options, strict=True)}
    letter = answer.strip("().").upper()
    letter = letter if letter in LETTERS else by_text.get(answer.casefold(), "")
    if not letter:
        raise row.error(f"`answer` is {answer!r}. Give a letter from A to D, or the text of an option")
    try:
        named = read_label_names(options[LETTERS.index(letter)])
    except ValueError:  # Options may hold any text.
        return options, letter
    if named != gold:
        raise row.error(f"option {letter} is {ordered(named)} but `labels` is {ordered(gold)}. Correct one of them")
    return options, letter


def _options(row: Row) -> list[str]:
    listed = as_list(row.cells.get("options")) or re.split(r"[|;\n]", row.optional("options"))
    options = [" ".join(str(option).split()) for option in listed]
    if len(options) != len(LETTERS) or len({option.casefold() for option in options if option}) != len(LETTERS):
        raise row.error("`options` must be 4 different texts: a list, or text with | between them")
    return options
