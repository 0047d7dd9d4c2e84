"""Fit all keyframes' cameras, the focal length and the points' depths together: robust bundle adjustment.

Camera j has a rotation R_j, a centre c_j and a focal length f_j, in the axes of the first. A point that its host h sees
at pixel (u, v), at inverse depth d, is the homogeneous point (X, d), so that it may lie at infinity (d = 0):

    X = R_h (u / f_h, v / f_h, 1) + d c_h

Camera j has it at P = R_j' (X - d c_j), and so at the pixel f_j (P_x, P_y) / P_z. The residual is that less the tracked
pixel, in standard deviations. Many guesses are fitted at once: arrays have an axis for them.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lmms_eval_tasks.geometry.observations import EVIDENCE, Observations

FOCAL_SPREAD = 0.4  # The standard deviation of the focal length's logarithm, before any evidence.
FOCAL_STEP = 0.3  # The most by which that logarithm changes in a step.
FREEDOM = 2  # Degrees of freedom of Student's t, which the errors are taken to follow.
WORST_ERROR = 30  # Squared standard deviations, past which an outlier costs no more.
NEAREST = 0.05  # The least depth of a point, as a share of its depth in its host.
LOCK = 1e14

# What each later camera may do, as a mask over its turn (3), travel (3) and zoom.
TURN, TRAVEL, ZOOM = np.repeat(np.eye(3, dtype=bool), (3, 3, 1), axis=1)


class Guesses(NamedTuple):
    rotations: np.ndarray  # Guesses x keyframes x 3 x 3, camera to world.
    centres: np.ndarray  # Guesses x keyframes x 3.
    log_focals: np.ndarray  # Guesses x keyframes, over the usual focal length.
    inverse_depths: np.ndarray  # Guesses x points.
    free: np.ndarray  # Guesses x 7.

    def only(self, chosen: np.ndarray | list[int]) -> "Guesses":
        return Guesses(*(field[chosen] for field in self))

    def steps(self) -> tuple[np.ndarray, np.ndarray]:
        """Each guess's turn and travel, added up in the camera's own axes."""
        before, after = self.rotations[:, :-1], self.rotations[:, 1:]
        turns = Rotation.from_matrix((before.swapaxes(2, 3) @ after).reshape(-1, 3, 3)).as_rotvec()
        travel = np.einsum("gkij,gki->gj", (before + after) / 2, np.diff(self.centres, axis=1))
        return turns.reshape(len(before), -1, 3).sum(axis=1), travel


class Fit:
    """How well each guess explains the observations. Vectors are held as 3 x guesses x observations."""

    def __init__(self, seen: Observations, guesses: Guesses) -> None:
        self.seen, self.guesses = seen, guesses
        axes, centres = guesses.rotations.transpose(3, 2, 0, 1), guesses.centres.transpose(2, 0, 1)
        focals = seen.usual_focal * np.exp(guesses.log_focals)
        right, down, forward = axes.take(seen.hosts, axis=-1)
        off_axis = (right * seen.origins.real + down * seen.origins.imag) / focals[:, seen.hosts]

        self._off_axis = off_axis.take(seen.point, axis=-1)
        self._axes, self._focal = axes.take(seen.frame, axis=-1), focals[:, seen.frame]
        self._inverse_depth = guesses.inverse_depths[:, seen.point]
        ray, host = (off_axis + forward).take(seen.point, axis=-1), centres.take(seen.host, axis=-1)
        self._world = ray + self._inverse_depth * host
        self._baseline = host - centres.take(seen.frame, axis=-1)

        x, y, z = (self._axes * (ray + self._inverse_depth * self._baseline)).sum(axis=1)
        self.depth_ratios = np.maximum(z, NEAREST)
        self._x, self._y = x / self.depth_ratios, y / self.depth_ratios
        self.misses = self._focal * (self._x + 1j * self._y) - seen.places
        self.residuals = seen.whiten(self.misses)
        self.errors = seen.by_point((self.residuals**2).sum(axis=1)) / seen.counts  # A track is kept or dropped whole.

    @classmethod
    def of_cameras(cls, seen: Observations, guesses: Guesses) -> "Fit":
        """The guesses' cameras with other points, which start at infinity."""
        return cls(seen, guesses._replace(inverse_depths=np.zeros((len(guesses.free), len(seen.chosen)))))

    def cost(self) -> np.ndarray:
        """The negative log-probability of each guess, under the errors and the prior on the focal length."""
        misfit = (FREEDOM + 1) / 2 * np.log1p(np.minimum(self.errors, WORST_ERROR) / FREEDOM) @ self.seen.weights
        return misfit + (self.guesses.log_focals[:, 0] / FOCAL_SPREAD) ** 2 / 2

    def improved(self, tolerance: np.ndarray | float = 1, relief: np.ndarray | float = 1, pull: float = 0) -> "Fit":
        """One step of reweighted Gauss-Newton.

        `tolerance` widens the errors: shrinking it to 1 finds the broad valley first (graduated non-convexity).
        `pull` draws the inverse depths towards `relief`, which a guess needs until it has some travel to show them.
        """
        seen, guesses = self.seen, self.guesses
        variance = np.reshape(tolerance, (-1, 1)) ** 2
        errors = self.errors / variance
        trust = (FREEDOM + 1) / (FREEDOM + errors) / (1 + errors / WORST_ERROR)
        weights = trust * seen.weights / seen.counts / variance
        moving = np.max(guesses.free, axis=0)
        cameras, depths = self._jacobians(np.sqrt(weights)[:, None, seen.point], moving)

        # Each depth touches only its own point, so the depths are eliminated first (the Schur complement). The residual
        # rides along as the cameras' last row, which puts the gradient in the last column of each product.
        shares = seen.weights / EVIDENCE
        coupling = seen.by_point(np.einsum("gpcm,gcm->gpm", cameras, depths))
        coupling[:, -1] += pull * shares * (guesses.inverse_depths - relief)
        in_front = (guesses.inverse_depths > 0) | (coupling[:, -1] < 0)  # No point may pass beyond infinity.
        gain = in_front / (seen.by_point((depths**2).sum(axis=1)) + (1 + pull) * shares)
        rows = cameras.reshape(*cameras.shape[:2], -1)
        system = rows @ rows.swapaxes(1, 2) - (coupling * gain[:, None]) @ coupling.swapaxes(1, 2)
        hessian, gradient = system[:, :-1, :-1], system[:, :-1, -1]

        diagonal = np.arange(hessian.shape[1] - 1)
        hessian[:, diagonal, diagonal] += np.tile(np.where(guesses.free[:, moving], 1, LOCK), seen.keyframes - 1)
        hessian[:, -1, -1] += 2 / FOCAL_SPREAD**2  # The prior, and as much again as damping.
        gradient[:, -1] += guesses.log_focals[:, 0] / FOCAL_SPREAD**2
        step = -np.linalg.solve(hessian, gradient[..., None])[..., 0]
        depth_step = -gain * (coupling[:, -1] + np.einsum("gp,gpn->gn", step, coupling[:, :-1]))
        return Fit(seen, _moved(guesses, moving, step, depth_step))

    def triangulated(self) -> "Fit":
        """The same cameras, with the depths that suit them. Times P_z, a residual is linear in the inverse depth."""
        seen = self.seen
        x, y, z = (self._axes * self._baseline).sum(axis=1)
        slope = seen.whiten(self._focal * (x + 1j * y) - seen.places * z)
        gradient = seen.by_point((slope * self.residuals).sum(axis=1) * self.depth_ratios)
        step = gradient / (seen.by_point((slope**2).sum(axis=1)) + 1e-9)
        return Fit(seen, self.guesses._replace(inverse_depths=np.maximum(self.guesses.inverse_depths - step, 0)))

    def leverage(self) -> np.ndarray:
        """How well each point shows its depth. It is nil at the epipole, the spot that the camera heads for."""
        x, y, z = (self._axes * self._baseline).sum(axis=1)
        return self.seen.by_point((x - self._x * z) ** 2 + (y - self._y * z) ** 2) / self.seen.counts

    def _jacobians(self, scale: np.ndarray, moving: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How the residuals change with the cameras' parameters and with the inverse depths.

        Let `a` be a residual's gradient in X. By the projection, a = f_j / P_z * R_j (g_x, g_y, -g . (P_x, P_y) / P_z),
        where g is its gradient in the pixel. Then:
        - Turning camera j about the origin by w, and moving it by t, is moving X by -(w x X + d t). The gradients are
          a x X and -d a. Doing the same to the host moves X the other way.
        - The logarithm of f_j scales the pixel, and that of f_h shrinks the part of the ray that is off the axis. To
          first order these are opposite, like the others. The focal length that all cameras share changes both.
        - The inverse depth moves X - d c_j along the baseline, c_h - c_j.
        """
        seen = self.seen
        per_x, per_y = scale * seen.per_x, scale * seen.per_y
        outward = per_x * self._x[:, None] + per_y * self._y[:, None]
        right, down, forward = self._axes[..., None, :]
        a = (right * per_x + down * per_y - forward * outward) * (self._focal / self.depth_ratios)[:, None]
        world = self._world[:, :, None]
        turn = a[[1, 2, 0]] * world[[2, 0, 1]] - a[[2, 0, 1]] * world[[1, 2, 0]]
        zoom = outward * self._focal[:, None]
        own = np.concatenate([turn, -a * self._inverse_depth[:, None], zoom[None]])[moving].swapaxes(0, 1)

        cameras = np.empty((len(own), len(seen.sides) * moving.sum() + 2, *seen.per_x.shape))
        by_camera = cameras[:, :-2].reshape(len(own), len(seen.sides), *own.shape[1:])
        np.multiply(own[:, None], seen.sides[:, None, None], out=by_camera)
        cameras[:, -2] = zoom - (a * self._off_axis[:, :, None]).sum(axis=0)
        cameras[:, -1] = scale * self.residuals
        return cameras, (a * self._baseline[:, :, None]).sum(axis=0)


def _moved(guesses: Guesses, moving: np.ndarray, step: np.ndarray, depth_step: np.ndarray) -> Guesses:
    count, keyframes = guesses.log_focals.shape
    change = np.zeros((count, keyframes, len(moving)))
    change[:, 1:, moving] = step[:, :-1].reshape(count, keyframes - 1, -1)
    turn, travel, zoom = change[..., :3], change[..., 3:6], change[..., 6].clip(-1, 1)

    # A longer lens needs less sideways turn and travel for the same shift of the picture. The step has that only to
    # first order, which would creep along the curved valley. So keep the shift that it predicts, and divide exactly.
    wanted = step[:, -1:, None]
    longer = wanted.clip(-FOCAL_STEP, FOCAL_STEP)
    turned = (guesses.rotations - guesses.rotations.swapaxes(2, 3))[..., (2, 0), (1, 2)] / 2
    for so_far, more in ((turned, turn[..., :2]), (guesses.centres[..., :2], travel[..., :2])):
        more[:] = (so_far * (1 + wanted) + more) * np.exp(-longer) - so_far

    turns = Rotation.from_rotvec(turn.reshape(-1, 3)).as_matrix().reshape(guesses.rotations.shape)
    return guesses._replace(
        rotations=turns @ guesses.rotations,
        centres=(turns @ guesses.centres[..., None])[..., 0] + travel,
        log_focals=guesses.log_focals + longer[..., 0] + zoom,
        inverse_depths=np.maximum(guesses.inverse_depths + depth_step, 0),
    )
