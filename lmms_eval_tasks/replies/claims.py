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
_CORRECTION = re.compile(
    r" (?:[-.,\n!?] (?:but |oh |no )?(?:wait|actually|sorry|oops|hold on)|\. no ,|correction|i meant?|looking again"
    r"|(?:scratch|make) that|on (?:second thought|reflection|closer [a-z]+)|let me (?:reconsider|correct|re ?check)"
    r"|(?:my answer|revising that) to)(?= )"
)
_DELIBERATION = re.compile(
    r" (?:let's|let me|let us|need to|i will|i'll|i should|step 1|first ,|to determine|to identify|okay|hmm|thinking) "
)
_OPENING = re.compile(r"(?! (?:so|therefore|thus|hence) ).*?[^: ](?= (?:[.!\n]|because|since) )")
_FINISHED = re.compile(r"(?:[.!)\]}✓✗|]|(?<! and )(?<! or )[A-Z]) $")


class Claim(NamedTuple):
    marks: str  # Several for a group, such as "A , B or C".
    stance: Stance
    start: int
    end: int


def claims(text: str) -> list[Claim]:
    """Every mention or group of mentions, in order."""
    found = []
    for group in _GROUP.finditer(text):
        start, end = group.span()
        stance = stance_between(text[max(start - REACH, 0) : start], text[end : end + REACH])
        found.append(Claim(group[0], stance, start, end))
    return found


def without_rejected_lists(text: str) -> str:
    """Drop lists under a heading that denies them all, such as "Not observed: A, B"."""
    return _REJECTED_LIST.sub(" \n", text)


def after_correction(text: str) -> str:
    """What follows the last change of mind, or nothing if there was none."""
    _, *later = _CORRECTION.split(text)
    return later[-1] if later else ""


def opening(text: str) -> str:
    """The first whole statement, or nothing if the text opens in mid-thought or changes its mind later."""
    first = _OPENING.match(text)
    return first[0] + " " if first and not _CORRECTION.search(text) else ""


def is_cut_off(text: str) -> bool:
    """Whether this is untagged reasoning that stops in mid-sentence."""
    return not _FINISHED.search(text[-REACH:]) and _DELIBERATION.search(text) is not None
