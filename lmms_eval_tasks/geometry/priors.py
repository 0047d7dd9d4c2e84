"""What decides between fits where the pixels hardly can. Costs are negative log-probabilities.

Through a long lens, a pan trades against a truck, and a scene against its own inside-out (the bas-relief and Necker
ambiguities; Szeliski and Kang, 1997).
"""

import numpy as np

from lmms_eval_tasks.geometry.background import Scene, quantile, taper
from lmms_eval_tasks.geometry.bundle import TRAVEL, TURN, WORST_ERROR, ZOOM, Fit, Guesses
from lmms_eval_tasks.geometry.observations import Observations

TRAVEL_COST = 19  # A depth for every track explains some noise as well.
TURN_COST = 2  # A camera on rails does not turn at all.
UNEVEN_COST = 6  # A zoom grows the whole picture alike, and a dolly grows what is near the faster.
USUAL_UNEVENNESS, UNEVENNESS_RANGE = 0.1, (0.03, 0.4)  # Zooms lie below the first, and most dollies above it.
TYPICAL = 2 / 3  # The quantile of the departures. The median would miss a scene of two depths.
SUBJECT_SAY = 0.5  # The subject may move of their own accord.
BOTH_COST = 8  # Few operators zoom while they travel.
HOPELESS_COST = 15  # The misfit levels off, so a simple guess that explains next to nothing would win on simplicity.
MOVE_COST = 2  # Operators make few moves at once.
SLIGHT_MOVE = 0.1  # The share of the largest move below which another costs next to nothing.
FLOOR_BONUS = 36  # What is lower in the picture tends to be nearer.
HOLD_BONUS = 2  # A subject who stays in the middle is probably being circled.


def total_cost(scene: Scene, fit: Fit) -> np.ndarray:
    """Each guess's misfit, and the cost of what it supposes. The guesses of one fit all travel, or none does."""
    turns, travels, zooms = (fit.guesses.free @ part for part in (TURN, TRAVEL, ZOOM))
    turn, travel = fit.guesses.steps()
    inliers = fit.seen.weights * taper(fit.errors, WORST_ERROR / 2) + 1e-9
    mean_inverse_depth = np.average(fit.guesses.inverse_depths, 1, inliers, keepdims=True)
    zoom = fit.guesses.log_focals[:, -1:] - fit.guesses.log_focals[:, :1]
    cost = fit.cost() + TURN_COST * turns + MOVE_COST * _moves(turn, travel * mean_inverse_depth, zoom)
    outliers = 1 - inliers.sum(axis=1) / fit.seen.weights.sum()
    cost += HOPELESS_COST * outliers**8
    if travels.any():
        floor = _floor(scene, fit, inliers, mean_inverse_depth)
        return cost + TRAVEL_COST + BOTH_COST * zooms - FLOOR_BONUS * floor - HOLD_BONUS * _circling(scene, travel)
    if zooms.any():
        unevenness = np.clip(_unevenness(scene, fit.guesses), *UNEVENNESS_RANGE)
        return cost + UNEVEN_COST * np.log(unevenness / USUAL_UNEVENNESS)
    return cost


def _moves(turn: np.ndarray, travel: np.ndarray, zoom: np.ndarray) -> np.ndarray:
    """A soft count of the moves. Travel against a turn is one move: an orbit."""
    sizes = np.hstack([turn, travel, zoom]) ** 2
    each = np.log1p(sizes / (SLIGHT_MOVE**2 * sizes.max(axis=1, keepdims=True) + 1e-16)) / 2
    pan_and_tilt, truck_and_crane = each[:, (1, 0)], each[:, 3:5]
    opposed = turn[:, (1, 0)] * travel[:, :2] * (-1, 1) > 0
    return each.sum(axis=1) - (opposed * np.minimum(pan_and_tilt, truck_and_crane)).sum(axis=1)


def _unevenness(scene: Scene, zoom: Guesses) -> float:
    """The share by which the typical point's growth departs from the zoom, or the subject's does.

    The misfit alone would favour a dolly, whose depths can explain the faint tracks that a codec drags behind. So here
    a track counts by how surely it shows growth. The misfit also leaves out the subject, who before a flat backdrop
    shows the only parallax.
    """
    seen = Observations(scene)
    misses = Fit.of_cameras(seen, zoom).residuals
    growth = seen.whiten(seen.places * (zoom.log_focals[:, seen.frame] - zoom.log_focals[:, seen.host]))
    signal = seen.by_point((growth**2).sum(axis=(0, 1))) + 1e-9
    departures = seen.by_point((growth * misses).sum(axis=(0, 1))) / signal
    in_middle = signal * (1 - scene.outwardness[seen.chosen])
    return max(quantile(abs(departures), signal, TYPICAL), SUBJECT_SAY * abs(quantile(departures, in_middle, 0.5)))


def _floor(scene: Scene, fit: Fit, inliers: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The covariance of being low in the picture with being near."""
    relief = fit.guesses.inverse_depths - mean
    spread = np.average(abs(relief), 1, inliers, keepdims=True) + 0.02 * mean + 1e-9
    lowness = fit.seen.origins.imag / scene.tracks.height
    lowness -= np.average(lowness, weights=fit.seen.weights)
    return np.average(np.tanh(relief / spread) * lowness, 1, fit.seen.weights)


def _circling(scene: Scene, travel: np.ndarray) -> np.ndarray:
    """From -1 to 1. Behind a subject who is being circled, the scene slides the way that the camera goes."""
    sideways = travel[:, :2] @ (1, 1j) / (np.linalg.norm(travel, axis=1) + 1e-12)
    return scene.held * (sideways * np.exp(-1j * np.angle(scene.drift))).real
