"""The scene's median depth over the picture, which is the scale at which travel is named."""

import numpy as np

from lmms_eval_tasks.geometry.background import Scene, quantile, taper
from lmms_eval_tasks.geometry.bundle import Fit, Guesses
from lmms_eval_tasks.geometry.observations import Observations
from lmms_eval_tasks.geometry.tracking import FEWEST_KEYFRAMES

SPOTS = np.mgrid[-0.45:0.45:10j, -0.45:0.45:10j].reshape(2, -1, 1)  # Where depth is sampled, as shares of the picture.
REACH = 0.05  # Of a track's say over the spots around it, as a share of the picture.
MEDIAN = 0.55  # Of the tracked inverse depths. Near points are the first to be lost, so half would lie too far away.
NEAREST = 0.9  # The quantile of the scene's inverse depths at which a subject is taken to stand.
MOST_STRAYING, MOST_ERROR = 3, 4  # Standard deviations, past which a track is not of the rigid scene.
LEAST_LEVERAGE = 0.1  # A point with this share of the usual leverage on its depth counts half.
LEAST_COVER = 0.05  # Keeps a doubtful track from speaking for all the spots around it.
FORWARD = 0.1  # A path with less than this share of its squared length sideways has no pivot to speak of.
LEAST_ORBIT = 0.55  # The least travel that an orbit is credited with, as a share of its turn.


def median_inverse_depth(scene: Scene, cameras: Guesses) -> float:
    """In the units of these cameras' centres. Each part of the picture counts by its area."""
    seen = Observations(scene)
    fit = Fit.of_cameras(seen, cameras).triangulated()
    pivot = _pivot(cameras)
    keyframes = [0] if seen.keyframes <= FEWEST_KEYFRAMES else [0, seen.keyframes // 2, seen.keyframes - 1]
    median = np.median([_in_keyframe(scene, fit, keyframe, pivot) for keyframe in keyframes])
    # To circle a subject is an arc however far the backdrop, though at the backdrop's depth it would be a mere pan.
    return max(float(median), LEAST_ORBIT * pivot if scene.held == 1 else 0)


def _pivot(cameras: Guesses) -> float:
    """The inverse depth of the point ahead that the camera circles. It is negative if there is none."""
    (turn,), (travel,) = cameras.steps()
    sweep, sideways = np.array([-turn[1], turn[0]]), travel[:2]
    return float(sweep @ sideways / (sideways @ sideways + FORWARD * travel @ travel + 1e-12))


def _in_keyframe(scene: Scene, fit: Fit, keyframe: int, pivot: float) -> float:
    seen = fit.seen
    inverse_depths = fit.guesses.inverse_depths[0].copy()
    sighted = seen.frame == keyframe
    inverse_depths[seen.point[sighted]] /= fit.depth_ratios[0, sighted]
    rigid = taper(scene.straying[seen.chosen], MOST_STRAYING) * taper(np.sqrt(fit.errors[0]), MOST_ERROR)
    leverage = fit.leverage()[0] + 1e-12
    sure = rigid * leverage / (leverage + LEAST_LEVERAGE * np.median(leverage))

    places = scene.tracks.paths[keyframe, seen.chosen]
    visible = np.isfinite(places)
    if not visible.any():
        return 0
    inverse_depths, rigid, sure, chosen = (values[visible] for values in (inverse_depths, rigid, sure, seen.chosen))
    around = _neighbours(places[visible], scene.tracks.width, scene.tracks.height)
    subject = (around @ rigid < 0.5) & (around @ (scene.outwardness[chosen] < 1) > 0.5)
    areas = (~subject / (around @ sure + LEAST_COVER)) @ around * sure

    # A moving subject's depth cannot be measured. It stands before the scene, and at the pivot if the camera circles.
    subject_inverse_depth = max(pivot, quantile(inverse_depths, scene.weights[chosen] * sure, NEAREST))
    return quantile(np.append(inverse_depths, subject_inverse_depth), np.append(areas, subject.sum()), MEDIAN)


def _neighbours(places: np.ndarray, width: int, height: int) -> np.ndarray:
    """Spots x tracks: each spot's nearest tracks, as weights that add up to 1."""
    apart = ((SPOTS[0] * width - places.real) ** 2 + (SPOTS[1] * height - places.imag) ** 2) / (width * height)
    exponents = (apart.min(axis=1, keepdims=True) - apart) / (2 * REACH**2)
    weights = np.exp(exponents.clip(min=-30), dtype=np.float32)  # Smaller ones would be subnormal, which is slow.
    return weights / weights.sum(axis=1, keepdims=True)
