"""Stage 4, for labels: the primitives that a reply says the clip shows."""

import re

from lmms_eval_tasks.motion.taxonomy import MOST_LABELS, STATIC, Labels
from lmms_eval_tasks.replies.claims import Claim, after_correction, claims, is_cut_off, opening, without_rejected_lists
from lmms_eval_tasks.replies.markup import final_text, has_closed_reasoning
from lmms_eval_tasks.replies.motions import MARKS, mark_motions
from lmms_eval_tasks.replies.names import listed_names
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
_INVENTED_NAME = re.compile(r" ?(?!not? )[a-z]+ (?:[a-z]+|Z) ?")  # Such as "focus pull".
_OBJECTION = re.compile(r"[B-O] [-:|?] (?:there is )?not? (?!parallax|Z)")
_ADDITION = re.compile(r" (?:also|then|additionally)(?: [a-z,]+){0,4} [A-O]|\n [A-O] [:(-]")


def parse_labels(reply: str | None, *, cut_off: bool = False) -> Labels:
    """The primitives that a reply names, as given: a contradictory set is not repaired.

    With `cut_off`, the reply hit the token budget: only an answer that opens it, or follows closed reasoning, counts.
    """
    text = final_text(reply)
    labels, other_words = listed_names(text)
    if other_words or "/" in text or len(labels) > MOST_LABELS:  # Not a plain list, or perhaps an echo.
        words = tokens(text)
        labels = read_prose(words)
        if cut_off and not has_closed_reasoning(reply) and labels != read_prose(opening(words)):
            return frozenset()
    return labels


def read_prose(text: str) -> Labels:
    """The primitives that tokens affirm, in film terms or in everyday words."""
    named, is_complete = _affirmed(mark_motions(text, paraphrases=False))
    if is_complete:
        return named
    marked = mark_motions(text, paraphrases=True)
    added = {label for label in _affirmed(marked)[0] if not any(_glosses(label, term, marked) for term in named)}
    return named | (added - STATIC) or frozenset(added)  # "It stays in place and pans left" is not static.


def _glosses(paraphrase: str, term: str, marked: str) -> bool:
    """Whether everyday wording only explains a film term, as in "tilt-up: the camera moves upward"."""
    way = paraphrase.partition("-")[2]
    if term.startswith("arc") and way in ("left", "right"):
        return True
    pair = f"[{MARKS[paraphrase]}{MARKS[term]}]"
    return term.partition("-")[2] == way and not re.search(f"{pair} (?:and|while) {pair}", marked)


def _affirmed(text: str) -> tuple[Labels, bool]:
    """The primitives affirmed in marked text, and whether they were set apart as the whole answer."""
    text = without_rejected_lists(_ECHO.sub("", text))
    _, *headed = _HEADING.split(text)
    revision = after_correction(text)
    for passage in ("" if " also " in revision else revision, *reversed(headed), text):
        if labels := _listed(passage):
            return labels, True
        if not is_cut_off(passage) and (labels := _claimed(passage)):
            return labels, False
    return frozenset(), False


def _listed(text: str) -> Labels:
    """A bare list that closes or opens a passage. The rest explains it, and may mention other moves to do so."""
    lines = text.strip().split("\n")
    if all(_LIST_LINE.fullmatch(line) or _INVENTED_NAME.fullmatch(line) for line in lines):
        return _primitives(text)
    closing = []
    while lines and _LIST_LINE.fullmatch(lines[-1]):
        closing.append(lines.pop())
    if labels := _primitives("".join(closing)):
        return labels
    opening = _OPENING_LIST.match(text)
    if not opening or _ADDITION.search(text, opening.end()):
        return frozenset()
    return _primitives(opening[1] + "".join(filter(_LIST_LINE.fullmatch, lines)))


def _claimed(text: str) -> Labels:
    """What prose affirms. A hedge or a remark counts only as the reply's single guess."""
    found = [claim for claim in claims(text) if not _is_undecided(claim)]
    if len(found) > 1:  # In a checklist, "dolly-in: no change of size" is a no. Alone it could be a reason for a yes.
        found = [claim for claim in found if not _OBJECTION.match(text, claim.start)]
    firm = [claim.marks for claim in found if claim.stance >= NAMED]
    hedged = [claim.marks for claim in found if claim.stance in (HEDGED, DISCUSSED)]
    return _primitives("".join(firm)) or _primitives(hedged[0] if len(hedged) == 1 else "")


def _is_undecided(claim: Claim) -> bool:
    """A slash may separate a list, so it means "or" only between rivals, which share a move or a direction."""
    if " or " in claim.marks:
        return len(set(filter(str.isupper, claim.marks))) > 1
    parts = [part for label in _primitives(claim.marks) for part in label.split("-")]
    return "/" in claim.marks and len(set(parts)) < len(parts)


def _primitives(marks: str) -> Labels:
    return frozenset(_PRIMITIVE_OF[mark] for mark in marks if mark in _PRIMITIVE_OF)
