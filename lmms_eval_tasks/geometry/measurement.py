"""A clip's frames to its camera motion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmms_eval_tasks.geometry.pose import camera_pose
from lmms_eval_tasks.geometry.tracking import LostError, Problem, track
from lmms_eval_tasks.taxonomy import Labels, Motion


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
        stretches = track(frames)
    except LostError as lost:
        return Measurement(None, lost.problem)
    pose = np.eye(4)
    for tracks in stretches:
        pose = pose @ camera_pose(tracks)
    return Measurement(Motion.between(np.eye(4), pose, depth=1))
