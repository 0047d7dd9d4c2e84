"""Whose movement a verb tells of: the camera's, or that of something in front of it."""

import re

from lmms_eval_tasks.replies.claims import REACH
from lmms_eval_tasks.replies.stances import last_clause
from lmms_eval_tasks.replies.vocabulary import CAMERA, MANNER, PICTURE, VERDICT

_AUXILIARY = (
    r"is|are|was|were|be|being|been|has|does|do|did|not|to|(?:remain|stay)(?:s|ed|ing)?|holds?|held|keeps?|kept"
    r"|appears?|seems?|looks?|starts?|begins?|continu(?:es?|ing)|resumes?|might|may|could|almost"
    r"|(?:show|mak|perform|execut|exhibit|incorporat)(?:e?s?|ing)|applies"
)
_PLACE = r"(?:on|within) (?:the|this|a) [a-z]+(?: scene| clip| video)?"
_ASPECT = r"(?<=camera )(?:work|angle|position|setup)|(?<=drone )footage"
_NOT_A_SUBJECT = re.compile(rf" (?:{_AUXILIARY}|{MANNER}|{_PLACE}|{_ASPECT}|it|there|[^a-z ]+)(?= )")
_RELATIVE = re.compile(r" (?:, )?(?:which|who)(?= )")

# A verb can share only the subject of its own statement. "While moving left" and "as it moves" start no new one.
_NEW_STATEMENT = r" (?:[.!?\n;:]|while|as|but|so)(?= (?!it )(?![a-z]+ing ))"
_STATEMENT_START = re.compile(rf"{_NEW_STATEMENT}|(?= the \w+ (?:, )?which [^,]*$)")
_CLOSED_ASIDE = re.compile(r" as [a-z ]+ ,(?= (?:then|it|before|while) )")  # "It tilts as they pass, then pans".
_FIRST_SUBJECT = re.compile(r" (?:he|she|they|(?:the|an?) [a-z]+)(?= )")
_FILMED_DRONE = re.compile(r" drone [^.]* (?:by|while|as|but) (?:the|a)(?: [a-z]+)? camera ")

# After these a film term is a noun, and has no subject: "a slow panning", "this suggests tilting", "I choose static".
_BEFORE_A_NOUN = re.compile(
    r"|an?|the|another|some|several|multiple|no|of|than|with|for|n?or"
    r"|(?:suggest|indicat|includ|involv|us|see|say|think|choos|pick|select|guess)[a-z]*"
)


def is_the_shot(noun: str) -> bool:
    return noun in CAMERA or noun in PICTURE or noun in VERDICT


def takes_a_term(word: str) -> bool:
    """Whether a film term after this word tells of the camera."""
    return is_the_shot(word) or _BEFORE_A_NOUN.fullmatch(word) is not None


def own_subject(text: str, start: int) -> str:
    """The last noun before the verb at `start` in its clause: "wall" in "the wall, which seems to move"."""
    before = _RELATIVE.sub("", text[max(start - REACH, 0) : start]).replace("✓", ",").replace("✗", ",")
    return _NOT_A_SUBJECT.sub("", last_clause(before)).strip().rpartition(" ")[2]


def subject(text: str, start: int) -> str:
    """The verb's own subject or the one that it shares, as in "the man turns and moves". By default, the camera."""
    noun = own_subject(text, start)
    if noun in ("", "by", "with", "before", "after"):
        before = _CLOSED_ASIDE.sub(" ,", text[max(start - 2 * REACH, 0) : start])
        statement = _STATEMENT_START.split(before)[-1]
        first = _FIRST_SUBJECT.match(statement)
        noun = first[0].split()[-1] if first and " camera " not in statement else "camera"
    if noun == "drone" and _FILMED_DRONE.search(text, max(start - REACH, 0), start + REACH):
        return "aircraft"
    return noun
