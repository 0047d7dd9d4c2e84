"""Tracked points and known poses to the scene's depth, and to whether the poses fit the pixels at all.

Few pose files give the focal length, so it is searched for too. All focal lengths here are shares of the picture's
longer side.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.motion.poses.path import NO_TRAVEL

FOCALS = np.geomspace(0.3, 4, 76)  # Fields of view from 118 down to 14 degrees.
USUAL_FOCAL = 1.1

# Costs are a point's mean negative log-likelihood. They were tuned on rendered and real clips.
UNUSUAL_LENS = 0.05  # For a focal length that is e times the usual one.
UNSTATED_LENS = 0.2  # For any but the file's own, which may be a placeholder or belong to an uncropped picture.
OWN_LENS = 0.5  # For any but that of the neighbouring clips.
PLAUSIBLE = 0.05  # Above the best focal length's cost.

TRACK_ERROR = 0.2  # Pixels.
POSE_ERROR = 0.02  # As a share of the picture's movement. It also covers distortion and rolling shutters.
MISFIT = 5  # Errors, past which a point does not fit the poses.
CENTRE_WEIGHT = 0.1  # Against about 1 at the sides, where a moving subject seldom is.
LEAST_FITTING = 0.4  # The weighted share of points that must fit.

SCENE_SHARE = 0.25  # At least this share of the points is taken to stand still, so their residual is the usual one.
OWN_MOVEMENT = 3  # Usual residuals, past which a point moves by itself.
FOREGROUND = 0.9  # The quantile of inverse depth that such a point is given: a subject stands before the scene.
MEDIAN_BAND = (0.35, 0.55)  # The quantiles around the true median. Parts with no points are mostly far walls or sky.
SPOTS = (np.arange(12) + 0.5) / 12 - 0.5  # Along each side of the picture.
NEAREST = 0.05  # A point keeps at least this share of its depth while it is followed.


class Points(NamedTuple):
    """Triangulated points, as arrays of focal lengths x points."""

    inverse_depth: np.ndarray
    residual: np.ndarray  # Pixels, in the frame where it is largest.


class Stretch:
    """Points that were followed through some frames, and the camera's poses at those frames."""

    def __init__(self, paths: np.ndarray, poses: np.ndarray, width: int, height: int) -> None:
        """`paths` is frames x points, as x + iy in pixels from the picture's centre."""
        self.paths, self.width, self.height = paths, width, height
        self.moves = np.linalg.inv(poses[1:]) @ poses[0]  # From the first camera's axes to each later one's.
        self.travel = float(np.linalg.norm(self.moves[:, :3, 3], axis=1).max())
        if self.travel < NO_TRAVEL:  # Or a rounding error would explain any movement, by a point next to the lens.
            self.moves[:, :3, 3] = self.travel = 0
        self.movement = float(np.median(abs(paths - paths[0]).max(axis=0)))
        self.error = TRACK_ERROR + POSE_ERROR * self.movement
        weights = CENTRE_WEIGHT + (2 * paths[0].real / width) ** 2
        self.weights = weights / weights.sum()

    def triangulate(self, focals: np.ndarray) -> Points:
        """Each point's inverse depth d along its ray r in the first frame, by least squares over the later frames.

        A later camera has the point in the direction of R r + d t, and sees it at q. So, with xy and z for a vector's
        parts, (R r)xy + d txy = q ((R r)z + d tz), which is linear in d: parallax = d * epipolar.
        """
        focal = focals[:, None, None] * max(self.width, self.height)
        first, seen = self.paths[0] / focal, self.paths[1:] / focal
        x, y, z = self.moves[:, :3].transpose(1, 2, 0)[..., None]  # The rows of [R t], as columns x frames x 1.
        xy = x + 1j * y
        ray_xy, ray_z = (row[0] * first.real + row[1] * first.imag + row[2] for row in (xy, z))
        parallax, epipolar = seen * ray_z - ray_xy, xy[3] - seen * z[3]

        along, norm = ((vector * epipolar.conj()).real.sum(axis=1) for vector in (parallax, epipolar))
        inverse_depth = np.divide(along, norm, out=np.zeros_like(norm), where=along > 0)  # None is behind the camera.
        depth_kept = (ray_z + inverse_depth[:, None] * z[3]).clip(NEAREST)
        residual = abs(parallax - inverse_depth[:, None] * epipolar) * focal / depth_kept
        return Points(inverse_depth, residual.max(axis=1))

    def costs(self) -> np.ndarray:
        """How badly each of the FOCALS fits. The loss is Cauchy's, so that a moving subject has little say."""
        return np.log1p((self.triangulate(FOCALS).residual / self.error) ** 2) @ self.weights

    def fits(self, focal: float) -> bool:
        """Whether a still scene in front of the camera could have moved as the points did."""
        (residual,) = self.triangulate(np.array([focal])).residual
        return bool((residual < MISFIT * self.error) @ self.weights > LEAST_FITTING)

    def median_band(self, focal: float) -> np.ndarray:
        """Bounds on the picture's median inverse depth. Each part of it counts by its area, not by its points."""
        (inverse_depth,), (residual,) = self.triangulate(np.array([focal]))
        is_still = residual <= OWN_MOVEMENT * max(self.error, np.quantile(residual, SCENE_SHARE))
        inverse_depth = np.where(is_still, inverse_depth, np.quantile(inverse_depth[is_still], FOREGROUND))
        least, most = np.quantile(inverse_depth[self._nearest_points], MEDIAN_BAND)
        # If the sides show no parallax, what the middle shows may be a large subject's movement and a pose's drift.
        parallax = inverse_depth * self.travel * focal * max(self.width, self.height)
        return np.array([0 if (parallax < self.error) @ self.weights > 1 / 2 else least, most])

    @cached_property
    def _nearest_points(self) -> np.ndarray:
        spots = np.add.outer(SPOTS * self.width, 1j * SPOTS * self.height).reshape(-1, 1)
        return abs(spots - self.paths[0]).argmin(axis=1)


class Range(NamedTuple):
    """The best estimate of something, between the least and the most that the pixels allow."""

    least: float
    best: float
    most: float


def focal_range(own: np.ndarray, neighbours: np.ndarray, stated: float | None) -> Range:
    """A clip's focal length, from its own costs and its neighbours'. A truck, for one, fits any focal length."""
    costs = own + (neighbours - neighbours.min()).clip(max=OWN_LENS) + UNUSUAL_LENS * np.log(FOCALS / USUAL_FOCAL) ** 2
    if stated:
        costs[abs(np.log(FOCALS / stated)).argmin()] -= UNSTATED_LENS
    plausible = FOCALS[costs < costs.min() + PLAUSIBLE]
    return Range(plausible[0], FOCALS[costs.argmin()], plausible[-1])


def inverse_depth_range(stretches: Sequence[Stretch], focal: Range) -> Range:
    """The scene's median inverse depth over a clip. A stretch counts by how far the camera travels in it."""
    travels = [stretch.travel for stretch in stretches]
    if not any(travels):
        return Range(0, 0, 0)
    bands = {
        length: np.average([stretch.median_band(length) for stretch in stretches], axis=0, weights=travels)
        for length in set(focal)
    }
    return Range(min(map(min, bands.values())), bands[focal.best].mean(), max(map(max, bands.values())))
