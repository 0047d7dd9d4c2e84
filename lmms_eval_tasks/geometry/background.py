"""Tell the scene's tracks from the subject's, before any pose is fitted, by where they are and how they keep time."""

from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.geometry.alignment import Noise
from lmms_eval_tasks.geometry.matching import FEWEST
from lmms_eval_tasks.geometry.tracking import FEWEST_KEYFRAMES, Tracks

CENTRE_TRUST = 0.05  # Against 1 at the sides.
LEAST_ERROR = 0.04  # Pixels.
LENS_ERROR = 0.005  # As a share of the movement: distortion and rolling shutters, which no fit here models.
STILL = 0.2  # Pixels that a track may creep, beyond its own error.

TYPICAL = 0.3  # The quantile that stands for the scene's tracks, as over half may be the subject's.
LEAST_TYPICAL = 0.7  # Standard deviations.
STRAY = 2  # A track that strays this many times as far as is typical is the subject's.
STAGES = (1, 1, 4, 6, 6, 10, 13, 13)  # How many terms each round of the search for a rigid scene may use.
LINEAR_ERROR = 0.01  # The error of that search's model, as a share of a track's movement.
CORE = 0.2  # The share of the width around the centre within which growth cannot be told from a shift.
FEWEST_LASTING = 0.4  # The share of the first frame's points that the search needs in every keyframe.

HELD_FLOW, HELD_SHARE = 0.6, 0.15  # A subject is held if enough of the middle moves so much less than the scene.


class Scene(NamedTuple):
    tracks: Tracks
    weights: np.ndarray  # Each track's say in the camera's motion. They add up to 1.
    straying: np.ndarray  # How far each track strays from a rigid scene, in units of what is typical.
    outwardness: np.ndarray
    drift: complex  # How far the scene slides across the picture.
    held: float  # How clearly something stays in the middle meanwhile, from 0 to 1.

    @property
    def is_still(self) -> bool:
        noise = self.tracks.noise.at(self.tracks.last, np.arange(len(self.weights))).plus(STILL)
        return bool(self.weights @ (abs(noise.whiten(self.tracks.flow)) < 2) > 0.5)


def find_scene(tracks: Tracks) -> Scene:
    first, last, flow, times = tracks.first, tracks.last, tracks.flow, np.array(tracks.frames)
    lifetime = (times[last] - times[first]) / (times[-1] - times[0])
    end_noise = tracks.noise.at(last, np.arange(len(last)))
    quality = lifetime / (1 + end_noise.variance - abs(end_noise.skew))
    outward = _outwardness(tracks)
    trusted = (CENTRE_TRUST + outward) * quality

    travelled = np.append(0, _steps(abs(np.diff(tracks.paths, axis=0)), trusted).cumsum())
    moved = travelled[:, None] - travelled[first]
    noise = tracks.noise.plus(LEAST_ERROR).plus(LENS_ERROR * moved)
    straying, typical = _straying(tracks._replace(noise=noise), trusted)
    rigid = taper(straying, STRAY)
    no_subject = ((1 - outward) @ rigid / ((1 - outward).sum() + 1)) ** 4  # Then the middle may count as well.
    weights = (trusted + no_subject * quality) * rigid

    slid = np.append(0, _steps(np.diff(tracks.paths, axis=0), weights).cumsum())
    middle = (1 - outward) * lifetime
    stays = middle @ (abs(flow) < HELD_FLOW * abs(slid[last] - slid[first])) / max(middle.sum(), FEWEST)
    tracks = tracks._replace(noise=noise.times(max(typical, 1)))
    return Scene(tracks, weights / weights.sum(), straying, outward, slid[-1], min(1.0, stays / HELD_SHARE))


def taper(values: np.ndarray, limit: float) -> np.ndarray:
    """A soft `values < limit`."""
    return 1 / (1 + (values / limit) ** 4)


def quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    """A weighted quantile. NumPy has one only from 2.0."""
    order = values.argsort()
    total = weights[order].cumsum()
    return float(values[order[total.searchsorted(share * total[-1])]])


