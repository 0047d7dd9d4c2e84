"""Stage 3: how firmly a reply holds each answer that it mentions. In the text, a capital letter marks a mention."""

import re
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from lmms_eval_tasks.replies.grammar import AUXILIARIES, CLAUSE_STARTS, VERB
from lmms_eval_tasks.replies.vocabulary import listed
from lmms_eval_tasks.replies.words import without_manner

# The stances, from the weakest to the firmest.
DENIED = 0  # "not B"
RAISED = 1  # "B would mean", "is it B?"
HEDGED = 2  # "maybe B", or a remark such as "B is a rotation"
NAMED = 3  # "the clip shows B"
FAVOURED = 4  # "so it is B", "B fits"
CONFIRMED = 5  # "B is correct", "I choose B", "B: yes"
STATED = 6  # "the answer is B"


class Claim(NamedTuple):
    marks: str  # Several for a group, such as "A , B or C".
    stance: int
    start: int


def _pairs(firsts: str, seconds: str) -> str:
    return "|".join(f"{first} {second}" for first in listed(firsts) for second in listed(seconds))


_SEEN = "present|observed|detected|visible|seen|evident|applicable|apply|applies|found|shown|supported"
_WRONG = "wrong|incorrect|false|absent|ruled out|excluded|eliminated|rejected|unlikely|impossible|incomplete|gone"
_BEST = "correct|right|best|closest|accurate|appropriate|likely|plausible|suitable|fitting|matching|better|remaining"
_OPTION = "answer|option|choice|letter|match|pick|guess|fit|description|selection|response"
_ANSWER = "answer|conclusion|verdict|prediction|" + _pairs(f"{_BEST}|final|selected|only", f"{_OPTION}|one")
_FITS = "match|matches|fit|fits|describes|captures|explains|corresponds|aligns|covers|applies|agrees|works|supports"

# The first row with a phrase in its place gives the stance. A mention has four places: the "clause" that leads up to
# it, the last words "before" it, the first words "after" it, and the whole "field" that a checklist gives it.
_CUES = [
    (DENIED, "field", f"0|no|nope|not|none|n|✗|no evidence|does not apply|{_WRONG}|{_pairs('not', _SEEN)}"),
    (CONFIRMED, "field", "yes|y|true|correct|✓"),
    (RAISED, "clause", "if|whether|either|or|suppose|assuming|between|consider|considered|considering|weighed|check"),
    (RAISED, "clause", "tempting|mistake|mistaken|confuse|confused|impression|illusion|distinguishes|such|unlikely"),
    (RAISED, "clause", "compared|resembles|similar|different|second best|next best|runner up|some might|first guess"),
    (RAISED, "clause", "i thought|first thought|suspected|was going|was leaning|answer was|first glance|might pick"),
    (RAISED, "after", "or|, or|( or|?|distractor|best distractor|closest alternative|tempting|different|less|least"),
    (DENIED, "clause", "not think|not believe|not choose|not pick|not say|wrong answer|incorrect option|least|hardly"),
    (STATED, "before", f"{_ANSWER}|{_pairs(_ANSWER, 'would')}"),
    (CONFIRMED, "before", "choose|select|pick|go with|going with|go for|opt for|settle on|say|guess|take"),
    (DENIED, "clause", "no|not|never|neither|nor|none|nothing|without|than|instead of|unlike|far from|except|opposed"),
    (DENIED, "clause", "✗|unable|rule out|rules out|ruled out|ruling out|eliminate|exclude|excludes|reject|lacks"),
    (DENIED, "after", f"not|never|out|hardly|partially|fails|misses|lacks|omits|ignores|{_WRONG}"),
    (FAVOURED, "after", _pairs("would", f"{_ANSWER}|correct|best")),
    (CONFIRMED, "after", f"{_ANSWER}|{_OPTION}|correct|one that|one ."),
    (RAISED, "after", f"would|they would|means|implies|requires|involve|involves|when|partly|{_pairs(_FITS, 'only')}"),
    (FAVOURED, "after", f"{_BEST}|{_FITS}|consistent|what|good|comes closest|does .|remains .|: no parallax"),
    (FAVOURED, "before", "it would|that would|wait|actually|sorry|correction|mean|meant|make that|second thought"),
    (RAISED, "clause", "would|like|first chose|first said|almost"),
    (HEDGED, "clause", "maybe|perhaps|possibly|possible|might|may|could|hint"),
    (HEDGED, "after", "possible|possibility|might|may|could|: no"),
    (FAVOURED, "before", f"it|this|which|motion|movement|so|therefore|thus|hence|only|elimination|leaves|{_FITS}"),
    (NAMED, "after", f"{_SEEN}|reveals|shows|follows|occurs|happens|begins|continues|clear|main|used|combined"),
]
_RULES = [(stance, place, listed(phrases)) for stance, place, phrases in _CUES]
_FILLERS = AUXILIARIES - {"would", "was"} | listed("|the|a|an|my|also|all|still|then|alone")  # Cues leave these out.

