"""Stage 3: what a reply says about each answer that it mentions. In the text, a capital letter marks a mention."""

import re
from enum import IntEnum
from typing import NamedTuple


class Stance(IntEnum):
    DENIED = 0  # "not B"
    RAISED = 1  # "B would mean", "is it B?"
    HEDGED = 2  # "maybe B"
    NAMED = 3  # "the clip shows B"
    FAVOURED = 4  # "so it is B", "B fits"
    CONFIRMED = 5  # "B is correct", "B: yes"
    STATED = 6  # "the answer is B"


class Claim(NamedTuple):
    marks: str  # Several for a group, such as "A, B or C".
    stance: Stance
    start: int
    end: int


REACH = 100  # Characters of context read on each side of a mention. The bound keeps the work linear.

_GROUP = re.compile(r"[A-Z](?:(?: , [A-Z]){0,14}(?: ,)?(?: (?:and|n?or|[/&+])){1,3}(?: an?)? [A-Z])*")
_CLAUSE_START = re.compile(
    r"(?s).* (?:[A-Z\n.!?;:,()|-]|but|so|and|because|since|while|whereas|(?:al)?though|therefore|thus|hence|which"
    r"|as(?! opposed)|then|yet|only|just|instead(?! of)|rather(?! than)|no doubt|leav(?:es|ing))(?= )"
)

_IS = r"(?:is|are|was|be|been|(?:would|should|must|will|can|may) be|(?:seems?|appears?|looks?|has)(?: to be)?|remains?)"
_ADVERB = r"(?: (?:[a-z]+ly|also|all|both|therefore|thus|then|still|indeed|most|here))"
_RIGHT = r"(?:correct|right|best|closest|only|remaining|answer|accurate|appropriate|likely|plausible|suitable|good)"
_FITS = r"(?:match(?:es)?|fits?|describes|captures|explains|corresponds|aligns|applies|agrees|works|accounts)"
_SEEN = r"(?:present|observed|detected|visible|seen|evident|applicable|apply|found|shown|supported)"
_WRONG = r"(?:wrong|incorrect|false|absent|ruled out|excluded|eliminated|rejected|unlikely|impossible|incomplete|gone)"
_STOP = r"(?= [^a-zA-Z0-9]| $| [A-Z] [:=?])"
_VERDICT = r"(?: [-:=|?(,.])*(?: (?:present|applies|value|detected|confidence|score) :)?"
_NUMBER = r" [:=|(](?: (?:confidence|score) :)? "

