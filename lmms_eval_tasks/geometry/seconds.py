"""The camera's motion in each second of a video, or in the whole of it, read as a stream."""

import math
import os
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.data.video import Frame, Video, open_video
from lmms_eval_tasks.geometry.measurement import Measurement, measure
from lmms_eval_tasks.geometry.tracking import Problem
from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.motion.trajectory import SHORTEST_REMAINDER, Motion

WINDOW = 3  # Seconds that are measured at once for a whole video: enough to show a slow move, in bounded memory.
WHOLE_RATE = 15  # Frames a second for a whole video. Generated clips often make their move in a rush.
FINEST_RATE = 30  # Frames a second, for a second look at motion that is too fast for the usual samples.
LEAST_MEASURED = 0.5  # The share of a whole video that must have texture.
LEAST_ZOOM = 0.015  # A lens breathes by about this much when its focus is pulled.


class Second(NamedTuple):
    """A stretch of video, timed from its first frame. It has either labels and degrees, or a problem."""

    start: float
    end: float
    labels: Labels
    problem: Problem | None
    degrees: Motion | None = None  # From its first frame to its last.
    zoom: float = 1.0  # The last focal length over the first.


class _Sample(NamedTuple):
    number: int
    time: float
    until: float
    picture: np.ndarray


def label_video(path: str | os.PathLike[str], fps: float | None = None, whole: bool = False) -> Iterator[Second]:
    """The motion of each second of a video, or of the `whole`. A folder of frames needs its `fps`."""
    video = open_video(Path(path), fps)
    if whole:
        yield _whole(video)
        return
    meter = _Meter(video)
    for start, end, samples in _spans(video, length=1, rate=FRAMES, touching=False):
        yield _named(start, end, meter.measure(samples), seconds=samples[-1].time - samples[0].time)


def label_second(start: float, end: float, times: Sequence[float], frames: Sequence[np.ndarray]) -> Second:
    """Name the motion in frames that are already at hand, as `label_video` would."""
    return _named(start, end, measure(frames, may_zoom=True), seconds=times[-1] - times[0])


def _named(start: float, end: float, measured: Measurement, seconds: float | None = None) -> Second:
    """With `seconds`, the motion is judged at a clip's pace, so that the threshold for static is a speed."""
    if (motion := measured.motion) is None:
        return Second(start, end, frozenset(), measured.problem)
    labels = (motion if seconds is None else motion.paced(seconds)).labels()
    zoom = measured.zoom if abs(math.log(measured.zoom)) > LEAST_ZOOM else 1.0
    return Second(start, end, labels, None, motion, zoom)


def _whole(video: Video) -> Second:
    meter, degrees, zoom = _Meter(video), np.zeros(len(Motion._fields)), 1.0
    duration, measured_time, has_cut = 0.0, 0.0, False
    for _, end, samples in _spans(video, length=WINDOW, rate=WHOLE_RATE, touching=True):
        duration = end
        if has_cut:  # The rest is read only for its length, and for any damage.
            continue
        for part, seconds in _textured_parts(meter, samples):
            has_cut |= part.problem == "cut"
            if part.motion is not None:
                degrees, zoom, measured_time = degrees + part.motion, zoom * part.zoom, measured_time + seconds
    if has_cut or measured_time <= LEAST_MEASURED * samples[-1].time:
        return _named(0.0, duration, Measurement(None, "cut" if has_cut else "no-texture"))
    return _named(0.0, duration, Measurement(Motion(*degrees.tolist()), None, zoom))


def _textured_parts(meter: "_Meter", samples: list[_Sample]) -> Iterator[tuple[Measurement, float]]:
    """Measurements and their seconds. A fade from black, or a tilt into a bare sky, spoils only its own part."""
    measured = meter.measure(samples)
    if measured.problem == "no-texture" and len(samples) > FRAMES // 2:
        middle = len(samples) // 2
        yield from _textured_parts(meter, samples[: middle + 1])
        yield from _textured_parts(meter, samples[middle:])
    else:
        yield measured, samples[-1].time - samples[0].time


class _Meter:
    """Measures a video's spans in order. Where the samples cannot be followed, it fetches the frames between them."""

    def __init__(self, video: Video) -> None:
        # A second pass, which advances only when needed, costs less than converting or keeping every frame.
        self._frames, self._stride = iter(video), max(1, round(video.rate / FINEST_RATE))

    def measure(self, samples: list[_Sample]) -> Measurement:
        measured = measure([sample.picture for sample in samples], may_zoom=True)
        first, last = samples[0], samples[-1]
        if measured.problem != "cut" or last.number - first.number < len(samples):
            return measured
        passing = takewhile(lambda frame: frame.index < last.number, self._frames)
        between = [frame.grey() for frame in passing if frame.index > first.number and frame.index % self._stride == 0]
        closer = measure([first.picture, *between, last.picture], may_zoom=True)
        return measured if closer.problem else closer


def _spans(video: Video, length: int, rate: int, touching: bool) -> Iterator[tuple[float, float, list[_Sample]]]:
    """Each span's start, end and samples. `touching` spans share a frame, so that no motion falls between them."""
    start, held = 0.0, list[_Sample]()
    for sample in _samples(video, rate):
        held.append(sample)
        # A span is given out only once enough follows it to make another.
        while sample.time >= start + length and sample.until >= start + length * (1 + SHORTEST_REMAINDER):
            end = start + length
            inside = [each for each in held if start <= each.time < end]
            following = next(index for index, each in enumerate(held) if each.time >= end)
            if touching:
                yield start, end, [*inside, held[following]]
            else:  # With fewer than two frames in a span, motion shows only between those around its end.
                yield start, end, inside if len(inside) > 1 else held[following - 1 : following + 1]
            start, held = end, held[following - 1 :]
    inside = [each for each in held if each.time >= start]
    yield start, held[-1].until, inside if touching or len(inside) > 1 else held[-2:]


def _samples(video: Video, rate: int) -> Iterator[_Sample]:
    """Up to `rate` frames of each second, its first and last among them. Only these are converted."""
    for _, frames in groupby(video, key=lambda frame: math.floor(frame.time)):
        taken, waiting = -1, None
        for frame in frames:
            slot, waiting = math.floor(frame.time % 1 * rate), frame
            if taken < 0 or taken < slot < rate - 1:
                yield _sample(frame)
                taken, waiting = slot, None
        if waiting:
            yield _sample(waiting)


def _sample(frame: Frame) -> _Sample:
    return _Sample(frame.index, frame.time, frame.until, frame.grey())
