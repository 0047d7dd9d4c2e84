"""Whose movement a verb tells of: the camera's, or that of something in front of it."""

import re

from lmms_eval_tasks.replies.claims import REACH
from lmms_eval_tasks.replies.stances import last_clause
from lmms_eval_tasks.replies.vocabulary import CAMERA, MANNER, PICTURE, THINGS

THE_CAMERA = re.compile(rf" (?:{CAMERA}) $")
THE_SHOT = re.compile(  # Also the words after which a film term is a noun: "a slow panning", "this suggests tilting".
    rf" (?:{CAMERA}|{PICTURE}|an?|the|no|by|with|of|than|before|after"
    r"|(?:suggest|indicat|show|includ|involv|us|see)[a-z]*) $"
)
_THING = re.compile(rf" (?:{THINGS}) $")
_NOT_A_SUBJECT = re.compile(
    rf" (?:{MANNER}|is|are|was|be|being|been|has|does|do|did|not|to|both|remains?|stays?|holds?|held|keeps?|kept|it"
    r"|appears?|seems?|starts?|begins?|continues?|there|might|may|could|almost|(?:on|within) (?:the|this|a) [a-z]+"
    r"|[^a-z ]+)(?= )"
)
_STATEMENT_START = re.compile(r" (?:[.!?\n;:]|while|as|but|so)(?= )")
_FIRST_SUBJECT = re.compile(r" (?:he|she|they|(?:the|an?) [a-z]+) ")


def has_subject(text: str, start: int, subject: re.Pattern[str]) -> bool:
    """Whether the verb at `start` has that subject, or none at all."""
    own = _own_subject(text, start)
    if own.strip():
        return subject.search(own) is not None
    # It may share an earlier verb's subject, as in "the man turns and moves left".
    statement = _STATEMENT_START.split(text[max(start - REACH, 0) : start].replace(" . it ", " it "))[-1]
    first = _FIRST_SUBJECT.match(statement)
    return not first or " camera " in statement or subject.search(first[0]) is not None


def tells_of_a_thing(text: str, start: int) -> bool:
    """Whether the word at `start` is said of something in the scene, as in "the background is static"."""
    return _THING.search(_own_subject(text, start)) is not None


def _own_subject(text: str, start: int) -> str:
    return _NOT_A_SUBJECT.sub("", last_clause(text[max(start - REACH, 0) : start]))
