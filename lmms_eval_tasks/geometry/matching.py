"""Find one frame's points in the next, by pyramidal Lucas-Kanade (Bouguet, 2001), and notice when it is another shot.

All of this works at half size: it need only come close enough for `alignment` to take over.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

FEWEST = 8  # Points that it takes to say anything about a picture.
FOUND, SURE = 0.5, 0.7  # Correlations between a point's surroundings in the two frames.
AMPLE_SUPPORT = 0.3  # Below this, a narrow search may have found only the subject.
CUT_SUPPORT, CUT_OVERLAP = 0.12, 0.22  # Frames that fall below both show different shots.
GENTLE = 8  # Pixels a frame.
GREY = 128
AROUND = np.mgrid[-3:4, -3:4].reshape(2, -1).astype(np.float32)


class Match(NamedTuple):
    points: np.ndarray
    found: np.ndarray
    overall: np.ndarray  # The 2 x 3 similarity by which the picture as a whole moved.
    own: np.ndarray  # How far each point moved besides.
    support: float  # The share of points that were found and moved like a neighbour, as false matches do not.


def detail(grey: np.ndarray) -> np.ndarray:
    """The picture with even contrast all over, so that flicker does not matter and a dull wall counts like a shirt."""
    small: np.ndarray = cv2.pyrDown(grey.astype(np.float32))
    small -= cv2.blur(small, (13, 13))
    return cv2.convertScaleAbs(small / (cv2.blur(abs(small), (13, 13)) + 2), alpha=50, beta=GREY)


def match(
    before: np.ndarray, after: np.ndarray, points: np.ndarray, overall: np.ndarray, own: np.ndarray | float = 0
) -> Match | None:
    """Follow the points between two `detail` pictures, given their last movement. None if they are not one shot."""
    if len(points) < FEWEST:
        return None
    attempts = []
    for guess, levels in _guesses(before, after, overall):
        if attempt := _follow(before, after, points, guess, own, levels):
            if attempt.support > (AMPLE_SUPPORT if levels == 1 else CUT_SUPPORT):
                return attempt
            attempts.append(attempt)
        own = 0
    best = max(attempts, key=lambda attempt: attempt.support, default=None)
    # Motion blur wipes out the points, but not the broad shapes.
    if best and (best.support > CUT_SUPPORT or _overlap(before, after, best.overall) > CUT_OVERLAP):
        return best
    return None


def sample(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The picture's values at N x 2 x M places."""
    return cv2.remap(picture, places[:, 0], places[:, 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def centred(rows: np.ndarray) -> np.ndarray:
    return rows - (np.einsum("ij->i", rows) / rows.shape[1])[:, None]


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", a, b)


def _guesses(before: np.ndarray, after: np.ndarray, last: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """Overall movements to start from, each with the number of pyramid levels to search."""
    if abs(last - np.eye(2, 3)).max() < GENTLE:
        yield last, 1  # On coarser levels a large subject drags the background's points along.
    yield last, 3
    (x, y), _ = cv2.phaseCorrelate(*(cv2.pyrDown(picture) - np.float32(GREY) for picture in (before, after)))
    yield np.array([[1, 0, 2 * x], [0, 1, 2 * y]]), 2
    for degrees in (-12, 12):
        yield cv2.getRotationMatrix2D((before.shape[1] / 2, before.shape[0] / 2), degrees, 1), 3


def _follow(
    before: np.ndarray, after: np.ndarray, points: np.ndarray, guess: np.ndarray, own: np.ndarray | float, levels: int
) -> Match | None:
    if abs(guess[:, :2] - np.eye(2)).max() > 0.04:  # Lucas-Kanade's window neither turns nor grows.
        moved, likeness = _lucas_kanade(before, _undo(guess, after), points, points + own, levels)
        moved = _apply(guess, moved)
    else:
        moved, likeness = _lucas_kanade(before, after, points, _apply(guess, points) + own, levels)
    likeness *= _inside(moved, after)
    sure = likeness > SURE
    if sure.sum() < FEWEST:
        return None

    left, right = (sure & (side * (points[:, 0] / before.shape[1] - 0.5) > 0.28) for side in (-1, 1))
    voters = left | right if min(left.sum(), right.sum()) >= FEWEST else sure  # The subject is seldom on both sides.
    overall, _ = cv2.estimateAffinePartial2D(
        points[voters], moved[voters], ransacReprojThreshold=2, maxIters=200, refineIters=0
    )
    if overall is None or not 0.5 < np.linalg.det(overall[:, :2]) < 2:
        return None
    expected = _apply(overall, points)
    own = moved - expected
    alike = np.hypot(*(own[sure][2:] - own[sure][:-2]).T) < 1  # Points come in rows; the very next may share pixels.
    return Match(moved, likeness > FOUND, overall, own, alike.sum() / max(_inside(expected, after).sum(), len(own) / 2))


def _lucas_kanade(
    before: np.ndarray, after: np.ndarray, points: np.ndarray, start: np.ndarray, levels: int
) -> tuple[np.ndarray, np.ndarray]:
    """Where the points went, and how well their surroundings there correlate."""
    moved, converged, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        points,
        start,
        winSize=(8, 8),  # One SIMD register wide, which makes it twice as fast as 7.
        maxLevel=levels,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 4, 0.1),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW | cv2.OPTFLOW_LK_GET_MIN_EIGENVALS,
        minEigThreshold=1e-6,
    )
    a, b = sample(before, points[..., None] + AROUND), sample(after, moved[..., None] + AROUND)
    return moved, converged.ravel() * _correlation(a, b)


def _overlap(before: np.ndarray, after: np.ndarray, overall: np.ndarray) -> float:
    a, b = (cv2.pyrDown(cv2.pyrDown(picture)) for picture in (before, _undo(overall, after)))
    return _correlation(a.reshape(1, -1), b.reshape(1, -1)).item()


def _correlation(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    a, b = a - np.float32(GREY), b - np.float32(GREY)
    return dot(a, b) / np.sqrt(dot(a, a) * dot(b, b) + 1)


def _apply(movement: np.ndarray, points: np.ndarray) -> np.ndarray:
    return cv2.transform(points[None], movement)[0]


def _undo(movement: np.ndarray, picture: np.ndarray) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, movement, picture.shape[::-1], flags=flags, borderValue=(GREY,))


def _inside(points: np.ndarray, picture: np.ndarray) -> np.ndarray:
    x, y = points.T
    return (np.minimum(x, y) > 3) & (x < picture.shape[1] - 4) & (y < picture.shape[0] - 4)
