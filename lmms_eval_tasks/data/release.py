"""The benchmark's release: `cam-motion.jsonl` and tar shards of JPEGs, which are read in place.

A clip's id is the 32-digit token in its row and in its members' names. Its split is its shard's name. Its frames are
its JPEG members in natural order. Its labels are the text of its correct option. What breaks a rule is an error.
"""

import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from lmms_eval_tasks.data.cache import file_states
from lmms_eval_tasks.data.clips import Clip, ClipSet, Picture, indexed
from lmms_eval_tasks.data.frames import FRAMES, check_count, check_pictures, evenly_spaced
from lmms_eval_tasks.data.order import natural_order
from lmms_eval_tasks.data.questions import OPTION_LINE
from lmms_eval_tasks.data.text import json_object, numbered_lines, read_text
from lmms_eval_tasks.data.workers import for_each
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.taxonomy import LETTERS, ordered
from lmms_eval_tasks.replies import read_label_names

REPOSITORY = "fengyee/camera-motion-dataset-and-benchmark"
QUESTIONS = "cam-motion.jsonl"
PARTS = ("train", "val", "test")
# Of 12,274 clips split 80/10/10, only the test split's size is published: the others may round either way.
OFFICIAL_SIZES = {"test": {1228}, "val": {1227, 1228}, "train": {9818, 9819}, "all": {12274}}

CLIP_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])", re.IGNORECASE)
ANSWER = re.compile(r"\(?([A-D])(?:[).:]\s*(.*))?")
WAY_OUT = "Download a damaged copy again. If this is the release's own format, list its clips in a manifest"


def read_release(folder: Path, split: str, frames: int = FRAMES, revision: str = "") -> ClipSet:
    """`revision` is the Hub's commit whose files these are known to be. Without one, they are only a local copy."""
    questions, *shards = files = split_files(folder, split)
    clips = indexed((file_states(files), frames), lambda: _read_clips(questions, shards, frames))
    if not revision:
        return ClipSet("local-copy", split, clips)
    return ClipSet("release" if len(clips) in OFFICIAL_SIZES[split] else "release-part", split, clips, revision)


def shard_patterns(split: str) -> list[str]:
    return [f"{part}-*.tar" for part in (PARTS if split == "all" else (split,))]


def find_shards(folder: Path, split: str) -> list[Path]:
    return sorted(shard for pattern in shard_patterns(split) for shard in folder.glob(pattern))


def split_files(folder: Path, split: str) -> list[Path]:
    """The questions, then the split's shards."""
    shards = find_shards(folder, split)
    if not shards or not (folder / QUESTIONS).is_file():
        raise InputError(
            f"{folder} lacks {QUESTIONS} or shards named {some(shard_patterns(split))}\n"
            "Name a copy of the release, or a manifest file such as clips.jsonl, or try CAMERAMOTION_DATA=demo"
        )
    return [folder / QUESTIONS, *shards]


def _read_clips(questions: Path, shards: list[Path], count: int) -> list[Clip]:
    rows = _rows(questions)
    frames = _frames(shards)
    if unasked := sorted(frames.keys() - rows.keys()):
        first = frames[unasked[0]][0].name
        raise InputError(f"{questions} has no row for {some(unasked, 3)} ({first}). {WAY_OUT}")
    clips = []
    for clip_id, (number, row) in rows.items():
        if clip_id in frames:
            try:
                clips.append(_clip(clip_id, row, frames[clip_id]))
            except ValueError as error:
                raise InputError(f"{questions}, line {number}: {error}. {WAY_OUT}\n{str(row)[:600]}") from error
    return for_each(lambda clip: _sampled(clip, count), clips, "Checking clips")


def _sampled(clip: Clip, count: int) -> Clip:
    """The clip with `count` of its frames, checked. Its hash is that of the usual 8, whichever are shown."""
    try:
        check_count(len(clip.pictures), count)
    except ValueError as error:
        raise InputError(f"the release's clip {clip.id} {error}") from error
    shown = evenly_spaced(clip.pictures, count)
    return clip._replace(content=check_pictures(evenly_spaced(clip.pictures), also=shown), pictures=shown)


