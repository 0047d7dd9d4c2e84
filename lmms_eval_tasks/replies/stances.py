"""The wording that tells how firmly a reply holds an answer, as an ordered table of rules over tokens."""

import re
from enum import IntEnum
from functools import cache, lru_cache


class Stance(IntEnum):
    DENIED = 0  # "not B"
    RAISED = 1  # "B would mean", "is it B?"
    HEDGED = 2  # "maybe B"
    DISCUSSED = 3  # "B is a rotation"
    NAMED = 4  # "the clip shows B"
    FAVOURED = 5  # "so it is B", "B fits"
    CONFIRMED = 6  # "B is correct", "I choose B", "B: yes"
    STATED = 7  # "the answer is B"


DENIED, RAISED, HEDGED, DISCUSSED, NAMED, FAVOURED, CONFIRMED, STATED = Stance

VERB = r"(?:(?!this |[a-z]+wards |sideways |lens |series )[a-z]+[a-rtv-z]s|is|can|did|do|are|have|[cw]ould|might|may)"
SEEN = r"(?:present|observed|detected|visible|seen|evident|applicable|appl(?:y|ies)|found|shown|supported)"
WRONG = r"(?:wrong|incorrect|false|absent|ruled out|excluded|eliminated|rejected|unlikely|impossible|incomplete|gone)"
_ADVERBS = r"(?: (?:[a-z]+ly|also|all|both|therefore|thus|then|still|indeed|most|here|now))*"
_WOULD_BE = rf"(?:would|should|must|will|can){_ADVERBS}(?: have to)? be"
_IS = rf"{_ADVERBS} (?:is|are|was|remains?|{_WOULD_BE}|(?:seems?|appears?|looks?|has)(?: to be)?)"
_BEST = r"(?:correct|right|best|closest|only|remaining|accurate|appropriate|likely|plausible|suitable|fitting|better)"
_OPTION = r"(?:option|choice|letter|one|match|pick|guess|fit|description|selection|response)"
_LIKELIEST = rf"most {_BEST} (?:camera )?(?:motion|movement)"
_ANSWER = rf"(?:answer|conclusion|verdict|prediction|(?:{_BEST}|my|final|selected) {_OPTION}|{_LIKELIEST})"
_FITS = r"(?:match(?:es)?|fits?|describes|captures|explains|corresponds|aligns|covers|applies|agrees|works|supports)"
_CHOOSE = r"(?:choose|select|pick|go(?:ing)? (?:with|for)|opt for|settle on|say|guess|(?:i|i'd|i'll) take)"
_NEXT = r"(?: [-:=\n\[,])* $"  # Only punctuation is left before the mention.
_END = r"(?= [^a-zA-Z0-9]| $| [A-Z] [:=?])"  # A verdict is a whole field: "no", but not "no parallax".
_FIELD = r"(?: [-:=|?(,])*(?: (?:present|applies|value|detected|confidence|score) :)?"

