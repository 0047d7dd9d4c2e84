"""The page's videos: each clip as a board's models saw it, for as long as there is room."""

import base64
import json
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lmms_eval_tasks import __version__
from lmms_eval_tasks.analysis.boards import Board
from lmms_eval_tasks.data.cache import cached
from lmms_eval_tasks.data.clips import Clip
from lmms_eval_tasks.data.video import write_preview
from lmms_eval_tasks.data.workers import for_each
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.runs.gold import Gold
from lmms_eval_tasks.tasks import visuals
from lmms_eval_tasks.tasks.variants import Variant

logger = logging.getLogger("cameramotion")

FIRST_VIDEOS = 100  # Every tab gets this many videos before any tab gets more.
VIDEOS_AT_ONCE = 400  # They are encoded in batches, so that few are made for which there is no room.

Items = list[dict[str, Any]]  # A board's, as the page's script reads them, the hardest first.


class Shot(NamedTuple):
    clip: Clip
    variant: Variant
    item: dict[str, Any]


def add_videos(boards: Mapping[Board, Items], gold: Gold, room: float) -> list[str]:
    """The videos in base64. Each item that has one gets its number."""
    numbers: dict[Path, int] = {}
    videos: list[str] = []
    for shot, file in _encoded(_shots(boards, gold)):
        if file not in numbers:
            video = base64.b64encode(file.read_bytes()).decode()
            if (room := room - len(f'"{video}",')) < 0:
                break
            numbers[file] = len(videos)
            videos.append(video)
        shot.item["video"] = numbers[file]
    return videos


def _shots(boards: Mapping[Board, Items], gold: Gold) -> list[Shot]:
    """In the order in which they get room: each tab's hardest clips, the other plain clips, then the probes' own."""
    queue = []
    for board, items in boards.items():
        variant = board.signature.variant
        clips = _clips(board, gold) if items and not variant.is_blind else {}
        for place, item in enumerate(items):
            if item["id"] in clips:
                turn = (place >= FIRST_VIDEOS, variant.frames is not None, place)
                queue.append((turn, Shot(clips[item["id"]], variant, item)))
    return [shot for _, shot in sorted(queue, key=lambda waiting: waiting[0])]


def _clips(board: Board, gold: Gold) -> dict[str, Clip]:
    try:
        found = gold.behind(board.signature, board.runs[0].data, board.signature.frame_count)
    except InputError as error:
        logger.warning("The page will play no clips of %s: %s", board.signature.task, error)
        return {}
    return {clip.id: clip for clip in found.clips}


def _encoded(shots: list[Shot]) -> Iterator[tuple[Shot, Path]]:
    for start in range(0, len(shots), VIDEOS_AT_ONCE):
        batch = shots[start : start + VIDEOS_AT_ONCE]
        yield from zip(batch, for_each(_preview, batch, "Encoding clips"), strict=True)


def _preview(shot: Shot) -> Path:
    clip, variant = shot.clip, shot.variant

    def encode(path: Path) -> None:
        write_preview(path, visuals.frames({"id": clip.id, "pictures": json.dumps(clip.pictures)}, variant))

    change = [variant.name, clip.id, __version__] if variant.frames else []
    return cached("previews", [clip.content, len(clip.pictures), *change], encode, ".mp4")
