"""A video as a stream of one-second clips, and work on them that keeps pace with the stream."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from itertools import groupby
from typing import NamedTuple, TypeVar

import numpy as np

from lmms_eval_tasks.data.excerpts import ROUNDING
from lmms_eval_tasks.data.frames import evenly_timed
from lmms_eval_tasks.data.video import Frame, Video
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.importing.doubts import Doubt
from lmms_eval_tasks.motion.taxonomy import Labels

AHEAD = 4  # Seconds that are decoded before their turn.
CLOCK_SLACK = 1e-3  # Seconds. Some containers round their timestamps to this.

T = TypeVar("T")
R = TypeVar("R")


class ClipFrames(NamedTuple):
    """The frames of one second that a model will see, in grey."""

    start: int
    indexes: list[int]
    times: list[float]
    pictures: list[np.ndarray]
    is_whole: bool

    @property
    def span(self) -> float:
        return self.times[-1] - self.times[0]


class Check(NamedTuple):
    """How a clip's poses compare with its pixels."""

    moves: bool
    agrees: bool


class Verdict(NamedTuple):
    start: int
    outcome: Labels | Doubt
    check: Check | None = None  # There is none without poses, or without texture.
    is_off_depth: bool = False  # Whether the pixels rule out the given depth, and the labels depend on that.


def read_seconds(video: Video, must_match_count: bool) -> Iterator[ClipFrames]:
    """Poses are paired with the frames that a file lists. With `must_match_count`, it has to hold just those."""
    frames = _counted(video) if must_match_count else video
    for start, its_frames in groupby(frames, key=lambda frame: math.floor(frame.time + ROUNDING)):
        first, after = video.times.searchsorted([start - ROUNDING, start + 1 - ROUNDING])
        wanted = [first + index for index in evenly_timed(video.times[first:after])] if after > first else []
        indexes, times, pictures = [], [], []
        for frame in its_frames:
            if frame.index in wanted:
                indexes.append(frame.index)
                times.append(frame.time)
                pictures.append(frame.grey())
        is_whole = len(indexes) > 1 and start + 1 <= video.duration + CLOCK_SLACK
        yield ClipFrames(start, indexes, times, pictures, is_whole)


def _counted(video: Video) -> Iterator[Frame]:
    count = 0
    for frame in video:
        count += 1
        yield frame
    if count != len(video.times):
        raise InputError(
            f"{video.path} lists {len(video.times)} frames but holds {count}, so its poses cannot be paired with them. "
            "Encode it anew, or import its frames as a folder"
        )


def map_ahead(pool: Executor, work: Callable[[T], R], items: Iterable[T], ahead: int = AHEAD) -> Iterator[R]:
    """The results in order. Unlike `pool.map`, it takes only a few items ahead, so that memory stays flat."""
    pending: deque[Future[R]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    for future in pending:
        yield future.result()