# The first rule that matches decides. It looks at the tokens "before" the mention, at those of them in its "clause",
# at those "after" it, or "around" it: the clause, an @ for the mention, and what follows.
_RULES = [
    # A checklist's verdicts.
    (DENIED, "after", rf"{_FIELD}(?: is| does)? (?:✗(?! [A-Z])|n / a|not {SEEN}|{WRONG}{_END})"),
    (DENIED, "after", rf"(?: [-:=|?(])+ (?:[a-z]+ly )?(?:(?:no|nope|not|none|n){_END}|no (?:evidence|sign))"),
    (DENIED, "after", rf"(?= [:=|(,]){_FIELD} 0(?:\.[0-4]\d*)?{_END}"),
    (DENIED, "clause", r"✗ $| neither $"),
    (CONFIRMED, "after", rf"{_FIELD} (?:✓(?! [A-Z])|(?:yes|y|true|correct|{SEEN}){_END})"),
    # Suppositions and questions.
    (RAISED, "clause", r" (?:if|whether|either|or|suppose|assuming|between|consider(?:ed|ing)?|weighed|check) "),
    (RAISED, "before", r" if (?!i |forced)[^.\n]* would [^.\n]*$"),
    (RAISED, "after", r"(?: ,)? or | \( or (?:maybe|perhaps|possibly)| \?"),
    # Comparisons, runners-up and views that are no longer held.
    (RAISED, "clause", r" (?:tempt|mistak|confus|impression|illusion|distinguish|resembl|compared|differ[a-z]* from)"),
    (RAISED, "clause", r" (?:such as|similar to|(?:second|next) (?:best|most|choice)|runner up|some (?:may|might)) "),
    (RAISED, "clause", r"(?<!looks)(?<!seems) like (?:an? )?$"),
    (RAISED, "clause", r" (?:thought|suspected|was going|was leaning|answer was) "),
    (RAISED, "clause", r" (?:first|initial(?:ly)?|originally|almost) (?:glance|sight|guess|answer|chose|said|pick)"),
    (RAISED, "after", r"(?: [a-z]+){0,3} (?:distractor|(?:tempting|possible|close|plausible|alternative)(?: ,)? but) "),
    # Answers given in so many words.
    (DENIED, "clause", rf" (?:not(?: [a-z]+)? (?:think|believe|{_CHOOSE})|{WRONG} (?:answer|option)s?) "),
    (STATED, "before", rf" {_ANSWER}(?: (?:to|for|that|from|among)(?: [a-z]+){{0,7}}?)?(?:{_IS})?{_ADVERBS}{_NEXT}"),
    (CONFIRMED, "before", rf" {_CHOOSE}{_NEXT}"),
    # Denials.
    (DENIED, "clause", r" (?:not?(?! only)|never|neither|nor|none|nothing|without|than|instead of|unlike|far from) "),
    (DENIED, "clause", r" (?:except|opposed to|unable|rul[a-z]+ out|(?:eliminat|exclud|reject|discard|lack)[a-z]*) "),
    (DENIED, "after", rf"(?:{_IS}| do| does| did| can)(?: be| been)?{_ADVERBS} (?:not|never|out|(?:the )?{WRONG}) "),
    (DENIED, "after", rf"{_ADVERBS} (?:{WRONG}|fails?|misses|lacks|omits|ignores) "),
    (RAISED, "after", r" (?:only [a-z]+s|[a-z]+s only) "),
    # Approval.
    (FAVOURED, "after", rf" would be (?:the |my )?(?:answer|{_BEST}|{_OPTION}) "),
    (CONFIRMED, "after", rf"(?:{_IS}| as){_ADVERBS} (?:(?:the|my)(?: most)? (?:answer|{_BEST}|{_OPTION})|correct) "),
    (FAVOURED, "after", rf"{_IS}{_ADVERBS} (?:{_BEST}|consistent|what|a good) | (?:does|remains) \."),
    (FAVOURED, "after", rf"{_ADVERBS} {_FITS} (?:[.,]|$|best|better|th[a-z]+|it|what|with|well|all|both|[a-z]+ly)"),
    (FAVOURED, "after", rf" best {_FITS} | comes closest "),
    # Definitions and doubts.
    (RAISED, "after", r"(?: [a-z]+)? (?:would|means|implies|requires|refers|involves|is when) "),
    (RAISED, "clause", r" would (?!(?:have to )?be $)"),
    (HEDGED, "clause", r" (?:maybe|perhaps|possibl[ye]|might|may|could) "),
    (HEDGED, "after", rf"{_IS}{_ADVERBS} (?:possible|a possibility) | (?:might|may|could) "),
    (HEDGED, "around", r" (?:look|seem|appear|suggest)[a-z]* [a-z ]*@[a-z ]*(?:, |\. )?(?:but|however) "),
    # Conclusions.
    (FAVOURED, "before", rf" (?:(?:it|that|this|which|motion|movement){_IS}{_ADVERBS}|{_FITS}(?: to| with)?){_NEXT}"),
    (FAVOURED, "before", rf" (?:so|therefore|thus|hence|only|elimination|leav(?:es|ing)(?: us with)?){_NEXT}"),
    # The subject of a remark, unless the remark is that it takes place.
    (NAMED, "after", rf"{_IS}{_ADVERBS} (?:{SEEN}|[a-z]+ed|clear|obvious|subtle|slight|the (?:main|dominant)) "),
    (NAMED, "after", rf"{_ADVERBS} (?:reveal|show|follow|occur|happen|dominate|begin|continue)s? "),
    (DISCUSSED, "after", rf"{_ADVERBS}(?: alone)? {VERB} | (?:all|each) (?!the|through|along|across)[a-z]"),
]

_CLAUSE_START = re.compile(
    r"(?s).* (?:[A-Z\n.!?;:,()|-]|but|so|and|because|since|while|whereas|(?:al)?though|therefore|thus|hence|which|then"
    r"|(?<!such )as(?! opposed)|yet|(?<!not )only|just|instead(?! of)|rather(?! than)|no doubt|leav(?:es|ing))(?= )"
)


def last_clause(text: str) -> str:
    start = _CLAUSE_START.match(text)
    return text[start.end() :] if start else text


@lru_cache(maxsize=1024)  # A model caught in a loop repeats the same context thousands of times.
def stance_between(before: str, after: str) -> Stance:
    """The stance towards the mention that stands between these tokens."""
    clause = last_clause(before)
    contexts = {"before": before, "clause": clause, "around": f"{clause}@{after}"}
    for stance, context, pattern in _compiled_rules():
        if pattern.match(after) if context == "after" else pattern.search(contexts[context]):
            return stance
    return NAMED


@cache  # Compiled on first use, to keep the import quick.
def _compiled_rules() -> list[tuple[Stance, str, re.Pattern[str]]]:
    return [(stance, context, re.compile(pattern)) for stance, context, pattern in _RULES]
