"""Tracks to poses: the camera stood still, only turned, zoomed or travelled, whichever is the simplest that fits."""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.geometry.background import Scene, find_scene, quantile
from lmms_eval_tasks.geometry.bundle import TRAVEL, TURN, ZOOM, Fit, Guesses
from lmms_eval_tasks.geometry.depth import median_inverse_depth
from lmms_eval_tasks.geometry.observations import Observations
from lmms_eval_tasks.geometry.priors import total_cost
from lmms_eval_tasks.geometry.tracking import Tracks

SEARCH_POINTS, FINAL_POINTS = 60, 120
TURN_STEPS, ZOOM_STEPS, FINAL_STEPS = 4, 8, 3
PULLS = (500, 120, 30, 0, 0, 0)  # Of a guess's relief on the depths, in each step of the search.
MOST_TRACKS, LEAST_TOLERANCE = 0.7, 4  # A search starts by tolerating this share, or these standard deviations.
FLOOR_SLOPE = 3  # By how much a floor's inverse depth grows from the top of the picture to the bottom.
RELIEF = 0.7  # How far the guessed inverse depths lie from their mean of 1.
CONTENDERS = 10  # Guesses that cost this much more than the best are dropped after the search.
ALIKE = 0.05  # Guesses whose moves differ by less than this share have found the same minimum.
ZOOM_DRIFT = 0.04  # Radians of turn that a zoom by a factor of e seems to make, as its tracks slip.
TURN_FITS = 13  # A turn with a smaller misfit leaves nothing for travel to explain.


class CameraPath(NamedTuple):
    poses: np.ndarray  # Keyframes x 4 x 4, in the axes of the first and with the scene's median depth as the unit.
    zoom: float  # The last focal length over the first.


def camera_path(tracks: Tracks, may_zoom: bool) -> CameraPath:
    scene, poses = find_scene(tracks), np.tile(np.eye(4), (len(tracks.frames), 1, 1))
    if scene.is_still:
        return CameraPath(poses, 1)
    best = _best_guess(scene, may_zoom)
    travels, zooms = (bool(best.free[0] @ part) for part in (TRAVEL, ZOOM))
    growth = float(best.log_focals[0, -1] - best.log_focals[0, 0]) if zooms else 0
    turn, _ = best.steps()
    if travels or np.linalg.norm(turn) >= ZOOM_DRIFT * abs(growth):
        poses[:, :3, :3] = best.rotations[0]
    if travels:
        poses[:, :3, 3] = best.centres[0] * median_inverse_depth(scene, best)
    return CameraPath(poses, math.exp(growth))


def _best_guess(scene: Scene, may_zoom: bool) -> Guesses:
    seen = Observations(scene, FINAL_POINTS)

    def zooming(guess: Guesses) -> list[Fit]:
        return [_settled(Fit(seen, guess._replace(free=guess.free | ZOOM)), ZOOM_STEPS)] if may_zoom else []

    start = _turning(scene, seen)
    turn = _settled(Fit(seen, start), TURN_STEPS)
    fits = [turn, *zooming(start)]
    if min(fit.cost()[0] for fit in fits) > TURN_FITS:
        travel = _travelling(scene, start, turn)
        fits += [travel, *zooming(_cheapest(scene, [travel]))]
    return _cheapest(scene, fits)


def _turning(scene: Scene, seen: Observations) -> Guesses:
    """A first guess: the turns that best carry each keyframe's rays to the next one's."""
    paths = scene.tracks.paths
    rays = np.dstack([paths.real, paths.imag, np.full(paths.shape, seen.usual_focal)])
    rays = np.nan_to_num(rays / np.linalg.norm(rays, axis=2, keepdims=True))
    spread = (rays[:-1] * scene.weights[:, None]).swapaxes(1, 2) @ rays[1:] + 1e-9 * np.eye(3)
    left, _, right = np.linalg.svd(spread)  # The orthogonal Procrustes problem.
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    rotations = np.array([list(accumulate(left @ right, np.matmul, initial=np.eye(3)))])
    zeros = np.zeros((1, seen.keyframes, 3))
    return Guesses(rotations, zeros, zeros[..., 0], np.ones((1, len(seen.chosen))), TURN[None])


def _travelling(scene: Scene, start: Guesses, turn: Fit) -> Fit:
    """Travel has false minima, so set out from several guesses at the scene's relief and keep the best."""
    few = Observations(scene, SEARCH_POINTS)
    floor = np.maximum(1 + FLOOR_SLOPE * few.origins.imag / scene.tracks.height, 0)
    parallax = _parallax(Fit.of_cameras(few, turn.guesses))
    speed = abs(scene.tracks.flow[few.chosen]) / few.counts
    relief = np.array([floor, 1 + RELIEF * parallax, 1 - RELIEF * parallax, speed / (np.median(speed) + 1e-9)])
    guesses = start.only([0] * len(relief))._replace(inverse_depths=relief)
    guesses.free[:] = TURN | TRAVEL
    guesses.free[-1], guesses.rotations[-1] = TRAVEL, np.eye(3)  # The last runs on rails, where fast means near.

    fit = Fit(few, guesses)
    for tolerance, pull in zip(_tolerances(fit, len(PULLS)), PULLS, strict=True):
        fit = fit.improved(tolerance, relief, pull)
    fit = Fit.of_cameras(turn.seen, fit.guesses.only(_finalists(fit, total_cost(scene, fit)))).triangulated()
    for _ in range(FINAL_STEPS):
        fit = fit.improved()
    return fit


def _finalists(fit: Fit, costs: np.ndarray) -> list[int]:
    """The guesses that might yet turn out best, one for each minimum."""
    turn, travel = fit.guesses.steps()
    moves = np.hstack([turn, travel * np.median(fit.guesses.inverse_depths, axis=1, keepdims=True)])
    kept: list[int] = []
    for index in costs.argsort():
        is_new = all(abs(moves[index] - moves[other]).max() > ALIKE * abs(moves[other]).max() for other in kept)
        if not kept or (is_new and costs[index] <= costs.min() + CONTENDERS):
            kept.append(index)
    return kept


def _parallax(turn: Fit) -> np.ndarray:
    """What a turn leaves unexplained in each track, along the main direction of that, squeezed into -1 to 1."""
    seen = turn.seen
    left = seen.by_point(turn.misses[0]) / seen.by_point(seen.frame - seen.host)
    left /= abs(left) + np.median(abs(left)) + 1e-9
    return (left * np.exp(-0.5j * np.angle(seen.weights @ left**2))).real


def _settled(fit: Fit, steps: int) -> Fit:
    for tolerance in _tolerances(fit, steps):
        fit = fit.improved(tolerance)
    return fit


def _tolerances(fit: Fit, steps: int) -> np.ndarray:
    """Steps x guesses: from wide enough for most tracks, down to their own errors."""
    reach = np.sqrt([quantile(errors, fit.seen.weights, MOST_TRACKS) for errors in fit.errors])
    return np.maximum(reach, LEAST_TOLERANCE) ** np.linspace(1, 0, steps)[:, None]


def _cheapest(scene: Scene, fits: list[Fit]) -> Guesses:
    if len(fits) == 1 and len(fits[0].guesses.free) == 1:
        return fits[0].guesses
    costs, fit = min(((total_cost(scene, fit), fit) for fit in fits), key=lambda pair: pair[0].min())
    return fit.guesses.only([int(costs.argmin())])
