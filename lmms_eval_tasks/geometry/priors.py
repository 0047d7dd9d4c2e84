"""What decides between fits where the pixels hardly can. Costs are negative log-probabilities.

Through a long lens, a pan trades against a truck, and a scene against its own inside-out (the bas-relief and Necker
ambiguities; Szeliski and Kang, 1997).
"""

import numpy as np

from lmms_eval_tasks.geometry.background import Scene, taper
from lmms_eval_tasks.geometry.bundle import TRAVEL, TURN, WORST_ERROR, ZOOM, Fit

TRAVEL_COST = 19  # A depth for every track explains some noise as well.
TURN_COST = 2  # A camera on rails does not turn at all.
ZOOM_COST = 3  # Most shots keep their lens.
MOVE_COST = 2  # Operators make few moves at once.
SLIGHT_MOVE = 0.1  # The share of the largest move below which another costs next to nothing.
FLOOR_BONUS = 24  # What is lower in the picture tends to be nearer.
HOLD_BONUS = 2  # A subject who stays in the middle is probably being circled.


def total_cost(scene: Scene, fit: Fit) -> np.ndarray:
    """Each guess's misfit, and the cost of what it supposes."""
    turns, travels, zooms = (fit.guesses.free @ part for part in (TURN, TRAVEL, ZOOM))
    turn, travel = fit.guesses.steps()
    inliers = fit.seen.weights * taper(fit.errors, WORST_ERROR / 2) + 1e-9
    mean_inverse_depth = np.average(fit.guesses.inverse_depths, 1, inliers, keepdims=True)
    zoom = fit.guesses.log_focals[:, -1:] - fit.guesses.log_focals[:, :1]
    supposed = TURN_COST * turns + ZOOM_COST * zooms + MOVE_COST * _moves(turn, travel * mean_inverse_depth, zoom)
    floor = _floor(scene, fit, inliers, mean_inverse_depth)
    return fit.cost() + supposed + travels * (TRAVEL_COST - FLOOR_BONUS * floor - HOLD_BONUS * _circling(scene, travel))


def _moves(turn: np.ndarray, travel: np.ndarray, zoom: np.ndarray) -> np.ndarray:
    """A soft count of the moves. Travel against a turn is one move: an orbit."""
    sizes = np.hstack([turn, travel, zoom]) ** 2
    each = np.log1p(sizes / (SLIGHT_MOVE**2 * sizes.max(axis=1, keepdims=True) + 1e-16)) / 2
    pan_and_tilt, truck_and_crane = each[:, (1, 0)], each[:, 3:5]
    opposed = turn[:, (1, 0)] * travel[:, :2] * (-1, 1) > 0
    return each.sum(axis=1) - (opposed * np.minimum(pan_and_tilt, truck_and_crane)).sum(axis=1)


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
