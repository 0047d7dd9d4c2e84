"""A clip's frames to its camera motion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmms_eval_tasks.data.workers import one_blas_thread
from lmms_eval_tasks.geometry.pose import camera_path
from lmms_eval_tasks.geometry.tracking import LostError, Problem, track
from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.motion.trajectory import Motion, Trajectory


@dataclass(frozen=True)
class Measurement:
    """The camera's motion, or the reason why there is none to give."""

    motion: Motion | None
    problem: Problem | None = None
    zoom: float = 1.0  # The last focal length over the first.

    @property
    def labels(self) -> Labels:
        """A valid set, or the empty set when nothing was measured."""
        return frozenset() if self.motion is None else self.motion.labels()


def measure(frames: Sequence[np.ndarray], may_zoom: bool = False) -> Measurement:
    """How the camera moved through these uint8 RGB or grey frames. In the benchmark's clips the lens is fixed."""
    try:
        stretches = list(track(frames))
    except LostError as lost:
        return Measurement(None, lost.problem)
    poses, keyframes, zooms = [np.eye(4)], [0], []
    for tracks in stretches:
        with one_blas_thread():
            path = camera_path(tracks, may_zoom)
        poses += list(poses[-1] @ path.poses[1:])
        keyframes += tracks.frames[1:]
        zooms.append(path.zoom)
    # Each stretch's travel is in units of its own median depth.
    trajectory = Trajectory(np.array(poses), np.divide(keyframes, keyframes[-1]), depth=1)
    return Measurement(trajectory.motion(), None, float(math.prod(zooms)))
