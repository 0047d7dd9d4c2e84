"""Make rough matches precise, and say how precise.

The patch around a point, as it was first seen, is aligned with a later frame under an affine warp (Shi and Tomasi,
1994), by the inverse compositional method (Baker and Matthews, 2004). Unlike a chain of matches, that does not drift.
"""

from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.geometry.pictures import Picture, dot, sample

PATCH = np.vstack([np.ones(81), np.mgrid[-8:9:2, -8:9:2].reshape(2, -1)[::-1]]).astype(np.float32)  # Rows 1, x and y.
STIFFNESS = np.array([0, 700, 700] * 2, np.float32)  # Keeps a plain patch from warping to suit its noise.
DAMPING = 1
ITERATIONS = 3
MOST_MISFIT = 0.65  # As a share of the patch's contrast. Beyond it, something has come in front.
FURTHEST_SHIFT = 6  # Pixels from the rough match.
LEAST_NOISE = 0.25  # Squared grey levels. Codecs freeze faint texture, which then seems to match perfectly.
NOISE_SLOPE = 0.1  # The share of the misfit that passes for texture in a patch's slopes.
OVERCONFIDENCE = 4  # Blurred pixels are not independent: on rendered clips, errors have this many times the variance.


class Noise(NamedTuple):
    """The error of each position. A point on an edge is sure across it and unsure along it, so it has a direction."""

    variance: np.ndarray  # The mean over all directions.
    skew: np.ndarray  # Complex: what the least sure direction adds, at twice that direction's angle.

    def at(self, *index: np.ndarray | int) -> "Noise":
        return Noise(self.variance[index], self.skew[index])

    def plus(self, deviation: np.ndarray | float) -> "Noise":
        return Noise(self.variance + deviation**2, self.skew)

    def times(self, factor: np.ndarray | float) -> "Noise":
        return Noise(self.variance * factor**2, self.skew * factor**2)

    def whiten(self, errors: np.ndarray | complex) -> np.ndarray:
        """Errors of x + iy in standard deviations, along and across the least sure direction."""
        turned, extra = errors * np.exp(-0.5j * np.angle(self.skew)), abs(self.skew)
        return turned.real / np.sqrt(self.variance + extra) + 1j * (turned.imag / np.sqrt(self.variance - extra))


class Patches(NamedTuple):
    """What is known of each point's patch from the frame in which it was chosen."""

    values: np.ndarray
    jacobian: np.ndarray
    inverse_hessian: np.ndarray


class Alignment(NamedTuple):
    points: np.ndarray
    warps: np.ndarray  # N x 2 x 2: how each patch has turned, grown and sheared since it was cut.
    noise: Noise
    fits: np.ndarray


def cut_patches(picture: Picture, points: np.ndarray) -> Patches:
    places = 2 * points[..., None] + PATCH[1:]
    values = _centred(sample(picture.smooth, places))
    jacobian = _jacobian(picture.smooth, places, values / np.sqrt(_energy(values))[:, None])
    return Patches(values, jacobian, np.linalg.inv(jacobian @ jacobian.swapaxes(1, 2) + np.diag(STIFFNESS + DAMPING)))


def align(patches: Patches, picture: Picture, points: np.ndarray, warps: np.ndarray) -> Alignment:
    """Refine the rough places and warps that the patches have in this picture."""
    energy, affine = _energy(patches.values), np.dstack([2 * points, warps])
    start, change = affine, np.zeros((len(points), 6), np.float32)
    for _ in range(ITERATIONS):
        seen = _centred(sample(picture.smooth, (affine.reshape(-1, 3) @ PATCH).reshape(len(points), 2, -1)))
        residuals = seen * np.sqrt(energy / _energy(seen))[:, None] - patches.values
        gradient = (patches.jacobian @ residuals[..., None])[..., 0]
        step = np.einsum("nij,nj->ni", patches.inverse_hessian, gradient + STIFFNESS * change)
        change -= step
        affine = start + warps @ change.reshape(-1, 2, 3)

    misfit = np.maximum(dot(residuals, residuals) - dot(gradient, step), 0)
    fits = (misfit < MOST_MISFIT**2 * energy) & (abs(change[:, ::3]).max(axis=1) < FURTHEST_SHIFT)
    noise = _noise(patches.inverse_hessian[:, ::3, ::3].astype(float), misfit)
    return Alignment(affine[..., 0] / 2, affine[..., 1:], noise, fits)


def _centred(rows: np.ndarray) -> np.ndarray:
    return rows - (np.einsum("ij->i", rows) / rows.shape[1])[:, None]


def _energy(rows: np.ndarray) -> np.ndarray:
    return dot(rows, rows) + 1e-6


def _jacobian(image: np.ndarray, places: np.ndarray, unit_patches: np.ndarray) -> np.ndarray:
    """How each patch changes with its six warp parameters, less what a change of brightness or contrast would do."""
    steps = np.eye(2, dtype=np.float32)[..., None]
    slopes = [(sample(image, places + step) - sample(image, places - step)) / 2 for step in steps]
    jacobian = (np.stack(slopes, axis=1)[:, :, None] * PATCH).reshape(len(places), 6, -1)
    lighting = np.stack([np.full_like(unit_patches, PATCH.shape[1] ** -0.5), unit_patches], axis=1)
    jacobian -= jacobian @ lighting.swapaxes(1, 2) @ lighting
    return jacobian


def _noise(unit_covariance: np.ndarray, misfit: np.ndarray) -> Noise:
    """The misfit gives the noise of a pixel, and the patch's slopes turn that into the noise of its position."""
    (xx, xy), (_, yy) = unit_covariance.transpose(1, 2, 0)
    skew = (xx - yy) / 2 + 1j * xy
    pixel_variance = misfit / PATCH.shape[1] + LEAST_NOISE
    information = 1 / ((xx + yy) / 2 + np.outer([1, -1], abs(skew)))
    information = np.maximum(information - DAMPING - NOISE_SLOPE * misfit, NOISE_SLOPE * information)
    worst, best = OVERCONFIDENCE * pixel_variance / information
    return Noise((worst + best) / 2, (worst - best) / 2 * np.exp(1j * np.angle(skew)))
