"""Stage 3: what a reply says about each answer that it mentions. In the text, a capital letter marks a mention."""

import re
from typing import NamedTuple

from lmms_eval_tasks.replies.stances import SEEN, WRONG, Stance, stance_between

REACH = 100  # Characters of context read on each side of a mention. The bound keeps the work linear.

# Mentions joined by a conjunction share one stance, except where a new clause starts: "A, and B is wrong".
_GROUP = re.compile(
    r"[A-Z](?:(?: , [A-Z]){0,14}(?! , and [A-Z] (?:is|has|does) )(?: ,)?(?: (?:and|n?or|[/&+])){1,3}(?: an?)? [A-Z])*"
)
_REJECTED_LIST = re.compile(
    rf"(?<![A-Z])(?<![A-Z] [:=-]) (?:not {SEEN}|{WRONG}|(?<=\n )no|candidates|alternatives?|considered)"
    r"(?:(?: [a-z]+)? :|(?= \n [A-Z] \n))(?: [\n\[])*(?: [A-Z](?![a-z ]{0,20}[:=])(?: [,/]| and| or| \n(?! \n))*)+"
)
_LIKEWISE = re.compile(r" (?:(?:so|as) (?:is|does|could|would|might)|likewise) @|@(?: is)? (?:too|as well) [.,]")


class Claim(NamedTuple):
    marks: str  # Several for a group, such as "A , B or C".
    stance: Stance
    start: int
    end: int


def claims(text: str) -> list[Claim]:
    """Every mention or group of mentions, in order."""
    found: list[Claim] = []
    for group in _GROUP.finditer(text):
        start, end = group.span()
        before, after = text[max(start - REACH, 0) : start], text[end : end + REACH]
        is_likewise = found and _LIKEWISE.search(f"{before}@{after}")  # "A is possible, and so is B".
        found.append(Claim(group[0], found[-1].stance if is_likewise else stance_between(before, after), start, end))
    return found


def without_rejected_lists(text: str) -> str:
    """Drop lists under a heading that denies them all, such as "Not observed: A, B"."""
    return _REJECTED_LIST.sub(" \n", text)
