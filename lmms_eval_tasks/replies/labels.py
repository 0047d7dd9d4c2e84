"""Read a reply as a set of primitives."""

from ..taxonomy import Labels
from .markup import final_text
from .names import _NAMES, NAME, spaced


def parse_labels(reply: str | None) -> Labels:
    return frozenset(_NAMES[name] for name in NAME.findall(spaced(final_text(reply))))
