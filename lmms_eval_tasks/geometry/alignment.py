"""Make rough tracks precise, and say how precise.

Each point's patch in the first frame is aligned with later frames under an affine warp (Shi and Tomasi, 1994), by
the inverse compositional method (Baker and Matthews, 2004). Unlike a chain of matches, that does not drift.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from lmms_eval_tasks.geometry.matching import centred, dot, sample

PATCH = np.vstack([np.ones(81), np.mgrid[-8:9:2, -8:9:2].reshape(2, -1)[::-1]]).astype(np.float32)  # Rows 1, x and y.
STIFFNESS = np.array([0, 700, 700] * 2, np.float32)  # Keeps a plain patch from warping to suit its noise.
BLUR = np.array([1, 4, 6, 4, 1], np.float32) / 16
ITERATIONS = 3
MOST_MISFIT = 0.65  # As a share of the patch's contrast. Beyond it, something has come in front.
LEAST_NOISE = 0.25  # Squared grey levels. Codecs freeze faint texture, which then seems to match perfectly.
OVERCONFIDENCE = 4  # Blurred pixels are not independent: on rendered clips, errors have this many times the variance.


class Noise(NamedTuple):
    """The error of each track. A point on an edge is sure across it and unsure along it, so it has a direction."""

    variance: np.ndarray  # The mean over all directions.
    skew: np.ndarray  # Complex: what the least sure direction adds, at twice that direction's angle.

    def plus(self, deviation: float) -> "Noise":
        return Noise(self.variance + deviation**2, self.skew)

    def whiten(self, errors: np.ndarray) -> np.ndarray:
        """The errors in standard deviations."""
        turned, extra = errors * np.exp(-0.5j * np.angle(self.skew)), abs(self.skew)
        return turned.real / np.sqrt(self.variance + extra) + 1j * (turned.imag / np.sqrt(self.variance - extra))


class Tracks(NamedTuple):
    paths: np.ndarray  # Frames x points: x + iy in pixels from the picture's centre, y downwards.
    noise: Noise
    width: int
    height: int
    swift: bool = False  # So fast that precision is neither to be had nor needed.

    @property
    def flow(self) -> np.ndarray:
        return self.paths[-1] - self.paths[0]

    def only(self, chosen: np.ndarray) -> "Tracks":
        noise = Noise(self.noise.variance[chosen], self.noise.skew[chosen])
        return self._replace(paths=self.paths.take(chosen, axis=1), noise=noise)


def align(greys: Sequence[np.ndarray], rough: np.ndarray, warps: np.ndarray) -> Tracks:
    """Refine frames x points x 2 positions. `warps` says how each frame is turned and scaled from the first."""
    first, *later = (cv2.sepFilter2D(grey, cv2.CV_32F, BLUR, BLUR) for grey in greys)
    places = rough[0][..., None] + PATCH[1:]
    patches = centred(sample(first, places))
    energy = dot(patches, patches) + 1e-6
    jacobian = _jacobian(first, places, patches / np.sqrt(energy)[:, None])
    inverse = np.linalg.inv(jacobian @ jacobian.swapaxes(1, 2) + np.diag(STIFFNESS + 1))

    paths = rough.astype(float)
    for picture, points, warp, path in zip(later, rough[1:], warps[1:], paths[1:], strict=True):
        start = np.dstack([points, np.broadcast_to(warp, (len(points), 2, 2))])
        change = np.zeros((len(points), 6), np.float32)
        for _ in range(ITERATIONS):
            affine = (start + warp @ change.reshape(-1, 2, 3)).reshape(-1, 3)
            seen = centred(sample(picture, (affine @ PATCH).reshape(places.shape)))
            errors = seen * np.sqrt(energy / (dot(seen, seen) + 1e-6))[:, None] - patches
            slope = (jacobian @ errors[..., None])[..., 0]
            step = np.einsum("nij,nj->ni", inverse, slope + STIFFNESS * change)
            change -= step
        path += change[:, ::3] @ warp.T

    misfit = np.maximum(dot(errors, errors) - dot(slope, step), 0)
    tracks = _tracks(paths, _noise(inverse[:, ::3, ::3].astype(float), misfit), first)
    return tracks.only(np.flatnonzero((misfit < MOST_MISFIT**2 * energy) & (abs(change[:, ::3]).max(axis=1) < 6)))


def unaligned(grey: np.ndarray, rough: np.ndarray) -> Tracks:
    """Swift tracks as they are, to within about a pixel."""
    count = rough.shape[1]
    return _tracks(rough, Noise(np.ones(count), np.zeros(count, complex)), grey)._replace(swift=True)


def _tracks(paths: np.ndarray, noise: Noise, picture: np.ndarray) -> Tracks:
    height, width = picture.shape
    return Tracks((paths - ((width - 1) / 2, (height - 1) / 2)) @ (1, 1j), noise, width, height)


def _jacobian(picture: np.ndarray, places: np.ndarray, unit_patches: np.ndarray) -> np.ndarray:
    """How each patch changes with its six warp parameters, less what a change of brightness or contrast would do."""
    steps = np.eye(2, dtype=np.float32)[..., None]
    slopes = [(sample(picture, places + step) - sample(picture, places - step)) / 2 for step in steps]
    jacobian = (np.stack(slopes, axis=1)[:, :, None] * PATCH).reshape(len(places), 6, -1)
    lighting = np.stack([np.full_like(unit_patches, PATCH.shape[1] ** -0.5), unit_patches], axis=1)
    jacobian -= jacobian @ lighting.swapaxes(1, 2) @ lighting
    return jacobian


def _noise(unit_covariance: np.ndarray, misfit: np.ndarray) -> Noise:
    (xx, xy), (_, yy) = unit_covariance.transpose(1, 2, 0)
    skew = (xx - yy) / 2 + 1j * xy
    pixel_variance = misfit / PATCH.shape[1] + LEAST_NOISE
    information = 1 / ((xx + yy) / 2 + np.outer([1, -1], abs(skew)))
    information = np.maximum(information - 0.1 * misfit, 0.1 * information)  # Part of a patch's slope is only noise.
    worst, best = OVERCONFIDENCE * pixel_variance / information
    return Noise((worst + best) / 2, (worst - best) / 2 * np.exp(1j * np.angle(skew)))