def _rows(questions: Path) -> dict[str, tuple[int, dict[str, Any]]]:
    rows: dict[str, tuple[int, dict[str, Any]]] = {}
    for number, line in numbered_lines(read_text(questions)):
        row = json_object(line, questions, number)
        clip_id = _only_id(line, f"{questions}, line {number}")
        if clip_id in rows:
            raise InputError(f"{questions}, line {number}: clip {clip_id} is on line {rows[clip_id][0]} too. {WAY_OUT}")
        rows[clip_id] = number, row
    return rows


def _only_id(text: str, where: str) -> str:
    ids = {token.lower() for token in CLIP_ID.findall(text)}
    if len(ids) != 1:
        raise InputError(f"{where}: expected one 32-digit clip id, found {len(ids)}. {WAY_OUT}\n{text[:600]}")
    return ids.pop()


def _clip(clip_id: str, row: dict[str, Any], pictures: list[Picture]) -> Clip:
    turns = [turn for value in row.values() if isinstance(value, list) for turn in value if _is_turn(turn)]
    if ["human" in turn.values() for turn in turns] != [True, False]:
        raise ValueError("expected a conversation of a `human` turn and an answer")
    question = turns[0]["value"].replace("<video>", "").strip()
    lines = OPTION_LINE.findall(question)
    if tuple(letter for letter, _ in lines) != LETTERS:
        raise ValueError("expected one line for each option from (A) to (D)")
    options = dict(lines)
    answer = ANSWER.fullmatch(turns[1]["value"].strip())
    if not answer or (answer[2] and read_label_names(answer[2]) != read_label_names(options[answer[1]])):
        raise ValueError("expected the answer to be a letter, alone or with that option's text")
    labels = ordered(read_label_names(options[answer[1]]))
    split = Path(pictures[0].file).name.partition("-")[0]
    return Clip(clip_id, labels, question, list(options.values()), answer[1], None, "", pictures, split)


def _is_turn(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("value"), str) and "system" not in value.values()


def _frames(shards: list[Path]) -> dict[str, list[Picture]]:
    """All of each clip's frames, in order."""
    members: dict[str, dict[str, Picture]] = defaultdict(dict)
    for shard in shards:
        for member in _jpegs(shard):
            picture = Picture(str(shard), member.offset_data, member.size, f"{shard}, member {member.name}")
            first = members[_only_id(member.name, picture.name)].setdefault(member.name, picture)
            if first is not picture:
                raise InputError(f"{picture.name} repeats a member of {first.file}. {WAY_OUT}")
    if not members:
        raise InputError(f"{shards[0]} holds no JPEG frames. {WAY_OUT}")
    frames = {}
    for clip_id, named in members.items():
        pictures = [named[name] for name in sorted(named, key=natural_order)]
        if len(pictures) < FRAMES:
            raise InputError(f"{pictures[0].name}: its clip has {len(pictures)} frames, not {FRAMES}. {WAY_OUT}")
        frames[clip_id] = pictures
    return frames


def _jpegs(shard: Path) -> Iterator[tarfile.TarInfo]:
    try:
        with shard.open("rb") as file, tarfile.open(fileobj=file, mode="r:") as tar:
            members = tar.getmembers()
            file.seek(tar.offset)  # `tarfile` takes a missing or damaged header for the end of the archive.
            if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError(f"no end mark after member {members[-1].name}")
    except (tarfile.TarError, OSError) as error:
        raise InputError(f"{shard} is cut off or unreadable ({error}). Download it again") from error
    for member in members:
        name = PurePosixPath(member.name).name.lower()
        if member.isfile() and name.endswith((".jpg", ".jpeg")) and not name.startswith("._"):
            yield member
