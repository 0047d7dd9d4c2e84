"""The scene's median depth over the picture, which is the scale at which travel is named."""

import numpy as np

from lmms_eval_tasks.geometry.background import Scene, outwardness, quantile, taper
from lmms_eval_tasks.geometry.fitting import Fit

SPOTS = np.mgrid[-0.45:0.45:12j, -0.45:0.45:12j].reshape(2, -1, 1)
REACH = 0.05  # Of a track's say over the spots around it, as a share of the picture.
MEDIAN = 0.6  # Of the tracked nearnesses. Near points are the first to be lost, so half would lie too far away.
LEAST_ORBIT = 0.55  # The least travel that an orbit is credited with, as a share of its turn.


def median_nearness(scene: Scene, fit: Fit) -> float:
    """How far the fit's one camera travelled, over the median depth. Each part of the picture counts by its area."""
    nearness, around = fit.nearness[0], _neighbours(scene)
    rigid = taper(scene.wobble, 3) * taper(fit.errors[0] ** 0.5, 4.2)
    subject = (around @ rigid < 0.5) & (around @ outwardness(scene.tracks) < 0.99)
    sure = rigid * fit.depth_weights[0] / fit.weights
    areas = (~subject / (around @ sure + 0.05)) @ around * sure

    # A moving subject's depth cannot be measured. It stands before the scene, and at the pivot if the camera circles.
    sideways, view = fit.cameras.heading[0, :2], fit.cameras.rotation[0, :2, 2]
    pivot = -(view @ sideways) / (sideways @ sideways + 0.1)
    subject_nearness = max(pivot, quantile(nearness, fit.weights * sure, 0.9))
    median = quantile(np.append(nearness, subject_nearness), np.append(areas, subject.sum()), MEDIAN)

    # To circle a subject is an arc however far the backdrop, though at the backdrop's depth it would be a mere pan.
    return max(median, LEAST_ORBIT * pivot if scene.held == 1 else 0, 0)


def _neighbours(scene: Scene) -> np.ndarray:
    """Spots x tracks: each spot's nearest tracks, as weights that add up to 1."""
    place, width, height = scene.tracks.paths[0], scene.tracks.width, scene.tracks.height
    apart = ((SPOTS[0] * width - place.real) ** 2 + (SPOTS[1] * height - place.imag) ** 2) / (width * height)
    weights = np.exp(np.maximum((apart.min(axis=1, keepdims=True) - apart) / (2 * REACH**2), -30), dtype=np.float32)
    return weights / weights.sum(axis=1, keepdims=True)
