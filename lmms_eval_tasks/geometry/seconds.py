"""The camera's motion in each second of a video, read as a stream."""

import math
import os
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.data.video import open_video
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.geometry.measurement import measure
from lmms_eval_tasks.geometry.tracking import Problem
from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.motion.trajectory import Motion

CLIP_SPAN = (FRAMES - 1) / FRAMES  # Seconds from a clip's first frame to its last.


class Second(NamedTuple):
    """A stretch of video, timed from its first frame. It has either labels or a problem."""

    start: float
    end: float
    labels: Labels
    problem: Problem | None


class _Sample(NamedTuple):
    time: float
    until: float
    picture: np.ndarray


def label_video(path: str | os.PathLike[str]) -> Iterator[Second]:
    """The motion of each second of the video. The last may be shorter than a second."""
    start = 0
    before: list[_Sample] = []
    held: list[_Sample] = []
    for sample in _samples(Path(path)):
        while sample.time >= start + 1:
            # Below two frames a second, motion shows only between a frame and the next second's.
            yield _second(start, start + 1, held if len(held) > 1 else [*(held or before), sample])
            start, before, held = start + 1, held[-1:] or before, []
        held.append(sample)
    if len(before + held) < 2:
        raise InputError(f"{path} has fewer than 2 frames, so it shows no motion")
    yield _second(start, min(start + 1, float(held[-1].until)), held if len(held) > 1 else before + held)


def _second(start: float, end: float, samples: list[_Sample]) -> Second:
    measured = measure([sample.picture for sample in samples])
    if measured.motion is None:
        return Second(float(start), float(end), frozenset(), measured.problem)
    # Judged at a clip's pace, or a slow pan would pass for static in a short last second.
    pace = CLIP_SPAN / max(float(samples[-1].time - samples[0].time), 1 / FRAMES)
    return Second(float(start), float(end), Motion(*(pace * size for size in measured.motion)).labels(), None)


def _samples(path: Path) -> Iterator[_Sample]:
    """Up to eight frames of each second, its first and last among them. Only these are converted."""
    for _, frames in groupby(open_video(path), key=lambda frame: math.floor(frame.time)):
        taken, waiting = -1, None
        for frame in frames:
            eighth, waiting = math.floor(frame.time % 1 * FRAMES), frame
            if taken < 0 or taken < eighth < FRAMES - 1:
                yield _Sample(frame.time, frame.until, frame.grey())
                taken, waiting = eighth, None
        if waiting:
            yield _Sample(waiting.time, waiting.until, waiting.grey())