_REACH = 100  # Characters read on each side of a mention. The bound keeps the work linear.
_WHOLE_FIELD = r"(?: [a-z0]+)*(?= \W| $| [A-Z] [:=?])"  # "B: no", but not "B: no parallax".
_FIELD = re.compile(rf"(?: [-:=|?(,])*(?: [a-z]+ :)?( [✓✗](?! [A-Z])| 0(?=\.[0-4])|{_WHOLE_FIELD})")
_REMARK = re.compile(rf"(?: alone)? {VERB} ")
_SUPPOSED = re.compile(r" if (?!i |forced)[^.\n]* would [^.\n]*$")
_CONCEDED = re.compile(r" (?:look|seem|appear|suggest)[a-z ]*@[a-z ]*(?:, |\. )?(?:but|however) ")
_LIKEWISE = re.compile(r"@(?:(?<= so is @)|(?<= so does @)|(?<= as is @)|(?<= likewise @)|(?: is)? (?:too|as well \.))")
# Mentions joined by a conjunction share one stance, except where a new clause starts: "A, and B is wrong".
_CONJUNCTION = r"(?! , and [A-Z] (?:is|has|does) )(?: ,)?(?: (?:and|n?or|with|[/&+])){1,3}(?: an?)?"
_GROUP = re.compile(rf"[A-Z](?:(?: , [A-Z]){{0,14}}{_CONJUNCTION} [A-Z])*")
REJECTED_LIST = re.compile(  # A heading that denies all under it, such as "Not observed: A, B".
    rf" (?<![A-Z] )(?<![A-Z] [:=-] )(?:not (?:{_SEEN})|{_WRONG}|(?<=\n )no|candidates|alternatives?|considered)"
    r"(?:(?: [a-z]+)? :|(?= \n [A-Z] \n))(?: [\n\[])*(?: [A-Z](?![a-z ]{0,20}[:=])(?: [,/]| and| or| \n(?! \n))*)+"
)


def claims(text: str) -> list[Claim]:
    """Every mention or group of mentions, in order."""
    found: list[Claim] = []
    for start, end in (group.span() for group in _GROUP.finditer(text)):
        before, after = text[max(start - _REACH, 0) : start].rpartition(" .")[2], text[end : end + _REACH]
        is_likewise = found and _LIKEWISE.search(f"{before}@{after}")  # "A is possible, and so is B".
        found.append(Claim(text[start:end], found[-1].stance if is_likewise else _stance(before, after), start))
    return found


@lru_cache(maxsize=1024)  # A model caught in a loop repeats the same context thousands of times.
def _stance(before: str, after: str) -> int:
    if _SUPPOSED.search(before):
        return RAISED
    lead, rest, field = _gist(before.rstrip(" -:=[,\n")), _gist(after), _FIELD.match(after)
    clause = [*takewhile(lambda word: word not in CLAUSE_STARTS and not word.isupper(), _gist(before)[::-1])][::-1]
    phrases = {
        "clause": [*clause, *map(" ".join, pairwise(clause))],
        "before": [" ".join(lead[-length:]) for length in (1, 2, 3)],
        "after": [" ".join(rest[:length]) for length in (1, 2, 3)] + [after.strip()],
        "field": [" ".join(without_manner(field[1].split()))] if field else [],
    }
    otherwise = HEDGED if _REMARK.match(after) or _CONCEDED.search(f"{before}@{after}") else NAMED
    return next((stance for stance, place, cues in _RULES if not cues.isdisjoint(phrases[place])), otherwise)


def _gist(text: str) -> list[str]:
    return without_manner([word for word in text.split(" ") if word not in _FILLERS])