# Each rule is a stance, where to look for it, and a pattern. The first rule that matches decides.
_RULES = [
    (stance, place, re.compile(pattern).match if place == "after" else re.compile(pattern).search)
    for stance, place, pattern in [
        # A checklist's verdicts.
        (Stance.DENIED, "after", rf"{_VERDICT} (?:✗(?! [A-Z])|n / a|not {_SEEN}|{_WRONG}{_STOP})"),
        (Stance.DENIED, "after", rf"(?: [-:=|?(])+ (?:[a-z]+ly )?(?:(?:no|nope|not|none|n){_STOP}|no (?:evid|sign))"),
        (Stance.DENIED, "after", rf"{_NUMBER}(?:0|0\.[0-4]\d*){_STOP}"),
        (Stance.CONFIRMED, "after", rf"{_VERDICT} (?:✓(?! [A-Z])|(?:yes|y|true|correct|{_SEEN}){_STOP})"),
        (Stance.CONFIRMED, "after", rf"{_NUMBER}(?:1|1\.0+|0\.[5-9]\d*){_STOP}"),
        (Stance.DENIED, "clause", r"✗ $"),
        (Stance.CONFIRMED, "clause", r"✓ $"),
        # Suppositions, and views that are no longer held.
        (Stance.RAISED, "clause", r" (?:if|whether|either|or|suppose|assuming|between|consider(?:ed|ing)?|check) "),
        (Stance.RAISED, "clause", r" (?:thought|tempt|first (?:glance|sight|guess)|mistak|confus|impression|illusion)"),
        (Stance.RAISED, "after", r"(?: ,)? or | \?"),
        (Stance.DENIED, "clause", r" (?:not (?:[a-z]+ )?(?:think|believe|say|choose|pick|select)|(?:wrong|incorrect) answer)"),
        (
            Stance.STATED,
            "before",
            rf" (?:(?:answer|conclusion|verdict|(?:{_RIGHT}|my|final|selected) (?:option|choice|letter|one|match|pick|guess"
            rf"|fit|description))(?: (?:to|for|that|here|from|among)(?: [a-z]+){{0,7}}?)?{_ADVERB}*(?: {_IS})?{_ADVERB}*"
            rf"|(?:choose|select|pick|go with|going with|opt for|settle on|say|guess))(?: [-:=\n\[,])* $",
        ),
        # Denials.
        (
            Stance.DENIED,
            "clause",
            r" (?:not?(?! only)|never|neither|nor|none|nothing|without|than|instead of|unlike|opposed to|except|unable"
            r"|rul(?:e|es|ed|ing) out|(?:eliminat|exclud|reject|discard|compar|lack)[a-z]*) ",
        ),
        (Stance.DENIED, "after", rf"{_ADVERB}*(?: {_IS}| do| does| did| can){{1,2}}{_ADVERB}* (?:not|never|out|{_WRONG}) "),
        (Stance.DENIED, "after", rf"{_ADVERB}* (?:not (?:be|apply|fit|match)|{_WRONG}|fails?) "),
        # Approval.
        (Stance.RAISED, "after", r"(?: [a-z]+){0,3} (?:tempting|possible|close|plausible|similar) (?:, )?but "),
        (Stance.CONFIRMED, "after", rf"{_ADVERB}* {_IS}{_ADVERB}*(?: the| my)?(?: most)? (?:{_RIGHT}|choice|pick) "),
        (Stance.FAVOURED, "after", rf"{_ADVERB}*(?: best {_FITS}| {_FITS} (?:[.,]|$|best|th(?:is|at|e)|it|what|with|well))"),
        (Stance.RAISED, "after", r"(?: [a-z]+)? (?:would|means|implies|requires|refers|involves|is when) "),
        (Stance.RAISED, "clause", r" would (?!be $)"),
        (Stance.HEDGED, "clause", r" (?:maybe|perhaps|possibl[ye]|might|may|could) "),
        (Stance.FAVOURED, "before", rf" (?:(?:it|that|this|which|motion|movement) {_IS}{_ADVERB}*|{_FITS}(?: to| with)?"
         r"|so|therefore|thus|hence|leav(?:es|ing)(?: only| us with)?|option|choice|letter|only)(?: [:,\n\[])* $"),
    ]
]  # fmt: skip

_CORRECTION = re.compile(
    r" (?:[-.,\n!?] (?:but |hmm , |oh , )?(?:wait|actually|no ,|sorry)|correction|i meant?|scratch that"
    r"|on (?:second thought|reflection|closer [a-z]+)|let me (?:reconsider|correct)|looking again)"
)
_DELIBERATION = re.compile(r" (?:let's|let (?:me|us)|need to|i will|i'll|step 1|first ,|to (?:determine|decide)|okay|hmm) ")
_FINISHED = re.compile(r"[A-Z.!)\]}✓✗|] $")


def claims(text: str) -> list[Claim]:
    """Every mention or group of mentions, in order."""
    return [Claim(group[0], _stance(text, *group.span()), *group.span()) for group in _GROUP.finditer(text)]


def clause_before(text: str, position: int) -> str:
    """The words from the start of the clause up to a position."""
    before = text[max(position - REACH, 0) : position]
    start = _CLAUSE_START.match(before)
    return before[start.end() :] if start else before


def after_correction(text: str) -> str:
    """What follows the last change of mind, or nothing if there was none."""
    _, *later = _CORRECTION.split(text)
    return later[-1] if later else ""


def is_cut_off(text: str) -> bool:
    """Whether this is untagged reasoning that stops in mid-sentence."""
    return not _FINISHED.search(text[-2:]) and _DELIBERATION.search(text) is not None


def _stance(text: str, start: int, end: int) -> Stance:
    context = {
        "before": text[max(start - REACH, 0) : start],
        "clause": clause_before(text, start),
        "after": text[end : end + REACH],
    }
    return next((stance for stance, place, matches in _RULES if matches(context[place])), Stance.NAMED)
