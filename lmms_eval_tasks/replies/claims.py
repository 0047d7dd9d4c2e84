"""Stage 3: what a reply says about each answer that it mentions. In the text, a capital letter marks a mention."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple


class Stance(IntEnum):
    DENIED = 0  # "not B"
    RAISED = 1  # "B would mean", "is it B?"
    HEDGED = 2  # "maybe B"
    DISCUSSED = 3  # "B is a rotation"
    NAMED = 4  # "the clip shows B"
    FAVOURED = 5  # "so it is B", "B fits"
    CONFIRMED = 6  # "B is correct", "I choose B", "B: yes"
    STATED = 7  # "the answer is B"


class Claim(NamedTuple):
    marks: str  # Several for a group, such as "A , B or C".
    stance: Stance
    start: int
    end: int


REACH = 100  # Characters of context read on each side of a mention. The bound keeps the work linear.

_ADVERBS = r"(?: (?:[a-z]+ly|also|all|both|therefore|thus|then|still|indeed|most|here|now))*"
_IS = rf"{_ADVERBS} (?:is|are|was|(?:would|should|must|will|can){_ADVERBS}(?: have to)? be|(?:seems?|appears?|looks?|has)(?: to be)?|remains?)"
_BEST = r"(?:correct|right|best|closest|only|remaining|accurate|appropriate|likely|plausible|suitable|fitting|better)"
_OPTION = r"(?:option|choice|letter|one|match|pick|guess|fit|description|selection|response)"
_FITS = r"(?:match(?:es)?|fits?|describes|captures|explains|corresponds|covers|applies|agrees|works|accounts|stands)"
_SEEN = r"(?:present|observed|detected|visible|seen|evident|applicable|appl(?:y|ies)|found|shown|supported)"
_WRONG = r"(?:wrong|incorrect|false|absent|ruled out|excluded|eliminated|rejected|unlikely|impossible|incomplete|gone)"
_CHOOSE = r"(?:choose|select|pick|go(?:ing)? (?:with|for)|opt for|settle on|say|guess)"
VERB = r"(?:(?!this |[a-z]+wards |sideways |lens |series )[a-z]+[a-rtv-z]s|is|can|did|do|are|have|would|could|might|may|must|should)"
_THEN = r"(?: [-:=\n\[,])* $"
_END = r"(?= [^a-zA-Z0-9]| $| [A-Z] [:=?])"
_FIELD = r"(?: [-:=|?(,])*(?: (?:present|applies|value|detected|confidence|score) :)?"

# A rule is a stance, the context in which to look, and a pattern. The first rule that matches decides.
# fmt: off
_RULES = [(stance, context, re.compile(pattern)) for stance, context, pattern in [
    # A checklist's verdicts.
    (Stance.DENIED, "after", rf"{_FIELD}(?: is| does)? (?:✗(?! [A-Z])|n / a|not {_SEEN}|{_WRONG}{_END})"),
    (Stance.DENIED, "after", rf"(?: [-:=|?(])+ (?:[a-z]+ly )?(?:(?:no|nope|not|none|n){_END}|no (?:evidence|sign))"),
    (Stance.DENIED, "after", rf"(?= [:=|(,]){_FIELD} 0(?:\.[0-4]\d*)?{_END}"),
    (Stance.CONFIRMED, "after", rf"{_FIELD} (?:✓(?! [A-Z])|(?:yes|y|true|correct|{_SEEN}){_END})"),
    (Stance.DENIED, "clause", r"✗ $"),
    (Stance.CONFIRMED, "clause", r"✓ $"),
    # Suppositions, comparisons, and views that are no longer held.
    (Stance.RAISED, "clause", r" (?:if|whether|either|or|suppose|assuming|between|consider(?:ed|ing)?|check|such as) "),
    (Stance.RAISED, "clause", r" (?:tempt|mistak|confus|impression|illusion|distinguish|differ|similar|resembl|compared)"),
    (Stance.RAISED, "clause", r" (?:thought|suspected|was going|answer was|so is|(?:second|next) (?:best|most|choice)|runner up|some m)"),
    (Stance.RAISED, "clause", r" (?:first|initial(?:ly)?|originally|almost) (?:glance|sight|guess|answer|chose|said|pick)"),
    (Stance.RAISED, "clause", r"(?<!looks)(?<!seems) like (?:an? )?$"),
    (Stance.RAISED, "before", r" (?:compar|confus|mist|weigh)[a-z]* (?:an? )?[A-Z] (?:with|to|for|against) (?:an? )?$"),
    (Stance.RAISED, "before", r" if (?!i |forced)[^.\n]* would [^.\n]*$"),
    (Stance.RAISED, "after", r"(?: ,)? or | \( or (?:maybe|perhaps|possibly)| \?"),
    (Stance.RAISED, "after", r"(?: [a-z]+){0,3} (?:tempting|possible|close|plausible|similar|alternative) (?:, )?but "),
    # Answers given in so many words.
    (Stance.DENIED, "clause", rf" (?:not(?: [a-z]+)? (?:think|believe|{_CHOOSE})|{_WRONG} (?:answer|option)s?) "),
    (Stance.STATED, "before", rf" (?:answer|conclusion|verdict|prediction|(?:{_BEST}|my|final|selected) {_OPTION})"
                              rf"(?: (?:to|for|that|from|among)(?: [a-z]+){{0,7}}?)?(?:{_IS})?{_ADVERBS}{_THEN}"),
    (Stance.CONFIRMED, "before", rf" {_CHOOSE}{_THEN}"),
    # Denials.
    (Stance.DENIED, "clause", r" (?:not?(?! only)|never|neither|nor|none|nothing|without|than|instead of|unlike|far from"
                              r"|except|opposed to|unable|rul[a-z]+ out|(?:eliminat|exclud|reject|discard|lack)[a-z]*) "),
    (Stance.DENIED, "after", rf"(?:{_IS}| do| does| did)(?: be| been)?{_ADVERBS} (?:not|never|out|(?:the )?{_WRONG}) "),
    (Stance.DENIED, "after", rf"{_ADVERBS} (?:not (?:be|apply|fit|match)|{_WRONG}|fails?|misses|lacks|omits|ignores) "),
    (Stance.RAISED, "after", r" (?:only [a-z]+s|[a-z]+s only) "),
    # Approval and doubt.
    (Stance.FAVOURED, "after", rf" would be (?:the |my )?(?:answer|{_BEST}|{_OPTION}) "),
    (Stance.CONFIRMED, "after", rf"(?:{_IS}| as)?{_ADVERBS} (?:(?:the|my)(?: most)? (?:answer|{_BEST}|{_OPTION})|correct) "),
    (Stance.FAVOURED, "after", rf"{_IS}{_ADVERBS} (?:{_BEST}|consistent|what|a good) |{_ADVERBS}(?: best {_FITS}| (?:does|remains) \."
                               rf"| {_FITS} (?:[.,]|$|best|better|th(?:is|at|e)|it|what|with|well|all|both|[a-z]+ly))"),
    (Stance.RAISED, "after", r"(?: [a-z]+)? (?:would|means|implies|requires|refers|involves|is when) "),
    (Stance.RAISED, "clause", r" would (?!(?:have to )?be $)"),
    (Stance.HEDGED, "clause", r" (?:maybe|perhaps|possibl[ye]|might|may|could) "),
    (Stance.HEDGED, "after", rf"{_IS}{_ADVERBS} (?:possible|a possibility) | (?:might|may|could) "),
    (Stance.HEDGED, "around", r" (?:look|seem|appear|suggest)[a-z]* [a-z ]*@[a-z ]*(?:, |\. )?(?:but|however) "),
    (Stance.FAVOURED, "before", rf" (?:(?:it|that|this|which|motion|movement){_IS}{_ADVERBS}|{_FITS}(?: to| with)?"
                                rf"|so|therefore|thus|hence|only|leav(?:es|ing)(?: us with)?){_THEN}"),
    # The subject of a remark, unless the remark is that it takes place.
    (Stance.NAMED, "after", rf"{_IS}{_ADVERBS} (?:{_SEEN}|[a-z]+ed|clear|obvious|subtle|slight|the (?:main|dominant|primary)) "
                            rf"|{_ADVERBS} (?:reveal|show|follow|occur|happen|dominate|begin|continue)s? "),
    (Stance.DISCUSSED, "after", rf"{_ADVERBS}(?: alone)? {VERB} | all (?!the|through|along|across)[a-z]"),
]]
# fmt: on

_GROUP = re.compile(
    r"[A-Z](?:(?: , [A-Z]){0,14}(?! , and [A-Z] (?:is|has|does) )(?: ,)?(?: (?:and|n?or|[/&+])){1,3}(?: an?)? [A-Z])*"
)
_CLAUSE_START = re.compile(
    r"(?s).* (?:[A-Z\n.!?;:,()|-]|but|so|and|because|since|while|whereas|(?:al)?though|therefore|thus|hence|which"
    r"|(?<!such )as(?! opposed)|then|yet|(?<!not )only|just|instead(?! of)|rather(?! than)|no doubt|leav(?:es|ing))(?= )"
)
_REJECTED_LIST = re.compile(
    rf"(?<![A-Z])(?<![A-Z] [:=-]) (?:not {_SEEN}|{_WRONG}|(?<=\n )no|candidates|alternatives?|considered)"
    r"(?:(?: [a-z]+)? :|(?= \n [A-Z] \n))(?: [\n\[])*(?: [A-Z](?![a-z ]*[:=])(?: [,/]| and| or| \n(?! \n))*)+"
)
_CORRECTION = re.compile(
    r" (?:[-.,\n!?] (?:but |oh |no )?(?:wait|actually|sorry|oops|hold on)|\. no ,|correction|i meant?|scratch that|make that"
    r"|on (?:second thought|reflection|closer [a-z]+)|let me (?:reconsider|correct)|looking again|(?:my answer|revising that) to) "
)
_DELIBERATION = re.compile(
    r" (?:let's|let me|let us|need to|i will|i'll|i should|step 1|first ,|to determine|to identify|okay|hmm|thinking|the user) "
)


def claims(text: str) -> list[Claim]:
    """Every mention or group of mentions, in order."""
    found = []
    for group in _GROUP.finditer(text):
        start, end = group.span()
        found.append(Claim(group[0], _stance(text[max(start - REACH, 0) : start], text[end : end + REACH]), start, end))
    return found


def last_clause(text: str) -> str:
    start = _CLAUSE_START.match(text)
    return text[start.end() :] if start else text


def without_rejected_lists(text: str) -> str:
    """Drop lists under a heading that denies them all, such as "Not observed: A, B"."""
    return _REJECTED_LIST.sub(" \n", text)


def after_correction(text: str) -> str:
    """What follows the last change of mind, or nothing if there was none."""
    _, *later = _CORRECTION.split(text)
    return " " + later[-1] if later else ""


def is_cut_off(text: str) -> bool:
    """Whether this is untagged reasoning that stops in mid-sentence."""
    return (
        not re.search(r"(?:[.!)\]}✓✗|]|(?<! and )(?<! or )[A-Z]) $", text[-8:])
        and _DELIBERATION.search(text) is not None
    )


@lru_cache(maxsize=1024)  # A model caught in a loop repeats the same context thousands of times.
def _stance(before: str, after: str) -> Stance:
    clause = last_clause(before)
    contexts = {"before": before, "clause": clause, "around": f"{clause}@{after}"}
    for stance, context, pattern in _RULES:
        if pattern.match(after) if context == "after" else pattern.search(contexts[context]):
            return stance
    return Stance.NAMED
