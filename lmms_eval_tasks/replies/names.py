"""The strict reading, for gold labels, option texts and plain lists: names of primitives and nothing else."""

import re
from functools import lru_cache

from lmms_eval_tasks.errors import some
from lmms_eval_tasks.motion.taxonomy import DIRECTIONS, Labels
from lmms_eval_tasks.replies.vocabulary import MOVES, WAYS

_SPELLINGS = {"static": "static"} | {
    f"{move_name} {way_name}".replace(" ", ""): f"{move}-{way}"
    for move_name, move in MOVES.items()
    for way_name, way in WAYS.items()
    if way in DIRECTIONS[move]
}
_SPACING = re.compile(r"[ \t\xa0_()‐‑–-]+")
_NAME = re.compile(rf"\b(?:static|(?:{'|'.join(MOVES)}) ?(?:{'|'.join(WAYS)}))\b")
_WORD = re.compile(r"""[^\s,;+|&/.\[\]'"]+""")
_LIST_MARKUP = re.compile(r"^.*:|[\d*•`]", re.DOTALL)  # A heading, numbers and bullets.
_SEPARATOR, _BULLET = r"(?:[,;]|\band\b|(?<!\n)\n(?=.))", r"(?:[-*•]|\d[.)]?)"
_LAST_ITEM = re.compile(rf"""{_SEPARATOR} *{_BULLET}? *["'*`]{{0,2}}(?P<name>[a-z]+[ -]?[a-z]*|)\Z""")
LOOPING_LIST = 200  # Characters. A list this long only repeats itself, and would not end with any budget.


def listed_names(text: str) -> tuple[Labels, list[str]]:
    """The primitives spelled out in a text, and its other words."""
    plain = _SPACING.sub(" ", text.lower())
    names = {name: _SPELLINGS.get(name.replace(" ", "")) for name in _NAME.findall(plain)}
    rest = _NAME.sub(lambda name: " " if names[name[0]] else name[0], plain)
    return frozenset(filter(None, names.values())), [word for word in _WORD.findall(rest) if word != "and"]


def breaks_off(text: str) -> bool:
    """Whether a list of names stops after a separator or within a name, so that another was to come."""
    if len(text) >= LOOPING_LIST or not (last := _LAST_ITEM.search(text.lower())):
        return False
    labels, other_words = listed_names(_LIST_MARKUP.sub(" ", text[: last.start()]))
    begun = _SPACING.sub("", last["name"])
    is_partial = begun not in _SPELLINGS and any(name.startswith(begun) for name in _SPELLINGS)
    return bool(labels) and not other_words and is_partial


@lru_cache(maxsize=4096)  # A data set repeats a few hundred texts.
def read_label_names(text: str) -> Labels:
    """The primitives that a text lists, valid as a set or not. Raises ValueError if it holds anything else."""
    labels, unread = listed_names(text)
    if unread or not labels:
        fault = f"cannot read {some(map(repr, unread))} in" if unread else "no primitive is named in"
        raise ValueError(f"{fault} {text[:200]!r}; expected names such as 'pan-left, tilt-up'")
    return labels
