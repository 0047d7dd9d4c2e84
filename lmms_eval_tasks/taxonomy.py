"""The 15 camera-motion primitives, the sets they may form, and how camera poses are named."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np

Labels = frozenset[str]

DIRECTIONS = {
    "pan": ("left", "right"),
    "tilt": ("up", "down"),
    "roll": ("clockwise", "counterclockwise"),
    "truck": ("left", "right"),
    "crane": ("up", "down"),
    "dolly": ("in", "out"),
    "arc": ("clockwise", "counterclockwise"),
}
PRIMITIVES = ("static", *(f"{move}-{way}" for move, ways in DIRECTIONS.items() for way in ways))
OPPOSITE = {f"{move}-{a}": f"{move}-{b}" for move, ways in DIRECTIONS.items() for a, b in (ways, ways[::-1])}
STATIC: Labels = frozenset({"static"})
MOST_LABELS = 3
LETTERS = ("A", "B", "C", "D")

DOMINANT_SHARE = 0.36  # A component is named when it exceeds this share of the largest.
STATIC_DEGREES = 0.4  # The benchmark's gentlest pans cover about one degree.


def ordered(labels: Iterable[str]) -> list[str]:
    """The labels in the order of a label vector."""
    return sorted(labels, key=PRIMITIVES.index)


def motion_line(seconds: Iterable[Iterable[str]]) -> str:
    """The paper's line of guidance, from each second's labels."""
    entries = (" and ".join(ordered(labels)) or "unknown" for labels in seconds)
    return f"Per-second camera motion: [{', '.join(entries)}]"


def is_valid(labels: Labels) -> bool:
    """One to three primitives, no opposite pair, and `static` only alone."""
    if "static" in labels:
        return labels == STATIC
    return 1 <= len(labels) <= MOST_LABELS and not any(OPPOSITE[label] in labels for label in labels)


def valid_sets(size: int) -> list[Labels]:
    """Every valid set of that many primitives."""
    return [labels for labels in map(frozenset, combinations(PRIMITIVES, size)) if is_valid(labels)]


def mirror(labels: Labels) -> Labels:
    """The labels of the same clip flipped left to right."""
    sideways = ("pan", "truck", "roll", "arc")
    return frozenset(OPPOSITE[label] if label.startswith(sideways) else label for label in labels)


def reverse(labels: Labels) -> Labels:
    """The labels of the same clip played backwards."""
    return frozenset(OPPOSITE.get(label, label) for label in labels)


class Motion(NamedTuple):
    """A camera's movement in degrees. Positive is the first of each move's DIRECTIONS: left, up, clockwise, in."""

    pan: float
    tilt: float
    roll: float
    truck: float
    crane: float
    dolly: float

    @classmethod
    def between(cls, first: np.ndarray, last: np.ndarray, depth: float) -> Motion:
        """The movement between two 4 x 4 camera-to-world poses, whose axes are x right, y down and z forward.

        It is taken in the first camera's axes, each translation as the angle it subtends at the scene's median depth.
        """
        to_first = first[:3, :3].T
        turn = to_first @ last[:3, :3]
        axis = [(turn[i, j] - turn[j, i]) / 2 for i, j in ((2, 1), (0, 2), (1, 0))]
        sine = math.hypot(*axis)
        angle = math.atan2(sine, (turn.trace() - 1) / 2)
        rx, ry, rz = (math.degrees(angle * part / sine) if sine else 0.0 for part in axis)
        x, y, z = (math.degrees(math.atan2(step, depth)) for step in to_first @ (last[:3, 3] - first[:3, 3]))
        return cls(pan=-ry, tilt=rx, roll=rz, truck=-x, crane=-y, dolly=z)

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
