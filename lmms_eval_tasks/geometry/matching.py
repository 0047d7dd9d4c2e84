"""Find one frame's points in the next, and notice when it is another shot.

Lucas-Kanade (Bouguet, 2001) finds each point from a guess. In gentle motion the guess is its last movement. In fast
motion it comes from dense optical flow (Kroeger et al., 2016). The result need only be close enough for `alignment`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from lmms_eval_tasks.geometry.pictures import GREY, Picture, dot, sample

FEWEST = 8  # Points that it takes to say anything about a picture.
FOUND, SURE = 0.5, 0.7  # Correlations between a point's surroundings in the two frames.
MOSTLY, NEARLY_ALL = 0.7, 0.9  # If such a share of the points are sure, the guess was right.
AMPLE_SUPPORT = 0.3  # Below this, a search may have found only the subject, so the next guess is tried too.
CUT_SUPPORT = 0.05  # Unrelated shots stay well below this, though evenly mottled ones come near it.
FLUKES = 6  # So many points may agree by chance, however few there are.
NEIGHBOURS, WITNESSES = 10, 2  # So many of a point's nearest neighbours must move like it.
STRAIN, SLACK = 0.05, 0.5  # Neighbours move alike to within this share of their distance, plus these pixels.
GENTLE = 8  # Pixels a frame.
SLIGHT_WARP = 0.04  # Lucas-Kanade's window neither turns nor grows, so any more than this is undone first.
SIDES = 0.28  # How far from the middle the picture's sides begin, as a share of its width.
AROUND = np.mgrid[-3:4, -3:4].reshape(2, -1).astype(np.float32)
UNMOVED = np.eye(2, 3)


class Movement(NamedTuple):
    overall: np.ndarray  # The 2 x 3 similarity by which the picture as a whole moved.
    own: np.ndarray  # How far each point moved besides.


class Match(NamedTuple):
    points: np.ndarray
    likeness: np.ndarray
    movement: Movement

    @property
    def found(self) -> np.ndarray:
        return self.likeness > FOUND

    @property
    def sure_share(self) -> float:
        """Of the points that are still in the picture, provided that most are."""
        remaining = max(np.count_nonzero(self.likeness), MOSTLY * len(self.likeness))
        return float((self.likeness > SURE).sum() / remaining)


def match(before: Picture, after: Picture, points: np.ndarray, last: Movement, least: float) -> Match | None:
    """Follow the points, given their last movement. None if there is less than the `least` support."""
    if len(points) < FEWEST:
        return None
    attempts = []
    # The last movement comes first, as in dense flow a large subject drags the background's points along.
    if _is_gentle(last.overall) and (attempt := _follow(before, after, points, last)):
        # With no last movement to go by, points on edges seem sure of having stayed where they were.
        if attempt.sure_share > (MOSTLY if last.own.any() else NEARLY_ALL):
            return attempt
        attempts.append((_support(points, attempt), attempt))
    for start in _starts(before, after, last.overall):
        if attempt := _follow(before, after, points, _dense_flow(before, after, points, start)):
            if attempt.sure_share > MOSTLY:
                return attempt
            attempts.append((_support(points, attempt), attempt))
        if any(support > AMPLE_SUPPORT for support, _ in attempts):
            break
    support, best = max(attempts, key=lambda pair: pair[0], default=(0, None))
    return best if support > least else None


def _is_gentle(overall: np.ndarray) -> bool:
    return bool(abs(overall - UNMOVED).max() < GENTLE)


def _starts(before: Picture, after: Picture, last: np.ndarray) -> Iterator[np.ndarray]:
    """Overall movements from which to search for the dense flow."""
    if not _is_gentle(last):
        yield last
    yield UNMOVED
    (x, y), _ = cv2.phaseCorrelate(*(cv2.pyrDown(picture.detail) - np.float32(GREY) for picture in (before, after)))
    yield np.array([[1, 0, 2 * x], [0, 1, 2 * y]])


def _dense_flow(before: Picture, after: Picture, points: np.ndarray, start: np.ndarray) -> Movement:
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow = search.calc(before.half, _undo(start, after.half), None)  # type: ignore[call-overload]
    moved = _apply(start, points + sample(flow, points[..., None])[:, 0])
    return _movement(points, moved, before.contains(moved))


def _follow(before: Picture, after: Picture, points: np.ndarray, guess: Movement) -> Match | None:
    expected = _apply(guess.overall, points) + guess.own
    if abs(guess.overall - UNMOVED)[:, :2].max() > SLIGHT_WARP:
        start = _apply(cv2.invertAffineTransform(guess.overall), expected)
        moved, likeness = _lucas_kanade(before.detail, _undo(guess.overall, after.detail), points, start)
        moved = _apply(guess.overall, moved)
    else:
        moved, likeness = _lucas_kanade(before.detail, after.detail, points, expected)
    likeness *= after.contains(moved)
    sure = likeness > SURE
    if sure.sum() < FEWEST:
        return None
    across = points[:, 0] / before.half.shape[1] - 0.5
    left, right = sure & (across < -SIDES), sure & (across > SIDES)
    voters = left | right if min(left.sum(), right.sum()) >= FEWEST else sure  # The subject is seldom on both sides.
    return Match(moved, likeness, _movement(points, moved, voters))


def _movement(points: np.ndarray, moved: np.ndarray, voters: np.ndarray) -> Movement:
    overall = None
    if voters.sum() >= FEWEST:
        overall, _ = cv2.estimateAffinePartial2D(points[voters], moved[voters], maxIters=100, refineIters=0)
    if overall is None or not 1 / 4 < np.linalg.det(overall[:, :2]) < 4:  # No picture halves or doubles in a frame.
        overall = UNMOVED
    return Movement(overall, moved - _apply(overall, points))


def _support(points: np.ndarray, attempt: Match) -> float:
    """The share of points that are sure and moved like their neighbours, as false matches do not."""
    sure = attempt.likeness > SURE
    places, own = points[sure], attempt.movement.own[sure] @ (1, 1j)
    distances, neighbours = KDTree(places, balanced_tree=False).query(places, min(NEIGHBOURS, len(places)))
    alike = abs(own[neighbours] - own[:, None]) < SLACK + STRAIN * distances
    # The very nearest share pixels, and so share their mistakes. Far ones would agree by chance.
    window = np.ptp(AROUND)
    witnesses = (alike & (distances > window) & (distances < 5 * window)).sum(axis=1)
    return float(((witnesses >= WITNESSES).sum() - FLUKES) / len(points))


def _lucas_kanade(
    before: np.ndarray, after: np.ndarray, points: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where the points went, and how well their surroundings there correlate."""
    moved, converged, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        points,
        start,
        winSize=(8, 8),  # One SIMD register wide, which makes it twice as fast as 7.
        maxLevel=1,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 4, 0.1),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW | cv2.OPTFLOW_LK_GET_MIN_EIGENVALS,
        minEigThreshold=1e-6,
    )
    a = sample(before, points[..., None] + AROUND) - np.float32(GREY)
    b = sample(after, moved[..., None] + AROUND) - np.float32(GREY)
    return moved, converged.ravel() * dot(a, b) / np.sqrt(dot(a, a) * dot(b, b) + 1)


def _apply(similarity: np.ndarray, points: np.ndarray) -> np.ndarray:
    return cv2.transform(points[None], similarity)[0]


def _undo(similarity: np.ndarray, image: np.ndarray) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, similarity, image.shape[::-1], flags=flags, borderValue=(GREY,))
