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
CLIP_SPAN = 7 / 8  # Seconds from the first of a clip's 8 frames to the last.
SHORTEST_SPAN = 1 / 8  # Over less, scaling up to a clip would turn mere noise into a move.
SHORTEST_REMAINDER = 0.5  # Of a span. Less than this at the end of a video or a path joins the span before it.
SMALLEST_ANGLE = 1e-4  # Radians. It stands in for smaller ones in a formula that is 0 / 0 at zero.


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

    def paced(self, seconds: float) -> Motion:
        """What a clip would show of a movement that took that long, so that a short slow pan is not called static."""
        pace = CLIP_SPAN / max(seconds, SHORTEST_SPAN)
        return Motion(*(pace * size for size in self))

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

    def steps(self) -> np.ndarray:
        """The movement from each pose to the next, as N-1 rows in the order and units of a `Motion`.

        Travel counts as an angle: its length over the scene's depth. An orbit's travel then equals its turn.
        """
        turn, travel = _twists(np.linalg.inv(self.poses[:-1]) @ self.poses[1:])
        rx, ry, rz = turn.T
        x, y, z = travel.T / self.depth
        return np.degrees(np.column_stack([-ry, rx, rz, -x, -y, z]))

    def motion(self) -> Motion:
        """The sum of the steps, each in the camera's own axes. The end poses alone would hide a full turn."""
        return Motion(*self.steps().sum(axis=0).tolist())

    def labels(self) -> Labels:
        return self.motion().labels()


def _twists(moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The steady turn and travel, in the moving camera's axes, that make each rigid motion: its logarithm in SE(3).

    A motion's own translation is the chord of its path, which leans forward on an orbit whichever way it is played.
    The logarithm follows the path, and that of the inverse motion is its exact negative.
    """
    if not len(moves):  # Older SciPy refuses an empty stack.
        return np.zeros((0, 3)), np.zeros((0, 3))
    turn, chord = Rotation.from_matrix(moves[:, :3, :3]).as_rotvec(), moves[:, :3, 3]
    angle = np.maximum(np.linalg.norm(turn, axis=1, keepdims=True), SMALLEST_ANGLE)
    bend = (1 - angle / 2 / np.tan(angle / 2)) / angle**2
    across = np.cross(turn, chord)
    return turn, chord - across / 2 + bend * np.cross(turn, across)
