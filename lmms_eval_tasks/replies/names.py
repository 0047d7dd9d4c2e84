"""The strict reading, for gold labels and option texts: names of primitives and nothing else."""

import re
from functools import lru_cache

from ..taxonomy import DIRECTIONS, Labels
from .vocabulary import MOVES, WAYS

_NAMES = {"static": "static"} | {
    f"{m} {w}": f"{move}-{way}" for m, move in MOVES.items() for w, way in WAYS.items() if way in DIRECTIONS[move]
}
NAME = re.compile(rf"\b(?:{'|'.join(_NAMES)})\b")


def spaced(text: str) -> str:
    text = re.sub(r"[\s_()‐-―-]+", " ", text.lower())
    return re.sub(r"(counter|anti) ", r"\1", text)


@lru_cache(maxsize=4096)
def read_label_names(text: str) -> Labels:
    """The primitives that the text lists. Raises ValueError if it holds anything else."""
    plain = spaced(text)
    labels = frozenset(_NAMES[name] for name in NAME.findall(plain))
    unread = [word for word in re.findall(r"""[^\s,;+|&/.\[\]'"]+""", NAME.sub(" ", plain)) if word != "and"]
    if unread or not labels:
        raise ValueError(f"cannot read {' '.join(unread)!r} in {text!r} as camera-motion primitives")
    return labels
