"""A camera's path, and the rule that names it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lmms_eval_tasks.motion.taxonomy import DIRECTIONS, MOST_LABELS, STATIC, Labels

DOMINANT_SHARE = 0.36  # A component is named when it exceeds this share of the largest.
STATIC_DEGREES = 0.4  # The benchmark's gentlest pans cover about one degree.


class Motion(NamedTuple):
    """A camera's movement in degrees. Positive is the first of each move's DIRECTIONS: left, up, clockwise, in."""

    pan: float
    tilt: float
    roll: float
    truck: float
    crane: float
    dolly: float

    @classmethod
    def named(cls, labels: Labels) -> Motion:
        """One degree of each move. Some valid sets, such as an arc with a pan, come back under another name."""
        signs = {move: (f"{move}-{a}" in labels) - (f"{move}-{b}" in labels) for move, (a, b) in DIRECTIONS.items()}
        arc = signs.pop("arc")
        return cls(**signs | {"truck": signs["truck"] + arc, "pan": signs["pan"] - arc})

    def labels(self) -> Labels:
        """Name the dominant components. The result is always a valid set."""
        largest = max(map(abs, self))
        if largest < STATIC_DEGREES:
            return STATIC
        moves = {move: size for move, size in self._asdict().items() if abs(size) > DOMINANT_SHARE * largest}
        if moves.get("truck", 0) * moves.get("pan", 0) < 0:  # Moving one way while turning the other circles a point.
            truck, pan = moves.pop("truck"), moves.pop("pan")
            moves["arc"] = math.copysign(max(abs(truck), abs(pan)), truck)
        strongest = sorted(moves, key=lambda move: -abs(moves[move]))[:MOST_LABELS]
        return frozenset(f"{move}-{DIRECTIONS[move][int(moves[move] < 0)]}" for move in strongest)


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The renderer, pose files and the reference model each make one, so that one rule names them all."""

    poses: np.ndarray  # N x 4 x 4, camera to world, with camera axes x right, y down and z forward.
    times: np.ndarray  # Seconds.
    depth: float  # The scene's median depth, in the poses' unit of length.

    def motion(self) -> Motion:
        """The movement in the first camera's axes. Travel counts as the angle that it subtends at the scene's depth."""
        moved = np.linalg.inv(self.poses[0]) @ self.poses[-1]
        rx, ry, rz = Rotation.from_matrix(moved[:3, :3]).as_rotvec(degrees=True).tolist()
        x, y, z = np.degrees(np.arctan2(moved[:3, 3], self.depth)).tolist()
        return Motion(pan=-ry, tilt=rx, roll=rz, truck=-x, crane=-y, dolly=z)

    def labels(self) -> Labels:
        return self.motion().labels()
