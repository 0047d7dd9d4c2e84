"""Tell the scene's tracks from the subject's, before any pose is fitted, by where they are and how they keep time."""

from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.geometry.alignment import Noise, Tracks

CENTRE_TRUST = 0.05  # Against 1 at the sides.
TYPICAL = 0.3  # The quantile that stands for the scene's tracks, as over half may be the subject's.
STAGES = (1, 1, 3, 5, 5, 9, 12, 12)  # How many terms each round of the search for a rigid scene may use.
LEAST_ERROR = 0.04  # Pixels.
LENS_ERROR = 0.005  # As a share of the movement: distortion and rolling shutters, which no fit here models.
HELD_FLOW, HELD_SHARE = 0.6, 0.15  # A subject is held if enough of the middle moves so much less than the scene.


class Scene(NamedTuple):
    tracks: Tracks
    weights: np.ndarray  # Each track's say in the camera's motion. They add up to 1.
    wobble: np.ndarray  # How far each track strays from a rigid scene, in units of what is typical.

    @property
    def drift(self) -> complex:
        return complex(self.weights @ self.tracks.flow)

    @property
    def held(self) -> float:
        """How clearly something stays in the middle of the picture while the scene slides past, from 0 to 1."""
        middle = 1 - outwardness(self.tracks)
        share = middle @ (abs(self.tracks.flow) < HELD_FLOW * abs(self.drift)) / max(middle.sum(), 10)
        return min(1.0, float(share) / HELD_SHARE)


def find_scene(tracks: Tracks) -> Scene:
    outward = outwardness(tracks)
    sharpness = 1 / (1 + tracks.noise.variance - abs(tracks.noise.skew))
    trusted = (CENTRE_TRUST + outward) * sharpness
    movement = quantile(abs(tracks.flow), trusted, 0.5)
    tracks = tracks._replace(noise=tracks.noise.plus(LEAST_ERROR).plus(LENS_ERROR * movement))

    wobble = _wobble(tracks, trusted, slack=0.05 * movement**2 / tracks.width)  # Its model is only of first order.
    typical = max(quantile(wobble, trusted, TYPICAL), 0.7)
    rigid = taper(wobble / typical, 2)
    no_subject = ((1 - outward) @ rigid / ((1 - outward).sum() + 1)) ** 4  # Then the middle may count as well.
    weights = (trusted + no_subject * sharpness) * rigid
    noise = Noise(*(part * max(typical, 1) ** 2 for part in tracks.noise))
    return Scene(tracks._replace(noise=noise), weights / weights.sum(), wobble / typical)


def outwardness(tracks: Tracks) -> np.ndarray:
    """0 for a track where a person would stand, rising to 1 at the sides. A head nears the top, a body the bottom."""
    x, y = 2 * tracks.paths[0].real / tracks.width, 2 * tracks.paths[0].imag / tracks.height
    return np.interp(np.max([abs(x), -0.7 * y, 0.4 * y], axis=0), (0.3, 0.75), (0, 1))


def taper(values: np.ndarray, limit: float) -> np.ndarray:
    """A soft `values < limit`."""
    return 1 / (1 + (values / limit) ** 4)


def quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    """A weighted quantile. NumPy has one only from 2.0."""
    order = values.argsort()
    total = weights[order].cumsum()
    return float(values[order[total.searchsorted(share * total[-1])]])


def _wobble(tracks: Tracks, trusted: np.ndarray, slack: float) -> np.ndarray:
    """How far each track strays from a rigid scene in the frames between its ends, in standard deviations.

    Whatever the camera does, a rigid point's place in one frame is nearly a linear function of its places in two
    others (Ullman and Basri, 1991). The terms of that function are let in by stages, from a steady camera to a shaky
    one, so that a subject who sways as one piece is dropped before there is the freedom to fit them.
    """
    if len(tracks.paths) < 3:
        return np.ones(len(trusted))
    place, flow, between = tracks.paths[0] / tracks.width, tracks.flow, tracks.paths[1:-1] - tracks.paths[0]
    one = np.ones_like(place)
    shake = [one, 1j * one, place, 1j * place, place.conj(), 1j * place.conj(), place * place.real, place * place.imag]
    swerve = [1j * flow, flow.conj(), 1j * flow.conj()]
    noise = tracks.noise.plus(slack)
    terms = noise.whiten(np.array([flow, *shake, *swerve])).view(float)
    targets = noise.whiten(between).view(float)

    def misfit(predicted: np.ndarray) -> np.ndarray:
        return np.sqrt((abs((targets - predicted).view(complex)) ** 2).mean(axis=0))

    progress = (between * flow.conj()).real / (abs(flow) ** 2 + 1e-9)
    moving = trusted * abs(flow) / (abs(flow) + 1)
    errors = misfit(np.outer([quantile(shares, moving, 0.5) for shares in progress], terms[0]))
    for count in STAGES:
        scale = 2 * max(quantile(errors, trusted, TYPICAL), 0.3)
        weighted = terms[:count] * (trusted / (1 + (errors / scale) ** 2) ** 2).repeat(2)
        normal = weighted @ terms[:count].T
        normal += np.diag(1e-4 * normal.diagonal() + 1e-6)
        errors = misfit(np.linalg.solve(normal, weighted @ targets.T).T @ terms[:count])
    return errors
