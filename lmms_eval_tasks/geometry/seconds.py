"""The camera's motion in each second of a video, read as a stream."""

import math
import os
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.data.video import open_video, packets, upright
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.geometry.measurement import measure
from lmms_eval_tasks.geometry.tracking import Problem
from lmms_eval_tasks.taxonomy import Labels, Motion

CLIP_SPAN = (FRAMES - 1) / FRAMES  # Seconds from a clip's first frame to its last.
RESTART = Fraction(1, 2)  # Timestamps that go back by more seconds than this begin a recording joined to the last.


class Second(NamedTuple):
    """A stretch of video, timed from its first frame. It has either labels or a problem."""

    start: float
    end: float
    labels: Labels
    problem: Problem | None


class _Sample(NamedTuple):
    time: Fraction
    until: Fraction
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
    with open_video(path) as stream:
        for _, frames in groupby(_timed_frames(stream), key=lambda timed: math.floor(timed[0])):
            taken, waiting = -1, None
            for time, until, frame in frames:
                eighth, waiting = math.floor(time % 1 * FRAMES), (time, until, frame)
                if taken < 0 or taken < eighth < FRAMES - 1:
                    yield _Sample(time, until, upright(frame, stream, "gray"))
                    taken, waiting = eighth, None
            if waiting:
                yield _Sample(*waiting[:2], upright(waiting[2], stream, "gray"))


def _timed_frames(stream: av.VideoStream) -> Iterator[tuple[Fraction, Fraction, av.VideoFrame]]:
    """Each frame, with the times at which it appears and goes, counted from the first."""
    tick, usual = stream.time_base or Fraction(1), 1 / Fraction(stream.guessed_rate or 25)
    time = until = shift = Fraction(0)
    for frame, ticks in _stamped(frame for packet in packets(stream) for frame in stream.decode(packet)):
        stamp = until if ticks is None else shift + ticks * tick  # Raw streams have no timestamps.
        if stamp < time - RESTART:
            shift, stamp = shift + until - stamp, until
        time = max(time, stamp)
        until = time + (frame.duration * tick if frame.duration else usual)
        yield time, until, frame


def _stamped(frames: Iterator[av.VideoFrame]) -> Iterator[tuple[av.VideoFrame, int | None]]:
    """Each frame with its display time or, in files that turn out to list those out of order, its decoding time."""
    first, latest, shuffled = None, (0, 0), False
    for frame in frames:
        if frame.pts is not None and frame.dts is not None:
            shuffled |= first is not None and frame.pts < latest[0] and frame.dts > latest[1]
            latest = frame.pts, frame.dts
        first = first or (frame.pts or 0, frame.dts or 0)
        ticks = (frame.pts, frame.dts)[shuffled]
        yield frame, None if ticks is None else ticks - first[shuffled]
