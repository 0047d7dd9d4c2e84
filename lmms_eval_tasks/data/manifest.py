"""The user's own clips, listed in a JSONL or CSV file."""

import hashlib
import random
import re
import unicodedata
from ast import literal_eval
from pathlib import Path
from stat import S_ISDIR

from lmms_eval_tasks.data.cache import cached, file_states
from lmms_eval_tasks.data.clips import Clip, Picture, indexed
from lmms_eval_tasks.data.frames import check_pictures, encode, evenly_spaced
from lmms_eval_tasks.data.order import frame_files
from lmms_eval_tasks.data.questions import make_distractors, question_text, with_answer
from lmms_eval_tasks.data.rows import Row, read_rows
from lmms_eval_tasks.data.workers import for_each
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.taxonomy import LETTERS, Labels, is_valid, ordered
from lmms_eval_tasks.replies import read_label_names


def read_manifest(path: Path) -> list[Clip]:
    rows = read_rows(path)
    media = {clip_id: _media(row) for clip_id, row in rows.items()}
    files = [path, *(file for clip_files in media.values() for file in clip_files)]
    return indexed(file_states(files), lambda: _read_clips(rows, media))


def _read_clips(rows: dict[str, Row], media: dict[str, list[Path]]) -> list[Clip]:
    golds = {clip_id: _gold(row) for clip_id, row in rows.items()}
    distractors = make_distractors(golds)
    # Every row is read before any picture, so that a typo shows at once.
    questions = {
        clip_id: _question(clip_id, row, golds[clip_id], distractors[clip_id]) for clip_id, row in rows.items()
    }

    def clip(clip_id: str) -> Clip:
        row, (options, answer) = rows[clip_id], questions[clip_id]
        try:
            content, pictures = _pictures(media[clip_id])
        except InputError as error:
            raise row.error(error) from error
        scene = unicodedata.normalize("NFKC", str(row.cells.get("scene") or "")).strip().casefold() or None
        return Clip(clip_id, ordered(golds[clip_id]), question_text(options), options, answer, scene, content, pictures)

    return for_each(clip, list(rows), "Checking clips")


def _gold(row: Row) -> Labels:
    labels = row.labels()
    if not is_valid(labels):
        raise row.error(f"`labels` is {ordered(labels)}. Give 1 to 3 primitives, no opposite pair, `static` only alone")
    return labels


def _question(clip_id: str, row: Row, gold: Labels, distractors: list[str]) -> tuple[list[str], str]:
    """The options and the right letter: the row's own, or made from its labels."""
    if not any(str(row.cells.get(name) or "").strip() for name in ("options", "answer")):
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
    cell = row.cells.get("options")
    if isinstance(cell, str):
        try:
            cell = literal_eval(cell.strip())
        except (ValueError, SyntaxError):
            cell = re.split(r"[|;\n]", cell)
    options = [" ".join(str(option).split()) for option in cell] if isinstance(cell, list) else []
    if len(options) != len(LETTERS) or len({option.casefold() for option in options if option}) != len(LETTERS):
        raise row.error("`options` must be 4 different texts: a list, or text with | between them")
    return options


def _media(row: Row) -> list[Path]:
    """The row's video file alone, or the 8 chosen files of its folder of frames."""
    path = row.path.parent / Path(row.text("video").replace("\\", "/")).expanduser()
    try:
        return evenly_spaced(frame_files(path)) if S_ISDIR(path.stat().st_mode) else [path]
    except OSError as error:
        raise row.error(f"{path}: {error.strerror}. `video` is a file or folder, relative to the manifest") from error
    except InputError as error:
        raise row.error(error) from error


def _pictures(files: list[Path]) -> tuple[str, list[Picture]]:
    """A hash of the clip's source, and its frames: in place for a folder, decoded once for a video."""
    if len(files) > 1:
        pictures = [Picture.of_file(file) for file in files]
        return check_pictures(pictures), pictures
    folder = cached("frames", file_states(files), lambda path: _unpack(files[0], path))
    return (folder / "sha256").read_text(), list(map(Picture.of_file, frame_files(folder)))


def _unpack(video: Path, folder: Path) -> None:
    from lmms_eval_tasks.data.video import read_video  # PyAV is slow to import, and a warm cache never needs it.

    folder.mkdir()
    for index, frame in enumerate(read_video(video)):
        (folder / f"{index}.jpg").write_bytes(encode(frame))
    content = hashlib.sha256()
    with video.open("rb") as file:
        while block := file.read(2**20):
            content.update(block)
    (folder / "sha256").write_text(content.hexdigest())