def _steps(moves: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean move from each keyframe to the next, over the points that are seen in both."""
    return np.nan_to_num(moves) @ weights / (np.isfinite(moves) @ weights + 1e-12)


def _outwardness(tracks: Tracks) -> np.ndarray:
    """0 for a track where a person would stand, rising to 1 at the sides. A head nears the top, a body the bottom."""
    place = np.nanmean(tracks.paths, axis=0)
    x, y = 2 * place.real / tracks.width, 2 * place.imag / tracks.height
    return np.interp(np.max([abs(x), -0.7 * y, 0.4 * y], axis=0), (0.3, 0.75), (0, 1))


def _straying(tracks: Tracks, trusted: np.ndarray) -> tuple[np.ndarray, float]:
    """Each track's straying in units of what is typical, and that unit in standard deviations.

    Only gentle motion is judged so. In faster motion the camera outweighs the subject, and the fit tells them apart.
    """
    seen = np.isfinite(tracks.paths)
    lasting = np.flatnonzero(seen.all(axis=0))
    if not 3 <= len(seen) <= FEWEST_KEYFRAMES + 1 or len(lasting) <= FEWEST_LASTING * seen[0].sum():
        return np.ones(len(trusted)), 1
    paths = tracks.paths.take(lasting, axis=1)
    errors = _rigid_errors(paths, tracks.noise.at(-1, lasting), trusted[lasting], tracks.width)
    typical = max(quantile(errors, trusted[lasting], TYPICAL), LEAST_TYPICAL)
    origins = tracks.paths[tracks.first, np.arange(len(trusted))]
    nearest = abs(origins[:, None].astype(np.complex64) - paths[0].astype(np.complex64)).argmin(axis=1)
    return errors[nearest] / typical, typical  # A shorter track is judged by its neighbour.


def _rigid_errors(paths: np.ndarray, noise: Noise, trusted: np.ndarray, width: int) -> np.ndarray:
    """How far each path strays from a rigid scene in the frames between its ends, in standard deviations.

    Whatever the camera does, a rigid point's place in one frame is nearly a linear function of its places in two
    others (Ullman and Basri, 1991). The terms of that function are let in by stages, from a steady camera to a shaky
    one, so that a subject who sways as one piece is dropped before there is the freedom to fit them.
    """
    place, flow, between = paths[0] / width, paths[-1] - paths[0], paths[1:-1] - paths[0]
    one = np.ones_like(place)
    shake = [one, 1j * one, place, 1j * place, place.conj(), 1j * place.conj(), place * place.real, place * place.imag]
    swerve = [1j * flow, flow.conj(), 1j * flow.conj()]
    noise = noise.plus(LINEAR_ERROR * abs(flow))
    growth = (flow * place.conj()).real / width / (abs(place) ** 2 + CORE**2)  # Near things loom ever faster.
    terms = noise.whiten(np.array([flow, flow * growth, *shake, *swerve])).view(float)
    targets = noise.whiten(between).view(float)

    def misfit(predicted: np.ndarray) -> np.ndarray:
        return np.sqrt((abs((targets - predicted).view(complex)) ** 2).mean(axis=0))

    progress = (between * flow.conj()).real / (abs(flow) ** 2 + 1e-9)
    moving = trusted * abs(flow) / (abs(flow) + 1)
    errors = misfit(np.outer([quantile(shares, moving, 0.5) for shares in progress], terms[0]))
    for count in STAGES:
        scale = STRAY * max(quantile(errors, trusted, TYPICAL), 0.3)
        weighted = terms[:count] * (trusted / (1 + (errors / scale) ** 2) ** 2).repeat(2)
        normal = weighted @ terms[:count].T
        normal += np.diag(1e-4 * normal.diagonal() + 1e-6)
        errors = misfit(np.linalg.solve(normal, weighted @ targets.T).T @ terms[:count])
    return errors
