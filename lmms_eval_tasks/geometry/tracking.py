"""Frames to tracks, over stretches as long as the picture allows: a long baseline is what shows gentle motion."""

from collections.abc import Iterator, Sequence
from typing import Literal

import cv2
import numpy as np

from lmms_eval_tasks.geometry.alignment import Tracks, align, unaligned
from lmms_eval_tasks.geometry.matching import FEWEST, detail, match

Problem = Literal["cut", "no-texture"]

POINTS, LATER_POINTS = 360, 180  # Only fast motion needs later stretches, and it is the easier to measure.
FAINTEST_CORNER = 1e-6
FEWEST_SURVIVORS = 0.35  # A stretch ends before it has only this share of its points left,
FURTHEST = 0.2  # or once it has moved by this share of the picture.
ALIGNED_FRAMES = 4  # Of each stretch. Those between its ends serve to tell the subject from the scene.
SWIFT = 0.05  # Of the picture, from one frame to the next.
BLACK = 24
SMALLEST_SIDE, WORKING_SIDE = 16, 128
LONGEST_SHAPE = 32  # Of one side to the other.


class LostError(Exception):
    """The picture could not be followed through the clip."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


def track(frames: Sequence[np.ndarray]) -> Iterator[Tracks]:
    """The tracks of each stretch. Every stretch starts on the frame where the one before ends."""
    greys = _prepare(frames)
    details = [detail(grey) for grey in greys]
    first, overall = 0, np.eye(2, 3)
    while first < len(greys) - 1:
        points = _corners(greys[first], LATER_POINTS if first else POINTS)
        paths, warps, overall = _follow(details[first:], points, overall)
        if len(paths) == 1:
            raise LostError(_diagnose(greys, details, first))
        used = np.unique(np.linspace(0, len(paths) - 1, ALIGNED_FRAMES).round().astype(int))
        if np.median(np.hypot(*(paths[-1] - paths[0]).T)) > SWIFT * max(details[0].shape) * (len(paths) - 1):
            tracks = unaligned(greys[first], 2 * paths[used])
        else:
            tracks = align([greys[first + index] for index in used], 2 * paths[used], warps[used])
        if (tracks.noise.variance < 2).sum() < FEWEST:  # A bare horizon, say, would look still during a pan.
            raise LostError("no-texture")
        yield tracks
        first += len(paths) - 1


def _prepare(frames: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Grey frames of one workable size, without black bars, whose edges would vote for a static camera."""
    if len(frames) < 2 or min(frames[0].shape[:2]) < max(SMALLEST_SIDE, max(frames[0].shape) / LONGEST_SHAPE):
        raise LostError("no-texture")
    height, width = frames[0].shape[:2]
    greys = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) if frame.ndim == 3 else frame for frame in frames]
    greys = [cv2.resize(grey, (width, height)) for grey in greys]
    top, left = (_bar(np.maximum(greys[0], greys[-1]).max(axis) > BLACK) for axis in (1, 0))
    greys = [grey[top : height - top, left : width - left] for grey in greys]
    zoom = WORKING_SIDE / min(greys[0].shape)
    return [cv2.resize(grey, None, fx=zoom, fy=zoom) for grey in greys] if zoom > 1 else greys


def _bar(lit: np.ndarray) -> int:
    """How many dark lines can go from both ends alike, which keeps the lens's centre in the middle."""
    return min(int(lit.argmax()), int(lit[::-1].argmax()), len(lit) * 3 // 8)


def _corners(grey: np.ndarray, count: int = POINTS) -> np.ndarray:
    """The best corner in each cell of a grid, at half size, so that plain parts of the picture get their say too."""
    strength = cv2.cornerMinEigenVal(cv2.pyrDown(grey), 3)
    inner = np.subtract(strength.shape, 8)
    cell = min(round((inner.prod() / count) ** 0.5), inner.min())
    (rows, columns), (top, left) = inner // cell, 4 + inner % cell // 2
    grid = strength[top : top + rows * cell, left : left + columns * cell].reshape(rows, cell, columns, cell)
    cells = grid.swapaxes(1, 2).reshape(rows, columns, -1)
    row, column = np.nonzero(cells.max(axis=2) > FAINTEST_CORNER)
    y, x = np.divmod(cells.argmax(axis=2)[row, column], cell)
    return np.column_stack([left + column * cell + x, top + row * cell + y]).astype(np.float32)


def _follow(details: list[np.ndarray], points: np.ndarray, overall: np.ndarray) -> tuple[np.ndarray, ...]:
    """One stretch: the paths that last through it, each frame's warp from the first, and the last overall movement."""
    paths, warps, own = points[None], [np.eye(2)], np.zeros_like(points)
    limits = FURTHEST * np.array(details[0].shape[::-1])
    for after in details[1:]:
        if len(paths) > 2 and (abs(paths[-1] - paths[0]) > limits).any(axis=1).mean() > 0.5:
            break
        step = match(details[len(paths) - 1], after, paths[-1], overall, own)
        if step is None:
            break
        overall = step.overall
        if len(paths) == 1:
            planted = step.found.sum()
        elif step.found.sum() < FEWEST_SURVIVORS * planted:
            break
        paths = np.vstack([paths, step.points[None]]).compress(step.found, axis=1)
        warps.append(overall[:, :2] @ warps[-1])
        own = step.own[step.found]
    return paths, np.array(warps, np.float32), overall


def _diagnose(greys: list[np.ndarray], details: list[np.ndarray], last: int) -> Problem:
    """Why the frame after `last` does not match it. Noise has corners too, but then no other frames match either."""
    if min(len(_corners(grey)) for grey in greys[last : last + 2]) < 2 * FEWEST:
        return "no-texture"
    if last == 0 and len(greys) > 2 and not match(details[-2], details[-1], _corners(greys[-2]), np.eye(2, 3)):
        return "no-texture"
    return "cut"
