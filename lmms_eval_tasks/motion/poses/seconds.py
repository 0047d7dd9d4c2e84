"""The camera's motion in each second of a pose file."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.poses import PoseFormat
from lmms_eval_tasks.motion.poses.files import read_poses
from lmms_eval_tasks.motion.poses.path import CameraPath, gaps
from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.motion.trajectory import SHORTEST_REMAINDER, Motion, Trajectory

LONGEST_PATH = 1_000_000  # Seconds.
MOST_FRAMES = 50_000_000
LONGEST_GAP = 1  # Seconds without a pose that are still filled in.
LONGEST_STEP = 5  # Seconds. If poses are usually this far apart, their times are in another unit.
LEAST_ZOOM = 0.02  # Focal lengths that were fitted picture by picture differ by less.
CLOCK_DIGITS = 6  # Timestamps since 1970 are no finer than a microsecond.


class PosedSpan(NamedTuple):
    """A stretch of one camera's path, timed from its first pose. It has either labels or a problem."""

    camera: str | None
    start: float
    end: float
    labels: Labels
    problem: Literal["no-pose"] | None
    motion: Motion | None  # From its first frame to its last.
    zoom: float


def label_poses(
    path: Path, form: PoseFormat, fps: float | None = None, depth: float | None = None, whole: bool = False
) -> Iterator[PosedSpan]:
    """The motion of each second, or of the `whole` path, for each camera of a pose file in turn."""
    check_positive(fps=fps, depth=depth)
    cameras = read_poses(path, form)
    if depth is None and any(camera.travels for camera in cameras):
        raise InputError(
            f"{path}: the camera travels, and the name of its move depends on how far away the scene is. "
            f"Give the scene's median depth with --depth, in {length_unit(form)}"
        )
    for camera in cameras:
        yield from _spans(camera, fps, depth or 1, whole)


def check_positive(**options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not 0 < value < math.inf:
            raise InputError(f"--{name} is {value:g}. Give a number above 0")


def length_unit(form: PoseFormat) -> str:
    return "metres" if form == PoseFormat.multicam else "the poses' unit of length"


def _spans(path: CameraPath, fps: float | None, depth: float, whole: bool) -> Iterator[PosedSpan]:
    times, frames = _times(path, fps)
    duration = round(float(frames[-1] + (1 / fps if fps else np.median(np.diff(frames)))), CLOCK_DIGITS)
    last_start = 0 if whole else math.floor(min(frames[-1], duration - SHORTEST_REMAINDER))
    starts = np.arange(max(last_start, 0) + 1, dtype=float)
    ends = np.append(starts[1:], duration)
    firsts, lasts = (times[:1], times[-1:]) if whole else _end_frames(frames, starts, ends)

    # Between two poses the camera is taken to move steadily, so its running total is interpolated like any number.
    totals = np.vstack([np.zeros(len(Motion._fields)), Trajectory(path.poses, times, depth).steps().cumsum(axis=0)])
    moves = np.column_stack([np.interp(lasts, times, total) - np.interp(firsts, times, total) for total in totals.T])
    focals = np.ones(len(times)) if path.focals is None else path.focals
    zooms = np.interp(lasts, times, focals) / np.interp(firsts, times, focals)
    zooms[abs(zooms - 1) < LEAST_ZOOM] = 1
    opens, closes = gaps(times, LONGEST_GAP).T
    unknown = opens.searchsorted(lasts) > closes.searchsorted(firsts, "right")

    columns = (starts, ends, lasts - firsts, moves, zooms, unknown)
    for start, end, seconds, move, zoom, is_unknown in zip(*(column.tolist() for column in columns), strict=True):
        if is_unknown and not whole:
            yield PosedSpan(path.camera, start, end, frozenset(), "no-pose", None, 1.0)
        else:
            motion = Motion(*move)
            labels = (motion if whole else motion.paced(seconds)).labels()
            yield PosedSpan(path.camera, start, end, labels, None, motion, zoom)


def _times(path: CameraPath, fps: float | None) -> tuple[np.ndarray, np.ndarray]:
    """The seconds of the poses and of the frames. Without a frame rate, the poses stand for the frames."""
    if path.times is not None:
        times = (path.times - path.times[0]).round(CLOCK_DIGITS)
    elif fps:
        times = (path.frame_numbers() / fps).round(CLOCK_DIGITS)
    else:
        raise InputError(f"{path} gives its poses no times. Give their frame rate with --fps")
    if times[-1] > LONGEST_PATH or times[-1] * (fps or 0) > MOST_FRAMES:
        raise InputError(
            f"{path} lasts {times[-1]:.3g} seconds, which is past the limit of {LONGEST_PATH:,} seconds or "
            f"{MOST_FRAMES:,} frames. Check --fps, and the unit of its times"
        )
    if path.times is not None and (step := np.median(np.diff(times))) >= LONGEST_STEP:
        raise InputError(f"{path}: its poses are {step:.3g} seconds apart. Give their times in seconds")
    if fps is None:
        return times, times
    last = math.floor((times[-1] + 10**-CLOCK_DIGITS) * fps)
    return times, (np.arange(max(last, 1) + 1) / fps).round(CLOCK_DIGITS)


def _end_frames(frames: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The times of each second's first and last frame. One with fewer than 2 takes the frames around its start."""
    first, last = frames.searchsorted(starts), frames.searchsorted(ends) - 1
    is_sparse = last <= first
    before = (frames.searchsorted(starts, "right") - 1).clip(max=len(frames) - 2)
    return frames[np.where(is_sparse, before, first)], frames[np.where(is_sparse, before + 1, last)]
