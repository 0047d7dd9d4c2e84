"""Tracks to a pose: the camera stood still, only turned, or travelled, whichever is the simplest that fits."""

import numpy as np

from lmms_eval_tasks.geometry.alignment import Tracks
from lmms_eval_tasks.geometry.background import Scene, find_scene, quantile
from lmms_eval_tasks.geometry.depth import median_nearness
from lmms_eval_tasks.geometry.fitting import IDENTITY, Cameras, Fit

STILL = 0.2  # Pixels that a track may creep, beyond its own error.
WIDE_TURN, SLIGHT_PARALLAX = 0.2, 0.05  # Radians, and a share of them that leaves no room for travel worth a name.

# Costs are negative log-probabilities, tuned on rendered and real clips.
EVIDENCE = 20  # Neighbouring tracks err alike, so all of them count as only this many.
TURN_FITS = 13  # A turn that costs less leaves nothing for travel to explain.
TRAVEL_COST = 19  # A depth for every track explains some noise as well.
TURN_COST = 2  # A camera on rails does not turn at all.
MOVE_COST = 2  # Operators make few moves at once.
FLOOR_BONUS = 24  # What is lower in the picture tends to be nearer.
HOLD_BONUS = 2  # A subject who stays in the middle is probably being circled.

AXES = np.vstack([IDENTITY, -IDENTITY])
HEADINGS = np.vstack([AXES, np.mgrid[-1:2:2, -1:2:2, -1:2:2].reshape(3, -1).T / 3**0.5])  # A cube's faces and corners.


def camera_pose(tracks: Tracks) -> np.ndarray:
    """The last camera in the axes of the first, as a 4 x 4 matrix, with the scene's median depth as the unit."""
    scene, pose = find_scene(tracks), np.eye(4)
    if scene.weights @ (abs(scene.tracks.noise.plus(STILL).whiten(tracks.flow)) < 2) > 0.5:
        return pose
    turn = _fit_turn(scene)
    travel = _fit_travel(scene, turn) if _leaves_parallax(turn) else None
    pose[:3, :3] = (travel or turn).cameras.rotation[0]
    if travel:
        pose[:3, 3] = travel.cameras.heading[0] * median_nearness(scene, travel)
    return pose


def _fit_turn(scene: Scene) -> Fit:
    reach = quantile(abs(scene.tracks.noise.whiten(scene.tracks.flow)), scene.weights, 0.5)
    start = Fit(Cameras.starting(IDENTITY, np.zeros((1, 3))), *_thinned(scene, 200))
    return start.improved(np.geomspace(max(reach, 4), 1, 5))


def _leaves_parallax(turn: Fit) -> bool:
    angle = np.linalg.norm(turn.turns)
    # A truck along a wall also looks like a wide turn, but only through a very long lens.
    wide = angle > WIDE_TURN and turn.cameras.zoom[0] < 0.5
    slight = SLIGHT_PARALLAX * (2 if turn.tracks.swift else 1)  # Blur and rolling shutters mimic parallax.
    if wide and quantile(abs(turn.parallax[0]), turn.weights, 0.8) < slight * angle:
        return False
    return bool(turn.cost()[0] > TURN_FITS)


def _fit_travel(scene: Scene, turn: Fit) -> Fit | None:
    """The best travelling camera, if it beats the turn."""
    rotation, reach = turn.cameras.rotation[0], max(quantile(turn.errors[0], turn.weights, 0.7) ** 0.5, 4)
    if scene.tracks.swift:
        fit = Fit(Cameras.starting(rotation, AXES), *_thinned(scene, 80)).improved(np.geomspace(reach, 1, 5))
    else:
        fit = Fit(_search(scene, rotation, reach), turn.tracks, turn.weights).improved([1] * 10)
    costs = _cost(scene, fit)
    if costs.min() + TRAVEL_COST > (turn.cost() + _move_cost(turn, turn.cameras.heading))[0]:
        return None
    return Fit(fit.cameras.only([costs.argmin()]), scene.tracks, scene.weights)


def _search(scene: Scene, rotation: np.ndarray, reach: float) -> Cameras:
    """Gentle motion has false minima, so set out in every direction, with and without turning, and keep the best."""
    starts = Cameras.starting(rotation, HEADINGS).plus(Cameras.starting(IDENTITY, AXES, locked=True))
    fit = Fit(starts, *_thinned(scene, 80)).improved(np.geomspace(reach, 1.5, 8))
    ranked = _cost(scene, fit).argsort()
    free, railed = ranked[~starts.locked[ranked]], ranked[starts.locked[ranked]]
    return fit.cameras.only([*free[:2], railed[0], railed[0]])._replace(locked=np.array([False, False, False, True]))


def _cost(scene: Scene, fit: Fit) -> np.ndarray:
    """The fit's cost, with the priors that decide where the pixels hardly can.

    Through a long lens, a pan trades against a truck, and a scene against its own inside-out (the bas-relief and
    Necker ambiguities; Szeliski and Kang, 1997).
    """
    mean = np.average(fit.nearness, 1, fit.depth_weights, keepdims=True)
    spread = np.average(abs(fit.nearness - mean), 1, fit.depth_weights, keepdims=True) + 0.02 * abs(mean) + 1e-9
    lowness = fit.tracks.paths[0].imag / fit.tracks.height
    lowness -= np.average(lowness, weights=fit.weights)
    floor = np.average(np.tanh((fit.nearness - mean) / spread) * lowness, 1, fit.weights)

    heading = fit.cameras.heading
    circling = scene.held * ((heading[:, :2] @ (1, 1j)) * np.exp(-1j * np.angle(scene.drift))).real
    return fit.cost() + _move_cost(fit, heading * mean) - FLOOR_BONUS * floor - HOLD_BONUS * circling


def _move_cost(fit: Fit, travel: np.ndarray) -> np.ndarray:
    """The prior against turning at all, and against many moves at once."""
    sizes = np.hstack([fit.turns, travel]) ** 2
    each = np.log1p(100 * sizes / (sizes.max(axis=1, keepdims=True) + 1e-14)) / 2
    opposed = fit.turns[:, (1, 0)] * travel[:, :2] * (-1, 1) > 0  # Travel against a turn is one move: an orbit.
    moves = each.sum(axis=1) - (opposed * np.minimum(each[:, (1, 0)], each[:, 3:5])).sum(axis=1)
    return TURN_COST * ~fit.cameras.locked + MOVE_COST * moves


def _thinned(scene: Scene, most: int) -> tuple[Tracks, np.ndarray]:
    """Fewer tracks, and weights with which they stand for all (systematic resampling)."""
    draws = np.bincount(scene.weights.cumsum().searchsorted((np.arange(most) + 0.5) / most))
    chosen = np.flatnonzero(draws)
    return scene.tracks.only(chosen), EVIDENCE * draws[chosen] / most
