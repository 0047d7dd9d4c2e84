"""A clip's frames to its camera motion."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from lmms_eval_tasks.geometry.pose import camera_pose
from lmms_eval_tasks.geometry.tracking import LostError, Problem, track
from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.motion.trajectory import Motion, Trajectory


@dataclass(frozen=True)
class Measurement:
    """The camera's motion, or the reason why there is none to give."""

    motion: Motion | None
    problem: Problem | None = None

    @property
    def labels(self) -> Labels:
        """A valid set, or the empty set when nothing was measured."""
        return frozenset() if self.motion is None else self.motion.labels()


def measure(frames: Sequence[np.ndarray]) -> Measurement:
    """How the camera moved from the first to the last of these uint8 RGB or grey frames."""
    try:
        poses = [camera_pose(tracks) for tracks in track(frames)]
    except LostError as lost:
        return Measurement(None, lost.problem)
    # Each stretch's travel is in units of its own median depth, which is taken to change little within a clip.
    path = np.array(list(accumulate(poses, np.matmul, initial=np.eye(4))))
    return Measurement(Trajectory(path, np.linspace(0, 1, len(path)), depth=1).motion())
