"""The ways of saying that the camera does not move. The patterns read tokens."""

import re

from lmms_eval_tasks.replies.claims import REACH
from lmms_eval_tasks.replies.subjects import is_the_shot, own_subject, subject, takes_a_term
from lmms_eval_tasks.replies.vocabulary import MANNER

_PLAIN_WORDS = "static|stationary|motionless|immobile|unmoving|unchanging"
_LOOSE_WORDS = "fixed|still|locked|tripod"  # These have other senses.
_ANY_KIND = r"(?: (?:camera|visible|noticeable|significant|apparent|discernible|real|detectable)){0,3}"
_PHRASES = (
    rf"(?:no|not any){_ANY_KIND} (?:movement|motion)(?: (?:of|from|by) the camera)?",
    r"(?:not|never)(?: (?:appear|seem) to(?: be)?)? (?:move[sd]?|moving|budges?|changes?|shifts?)",
    r"(?:stays|remains|holds) (?:put|steady|within place|in one [a-z]+|the same|unchanged|(?:its )?position)",
    r"neither moves nor [a-z]+|at rest|on a tripod|locked (?:off|down)|(?<=camera is )steady",
)
FIRST_WORDS = set(f"{_PLAIN_WORDS}|{_LOOSE_WORDS}|no|not|never|stays|remains|holds|neither|at|on|steady".split("|"))
_NEXT_WORD = r"(?= (?:wide |medium |long |close up )?(?P<next>[^ ]*))"  # It is "shot" in "a static wide shot".
_STILL = re.compile(rf"(?:{'|'.join(_PHRASES)}|(?P<plain>{_PLAIN_WORDS})|{_LOOSE_WORDS}){_NEXT_WORD}")

_COPULA = re.compile(rf" (?:is|was|be|remain|stay|appear|look|seem)(?:s|ed)?(?: (?:{MANNER}))* $")
# Any other next word narrows the sense: "a static landscape", "does not move left", "is still panning".
_HARMLESS_NEXT = re.compile(
    r"[^a-z]*|at|on|in|within|for|with|without|during|through(?:out)?|across|between|the|here|significantly"
    r"|and|n?or|but|while|as|because|since|so|is|was|fits|applies|would|means|seems|can|does|only"
)
# "Fixed" may only say where the camera is or looks: "fixed on the runner", "fixed but a little shaky".
_SHAKE = r"(?:shak(?!e free)|unstead|wobbl|(?:minor|slight) movement)"
_ONLY_PLACED = re.compile(rf"(?:fixed|locked) on (?!a )|fixed(?: (?!no |not |without |free )[a-z,]+)* {_SHAKE}")


def stillness_at(text: str, start: int) -> tuple[int, str] | None:
    """The end of the stillness at `start` and the noun that it describes, if that is the camera or its picture."""
    still = _STILL.match(text, start)
    if not still or _ONLY_PLACED.match(text, start, start + REACH):
        return None
    if "camera" in still[0]:
        return still.end(), "camera"
    if is_the_shot(still["next"]):
        return still.end(), still["next"]
    is_predicate = still["plain"] and _COPULA.search(text, max(start - REACH, 0), start)
    if not is_predicate and not _HARMLESS_NEXT.fullmatch(still["next"]):
        return None
    if still[0] == "static":  # One of the prompt's names, so it may stand without a subject.
        noun = own_subject(text, start)
        return (still.end(), noun) if takes_a_term(noun) else None
    noun = subject(text, start)
    return (still.end(), noun) if is_the_shot(noun) else None
