"""Read a reply as one of four options."""

import re
from collections.abc import Sequence

from ..taxonomy import LETTERS
from .labels import parse_labels
from .markup import final_text


def parse_choice(reply: str | None, options: Sequence[str]) -> str | None:
    if len(options) != len(LETTERS):
        raise ValueError(f"expected 4 options, got {len(options)}")
    text = final_text(reply)
    named = parse_labels(text)
    found = set(re.findall(r"\b[A-D]\b", text)) or {
        a for a, o in zip(LETTERS, options) if named and parse_labels(o) == named
    }
    return found.pop() if len(found) == 1 else None
