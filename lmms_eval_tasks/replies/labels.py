"""Stage 4, for labels: the primitives that a reply says the clip shows."""

import re
from itertools import takewhile

from lmms_eval_tasks.motion.taxonomy import MOST_LABELS, STATIC, Labels
from lmms_eval_tasks.replies.claims import Claim, claims, without_rejected_lists
from lmms_eval_tasks.replies.directions import plainer_directions
from lmms_eval_tasks.replies.doubts import after_correction, ends_in_doubt, stops_mid_thought
from lmms_eval_tasks.replies.motions import MARKS, MOVING, find_motions, with_marks
from lmms_eval_tasks.replies.names import listed_names
from lmms_eval_tasks.replies.passages import read_reply
from lmms_eval_tasks.replies.stances import DISCUSSED, HEDGED, NAMED
from lmms_eval_tasks.replies.words import tokens

_PRIMITIVE_OF = {mark: primitive for primitive, mark in MARKS.items()}
# The prompt's list of names, in its order. After the fifth they are optional, as an echo may be cut off.
_NEXT_NAME = r"(?: [,;\n]| and| or)* "
_ECHO = re.compile(_NEXT_NAME.join("ABCDE") + "".join(f"(?:{_NEXT_NAME}{mark})?" for mark in "FGHIJKLMNO"))
_HEADING = re.compile(
    r" (?:answer|conclusion|conclude|result :|summary|verdict|overall ,|final(?: [a-z]+){0,2} :"
    r"|(?:primitives?|labels?|names)(?: that)?(?: [a-z]+)? (?:is|are|:)"
    r"|(?:therefore|thus|hence|so)(?: ,)?(?= :| the (?:camera )?(?:motion|movement)s? (?:is|are))"
    r"|therefore ,(?= [A-Z]))(?= )"
)
_OPENING_LIST = re.compile(
    r"(?: [-:\[\n,]| is| are)* ([A-Z](?:(?: [,;+&\n.]| and| with| an?){0,4} [A-Z])*)(?= [\n.\]]| $| because)"
)
_LIST_LINE = re.compile(r"(?:[A-Z,;+&. ]|and)*")
_INVENTED_NAME = re.compile(r" ?(?!not? )[a-z]+ (?:[a-z]+|[YZ]) ?")  # Such as "focus pull".
_OBJECTION = re.compile(r"[B-O] [-:|?] (?:there is )?not? (?!parallax|[YZ])")
_ADDITION = re.compile(r" (?:also|then|additionally)(?: [a-z,]+){0,4} [A-O]|\n [A-O] [:(-]")


def parse_labels(reply: str | None, *, cut_off: bool = False) -> Labels:
    """The primitives that a reply names, as given: a contradictory set is not repaired.

    With `cut_off`, the reply hit the token budget: only an answer that opens it, or follows closed reasoning, counts.
    """
    return read_reply(reply, _read, cut_off) or frozenset()


def _read(passage: str) -> Labels:
    labels, other_words = listed_names(passage)
    if other_words or "/" in passage or len(labels) > MOST_LABELS:  # Not a plain list, or perhaps an echo.
        return read_prose(tokens(passage))
    return labels


def read_prose(text: str) -> Labels:
    """The primitives that tokens affirm, in film terms or in everyday words."""
    text = plainer_directions(text)
    motions = find_motions(text)
    marks, is_complete = _affirmed(with_marks(text, [motion for motion in motions if motion.is_term]))
    named = _primitives(marks)
    if is_complete or all(motion.is_term for motion in motions):
        return named
    marked = with_marks(text, motions)
    marks, _ = _affirmed(marked)
    added = {label for label in _primitives(marks) if not any(_glosses(label, term, marked) for term in named)}
    if named or MOVING in marks or added != STATIC:  # "It stays in place and pans left" is not static.
        added -= STATIC
    return named | added


def _glosses(paraphrase: str, term: str, marked: str) -> bool:
    """Whether everyday wording only explains a film term, as in "tilt-up: the camera moves upward"."""
    way = paraphrase.partition("-")[2]
    explains = term.endswith(f"-{way}") or (term.startswith("arc") and way in ("left", "right"))
    # Joined to that term or to a push, as in "moves forward and left", it is a move of its own.
    mark, partner = MARKS[paraphrase], f"[{MARKS[term]}{MARKS['dolly-in']}{MARKS['dolly-out']}]"
    return explains and not re.search(f"{mark} (?:and|while) {partner}|{partner} (?:and|while) {mark}", marked)


def _affirmed(text: str) -> tuple[str, bool]:
    """The marks that a text affirms, and whether they were set apart as the whole answer."""
    text = without_rejected_lists(_ECHO.sub("", text))
    _, *headed = _HEADING.split(text)
    revision = after_correction(text)
    passages = ["" if " also " in revision else revision]
    if not ends_in_doubt(text):
        passages += [*reversed(headed), text]
    marks = ""
    for passage in passages:
        if _primitives(listed := _listed(passage)):
            return listed, True
        marks = "" if stops_mid_thought(passage) else _claimed(passage)
        if _primitives(marks):
            break
    return marks, False


def _listed(text: str) -> str:
    """A bare list that closes or opens a passage. The rest explains it, and may mention other moves to do so."""
    lines = text.strip().split("\n")
    if all(_LIST_LINE.fullmatch(line) or _INVENTED_NAME.fullmatch(line) for line in lines):
        return text
    closing = "".join(takewhile(_LIST_LINE.fullmatch, reversed(lines)))
    if _primitives(closing):
        return closing
    opening = _OPENING_LIST.match(text)
    if not opening or _ADDITION.search(text, opening.end()):
        return ""
    return opening[1] + "".join(filter(_LIST_LINE.fullmatch, lines))


def _claimed(text: str) -> str:
    """What prose affirms. A hedge or a remark counts only as the reply's single guess."""
    found = [claim for claim in claims(text) if not _is_undecided(claim)]
    if len(found) > 1:  # In a checklist, "dolly-in: no change of size" is a no. Alone it could be a reason for a yes.
        found = [claim for claim in found if not _OBJECTION.match(text, claim.start)]
    firm = "".join(claim.marks for claim in found if claim.stance >= NAMED)
    guesses = [claim.marks for claim in found if claim.stance in (HEDGED, DISCUSSED)]
    return firm + guesses[0] if len(guesses) == 1 and not _primitives(firm) else firm


def _is_undecided(claim: Claim) -> bool:
    """A slash may separate a list, so it means "or" only between rivals, which share a move or a direction."""
    if " or " in claim.marks:
        return len(set(filter(str.isupper, claim.marks))) > 1
    parts = [part for label in _primitives(claim.marks) for part in label.split("-")]
    return "/" in claim.marks and len(set(parts)) < len(parts)


def _primitives(marks: str) -> Labels:
    return frozenset(_PRIMITIVE_OF[mark] for mark in marks if mark in _PRIMITIVE_OF)
