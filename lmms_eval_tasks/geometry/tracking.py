"""Frames to point tracks, by pyramidal Lucas-Kanade (Bouguet, 2001)."""

from collections.abc import Iterator, Sequence
from typing import Literal

import cv2
import numpy as np

Problem = Literal["cut", "no-texture"]

CELLS = 240
FEWEST = 8
WINDOW = 11
LEVELS = 3
SURVIVORS = 0.45
FAINTEST = 2e-5
ALIKE = 0.75
PATCH = (np.mgrid[-6:7:2, -6:7:2].reshape(2, -1).T).astype(np.float32)


class LostError(Exception):
    """The picture could not be followed from one frame to the next."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Tracks:
    def __init__(self, paths: np.ndarray, shape: tuple[int, ...]) -> None:
        height, width = shape
        self.paths = (paths[..., 0] - (width - 1) / 2) + 1j * (paths[..., 1] - (height - 1) / 2)
        self.width, self.height = width, height


def track(frames: Sequence[np.ndarray]) -> list[Tracks]:
    greys = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) if frame.ndim == 3 else frame for frame in frames]
    if min(greys[0].shape) < 24:
        raise LostError("no-texture")
    stretches = []
    paths = _corners(greys[0])[None]
    planted = paths.shape[1]
    guess = np.eye(2, 3)
    for before, after in zip(greys, greys[1:], strict=False):
        step = _step(before, after, paths[-1], guess)
        if len(paths) > 1 and (step is None or step[1].sum() < SURVIVORS * planted):
            stretches.append(Tracks(paths, before.shape))
            paths = _corners(before)[None]
            planted = paths.shape[1]
            step = _step(before, after, paths[-1], guess)
        if step is None:
            raise LostError("no-texture" if planted < 2 * FEWEST else "cut")
        moved, found, guess = step
        paths = np.concatenate([paths, moved[None]]).compress(found, axis=1)
    return [*stretches, Tracks(paths, greys[0].shape)]


def _corners(grey: np.ndarray) -> np.ndarray:
    """The best corner (Shi and Tomasi, 1994) of each cell of a grid, so that plain parts get their say too."""
    strength = cv2.cornerMinEigenVal(cv2.pyrDown(grey), 3)[3:-3, 3:-3]
    cell = max(3, round((strength.size / CELLS) ** 0.5))
    rows, columns = strength.shape[0] // cell, strength.shape[1] // cell
    top, left = strength.shape[0] % cell // 2, strength.shape[1] % cell // 2
    cells = strength[top : top + rows * cell, left : left + columns * cell].reshape(rows, cell, columns, cell)
    cells = cells.swapaxes(1, 2).reshape(rows, columns, -1)
    row, column = np.nonzero(cells.max(axis=2) > FAINTEST)
    y, x = np.divmod(cells.argmax(axis=2)[row, column], cell)
    return 2 * np.column_stack([column * cell + x + left + 3, row * cell + y + top + 3]).astype(np.float32)


def _step(before, after, points, guess):
    if len(points) < FEWEST:
        return None
    best = None
    for start in _guesses(before, after, guess):
        step = _follow(before, after, points, start)
        if step and (best is None or step[0] > best[0]):
            best = step
        if best and best[0] > 0.4:
            break
    return best[1:] if best and best[0] > 0.12 else None


def _guesses(before, after, last) -> Iterator[np.ndarray]:
    yield last
    small = [
        np.float32(cv2.resize(grey, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)) for grey in (before, after)
    ]
    (x, y), _ = cv2.phaseCorrelate(*small, cv2.createHanningWindow(small[0].shape[::-1], cv2.CV_32F))
    yield np.array([[1, 0, 4 * x], [0, 1, 4 * y]])
    h, w = before.shape
    for angle in (-12, 12):
        yield cv2.getRotationMatrix2D((w / 2, h / 2), angle, 1)


def _follow(before, after, points, guess):
    h, w = before.shape
    warp = abs(guess[:, :2] - np.eye(2)).max() > 0.04
    expected = cv2.transform(points[None], guess)[0]
    kw = dict(
        winSize=(WINDOW, WINDOW),
        maxLevel=LEVELS,
        criteria=(3, 10, 0.02),
        minEigThreshold=1e-6,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW | cv2.OPTFLOW_LK_GET_MIN_EIGENVALS,
    )
    if warp:
        after = cv2.warpAffine(
            after, guess, (w, h), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
        )
    moved, status, _ = cv2.calcOpticalFlowPyrLK(before, after, points, (points if warp else expected).copy(), **kw)
    alike = _likeness(before, points, after, moved)
    if warp:
        moved = cv2.transform(moved[None], guess)[0]
    inside = lambda p: ((p > 4) & (p < (w - 5, h - 5))).all(axis=1)
    found = (status[:, 0] > 0) & (alike > ALIKE) & inside(moved)
    if found.sum() < FEWEST:
        return None
    overall, agree = cv2.estimateAffinePartial2D(
        points[found], moved[found], ransacReprojThreshold=5, maxIters=100, refineIters=1
    )
    if overall is None or agree.sum() < FEWEST:
        return None
    return agree.sum() / max(1, inside(cv2.transform(points[None], overall)[0]).sum()), moved, found, overall


def _likeness(before, points, after, moved):
    a, b = (
        cv2.remap(g, p[:, None] + PATCH, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
        for g, p in ((before, points), (after, moved))
    )
    a -= a.mean(axis=1, keepdims=True)
    b -= b.mean(axis=1, keepdims=True)
    return (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1) + 1)
