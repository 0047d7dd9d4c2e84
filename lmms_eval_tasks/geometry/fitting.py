"""Fit many candidate cameras to the ends of the tracks at once, by robust Gauss-Newton.

With the rotation taken out, a rigid point moves straight away from the place that the camera heads for, and the
further the nearer it is (Longuet-Higgins and Prazdny, 1980). So its error is what it moves across that line, or back
along it, which would put it behind the camera. A camera with no heading only turns, and all movement is error.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.geometry.alignment import Tracks

USUAL_FOCAL = 0.92  # Over the diagonal: 42 degrees across a square picture, between the benchmark's 27 and 67.
FOCAL_SPREAD = 0.4  # The standard deviation of its logarithm.
WORST_ERROR = 30  # Squared standard deviations, past which an outlier costs no more.
IDENTITY = np.eye(3)
DAMPING = np.diag([1, 1, 1, 4 + FOCAL_SPREAD**-2, 10, 10, 10])


class Cameras(NamedTuple):
    """Candidates for the last camera, in the axes of the first."""

    rotation: np.ndarray
    heading: np.ndarray  # Unit vectors, or zero.
    zoom: np.ndarray  # The logarithm of the focal length over the usual one.
    locked: np.ndarray  # Whether the rotation is to stay as it is.

    @classmethod
    def starting(cls, rotation: np.ndarray, headings: np.ndarray, locked: bool = False) -> "Cameras":
        count = len(headings)
        return cls(np.tile(rotation, (count, 1, 1)), headings, np.zeros(count), np.full(count, locked))

    def plus(self, others: "Cameras") -> "Cameras":
        return Cameras(*map(np.concatenate, zip(self, others, strict=True)))

    def only(self, chosen: np.ndarray | list[np.intp]) -> "Cameras":
        return Cameras(*(field[chosen] for field in self))


class Fit:
    """How well each camera explains each track. Arrays are cameras x tracks, and lengths are in focal lengths."""

    def __init__(self, cameras: Cameras, tracks: Tracks, weights: np.ndarray) -> None:
        self.cameras, self.tracks, self.weights = cameras, tracks, weights
        rotation, heading, zoom, _ = cameras
        focal = USUAL_FOCAL * math.hypot(tracks.width, tracks.height) * np.exp(zoom)[:, None]
        last = tracks.paths[-1]
        x, y, z = (rotation[..., :2] @ [last.real, last.imag] / focal[..., None] + rotation[..., 2:]).swapaxes(0, 1)
        self._forward = np.maximum(z, 1e-3)
        self._unturned = (x + 1j * y) / self._forward

        away = self._unturned * heading[:, 2:] - (heading[:, :1] + 1j * heading[:, 1:2])
        self._leverage = abs(away)
        self._to_line = (away.conj() + 1e-9) / (self._leverage + 1e-9)
        self.parallax = (self._unturned - tracks.paths[0] / focal) * self._to_line
        self.nearness = self.parallax.real / (self._leverage + 1e-6)  # The distance travelled over the point's depth.
        self._in_front = (self.nearness > 0) & (self._leverage > 0)

        skew = (tracks.noise.skew * self._to_line**2).real
        self._along = focal**2 * ~self._in_front / (tracks.noise.variance + skew)
        self._across = focal**2 / (tracks.noise.variance - skew)
        self.errors = self._along * self.parallax.real**2 + self._across * self.parallax.imag**2

    @property
    def depth_weights(self) -> np.ndarray:
        """The weights, lowered near the place that the camera heads for, where depth hardly shows."""
        return self.weights * (self._leverage**2 + 1e-9) / (self._leverage**2 + 0.01)

    @property
    def turns(self) -> np.ndarray:
        """Each rotation's axis times the sine of its angle."""
        rotation = self.cameras.rotation
        return (rotation - rotation.swapaxes(1, 2))[:, (2, 0, 1), (1, 2, 0)] / 2

    def cost(self) -> np.ndarray:
        """The negative log-probability of each camera, under Student's t errors and the prior on the focal length."""
        misfit = 1.5 * np.log1p(np.minimum(self.errors, WORST_ERROR) / 2) @ self.weights
        return misfit + (self.cameras.zoom / FOCAL_SPREAD) ** 2 / 2

    def improved(self, tolerances: Iterable[float]) -> "Fit":
        """One step for each tolerance. Shrinking it to 1 finds the broad valley first (graduated non-convexity)."""
        fit = self
        for tolerance in tolerances:
            fit = Fit(fit._step(tolerance), self.tracks, self.weights)
        return fit

    def _step(self, tolerance: float) -> Cameras:
        rotation, heading, zoom, locked = self.cameras
        jacobian = self._jacobian()
        errors = self.errors / tolerance**2
        robust = 1.5 * self.weights / tolerance**2 / ((1 + errors / 2) * (1 + errors / WORST_ERROR))
        weighted = jacobian * (robust * (self._along + 1j * self._across)).view(float)[:, None]
        hessian = weighted @ jacobian.swapaxes(1, 2) + DAMPING
        hessian[:, 4:, 4:] += 1e6 * heading[:, :, None] * heading[:, None]  # A heading's length has no meaning.
        hessian[locked, :3, :3] += 1e14 * IDENTITY
        gradient = weighted @ self.parallax.view(float)[..., None]
        gradient[:, 3, 0] += zoom / FOCAL_SPREAD**2
        step = -np.linalg.solve(hessian, gradient)[..., 0]
        heading = heading + step[:, 4:]
        heading /= np.sqrt((heading**2).sum(axis=1, keepdims=True)) + 1e-12
        # A longer lens needs less pan and tilt for the same shift. The step has that to first order: make it exact.
        longer, sideways = step[:, 3].clip(-0.3, 0.3), self.turns[:, :2]
        step[:, :2] = (sideways * (1 + step[:, 3:4]) + step[:, :2]) * np.exp(-longer[:, None]) - sideways
        return Cameras(_cayley(step[:, :3]) @ rotation, heading, zoom + longer, locked)

    def _jacobian(self) -> np.ndarray:
        """How the parallax changes with rotation (3), zoom and heading (3), with its two parts side by side."""
        point, near, axis = self._unturned, self.nearness * self._in_front, self.cameras.rotation[..., 2:]
        zoom = (axis[:, 0] + 1j * axis[:, 1] - point * axis[:, 2]) / self._forward
        zoom += point * (1 + near * self.cameras.heading[:, 2:])
        columns = [-1j - point * point.imag, 1 + point * point.real, 1j * point, zoom, near, 1j * near, -near * point]
        return np.array([column * self._to_line for column in columns]).view(float).swapaxes(0, 1)


def _cayley(turns: np.ndarray) -> np.ndarray:
    """Rotation matrices for small rotation vectors."""
    half = np.zeros((len(turns), 3, 3))
    half[:, (2, 0, 1), (1, 2, 0)] = turns / 2
    half = half - half.swapaxes(1, 2)
    return IDENTITY + 2 * (half + half @ half) / (1 + (turns**2).sum(axis=1) / 4)[:, None, None]
