"""The 15 camera-motion primitives and the sets that they may form."""

from collections.abc import Iterable
from itertools import combinations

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
