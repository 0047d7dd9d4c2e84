"""Tracks as a flat list of observations, which is the form that the fit works on."""

import math

import numpy as np

from lmms_eval_tasks.geometry.background import Scene

USUAL_FOCAL = 0.8  # Over the picture's diagonal: about a 35 mm lens.
EVIDENCE = 20  # Neighbouring tracks err alike, so all of them together count as only this many.


class Observations:
    """Each point has a host, the keyframe in which it was chosen. An observation is a sighting in a later one."""

    def __init__(self, scene: Scene, most: int | None = None) -> None:
        """With `most`, no more points than that stand for all, drawn by weight (systematic resampling)."""
        tracks = scene.tracks
        shares = scene.weights
        if most:
            shares = np.bincount(shares.cumsum().searchsorted((np.arange(most) + 0.5) / most)) / most
        self.chosen = np.flatnonzero(shares)
        self.weights = EVIDENCE * shares[self.chosen]
        self.keyframes = len(tracks.paths)
        self.usual_focal = USUAL_FOCAL * math.hypot(tracks.width, tracks.height)

        # One value a point.
        self.hosts = tracks.first[self.chosen]
        self.origins = tracks.paths[self.hosts, self.chosen]

        # One value an observation, in the order of the points.
        self.point, self.frame = np.nonzero(np.isfinite(tracks.noise.variance[:, self.chosen]).T)
        self.host = self.hosts[self.point]
        self.places = tracks.paths[self.frame, self.chosen[self.point]]
        self.counts = np.bincount(self.point)
        self._starts = self.counts.cumsum() - self.counts

        # What a residual of one pixel to the right, or downwards, comes to in standard deviations: 2 x observations.
        noise = tracks.noise.at(self.frame, self.chosen[self.point])
        self.per_x, self.per_y = (np.array([unit.real, unit.imag]) for unit in map(noise.whiten, (1, 1j)))

        # Later keyframes x observations: 1 for the camera that sees the point, and -1 for its host.
        later = np.arange(1, self.keyframes)[:, None]
        self.sides = (self.frame == later).astype(np.float32) - (self.host == later)

    def whiten(self, offsets: np.ndarray) -> np.ndarray:
        """Guesses x observations of x + iy in pixels, to guesses x 2 x observations in standard deviations."""
        return offsets.real[:, None] * self.per_x + offsets.imag[:, None] * self.per_y

    def by_point(self, values: np.ndarray) -> np.ndarray:
        """Add up the last axis, from observations to points."""
        return np.add.reduceat(values, self._starts, axis=-1)
