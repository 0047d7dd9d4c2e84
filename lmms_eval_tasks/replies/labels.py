"""Stage 4, for labels: the primitives that a reply says the clip shows."""

import re
from itertools import takewhile

from lmms_eval_tasks.motion.taxonomy import MOST_LABELS, STATIC, Labels
from lmms_eval_tasks.replies.doubts import CORRECTION, ends_in_doubt, stops_mid_thought
from lmms_eval_tasks.replies.motions import MARKS, MOVING, mark_motions
from lmms_eval_tasks.replies.names import breaks_off, listed_names
from lmms_eval_tasks.replies.passages import read_reply
from lmms_eval_tasks.replies.stances import HEDGED, NAMED, REJECTED_LIST, claims
from lmms_eval_tasks.replies.words import any_of, tokens

# The prompt's list of names, in its order. After the fifth they are optional, as an echo may be cut off.
_NEXT_NAME = r"(?: [,;\n]| and| or)* "
_ECHO = re.compile(_NEXT_NAME.join("ABCDE") + "".join(f"(?:{_NEXT_NAME}{mark})?" for mark in "FGHIJKLMNO"))
_HEADING = any_of(
    "answer|conclusion|conclude|result :|summary|verdict|overall ,|final :|final list|label is|labels are"
    "|labels :|primitive is|primitives are|primitives :|that applies is|that apply are|so the motion is|therefore :"
)
_OPENING_LIST = re.compile(r"(?: [-:\[\n,]| is)*((?: [A-Z](?: [,;+&]| and| with| a){0,3})+)(?= [\n.\]]| $| because)")
_LIST_LINE = re.compile(r"(?:[A-Z,;+&. ]|and)*| ?(?!not? )[a-z]+(?: [a-z]+| [YZ])? ?")  # A name may be made up.
_ADDITION = re.compile(r" (?:also|then|additionally)(?: [a-z,]+){0,4} [A-O]|\n [A-O] [:(-]")
# Primitives are named by the camera's own axes, so a camera that "rises" as it looks straight down goes backward.
_LOOKING_DOWN = any_of("from a bird is eye|maintaining a bird is eye|maintaining a steady bird is eye")
_ALONG_THE_LENS = {"crane-up": "dolly-out", "crane-down": "dolly-in"}


def parse_labels(reply: str | None, *, cut_off: bool = False) -> Labels:
    """The primitives that a reply names, as given: a contradictory set is not repaired.

    With `cut_off`, the reply hit the token budget: only an answer that opens it, or follows closed reasoning, counts.
    """
    return read_reply(reply, _read_if_whole if cut_off else _read, cut_off) or frozenset()


def _read_if_whole(passage: str) -> Labels:
    return frozenset() if breaks_off(passage) else _read(passage)


def _read(passage: str) -> Labels:
    labels, other_words = listed_names(passage)
    parts = "-".join(labels).split("-")
    has_rivals = "/" in passage and len(set(parts)) < len(parts)  # In "pan-left/truck-left", the slash means "or".
    if not other_words and not has_rivals and len(labels) <= MOST_LABELS:  # A plain list. More may be an echo.
        return labels
    text = tokens(passage)
    return read_prose(text, _ALONG_THE_LENS if _LOOKING_DOWN.search(text) else {})


def read_prose(text: str, renamed: dict[str, str]) -> Labels:
    """The primitives that tokens affirm, in film terms or in everyday words. Those of the latter are `renamed`."""
    marked, terms = mark_motions(text)
    marks = _affirmed(marked)
    labels = _primitives(marks)
    named = labels if terms == marked else labels & _primitives(_affirmed(terms))
    if MOVING in marks or labels != STATIC:  # "It stays in place and pans left" is not static.
        labels -= STATIC
    described = {label for label in labels - named if not any(_explains(label, term, marked) for term in named)}
    return named | {renamed.get(label, label) for label in described}


def _explains(paraphrase: str, term: str, marked: str) -> bool:
    """Whether everyday wording only explains a film term, as in "tilt-up: the camera moves upward"."""
    way = paraphrase.partition("-")[2]
    is_alike = term.endswith(f"-{way}") or (term.startswith("arc") and way in ("left", "right"))
    # Joined to that term or to a push, as in "moves forward and left", it is a move of its own.
    mark, partner = MARKS[paraphrase], f"[{MARKS[term]}{MARKS['dolly-in']}{MARKS['dolly-out']}]"
    return is_alike and not re.search(f"{mark} (?:and|while) {partner}|{partner} (?:and|while) {mark}", marked)


def _affirmed(text: str) -> str:
    """The marks affirmed after a correction, or else under the last heading that has any, or else anywhere."""
    text = REJECTED_LIST.sub(" \n", _ECHO.sub("", text))
    revision = CORRECTION.split(text)[-1] if CORRECTION.search(text) else ""
    earlier = [] if ends_in_doubt(text) else [*reversed(_HEADING.split(text)[1:]), text]
    for passage in earlier if " also " in revision else [revision, *earlier]:
        marks = _listed(passage) or ("" if stops_mid_thought(passage) else _claimed(passage))
        if _primitives(marks):
            return marks
    return ""


def _listed(text: str) -> str:
    """A bare list that closes or opens a passage. The rest explains it, and may mention other moves to do so."""
    lines = text.strip().split("\n")
    if _primitives(closing := "".join(takewhile(_LIST_LINE.fullmatch, reversed(lines)))):
        return closing
    opening = _OPENING_LIST.match(text)
    is_whole = opening and _primitives(opening[1]) and not _ADDITION.search(text, opening.end())
    return opening[1] + "".join(filter(_LIST_LINE.fullmatch, lines)) if opening and is_whole else ""


def _claimed(text: str) -> str:
    """What prose affirms. A hedge or a remark counts only as the reply's single guess."""
    found = [claim for claim in claims(text) if " or " not in claim.marks and " / " not in claim.marks]
    firm = "".join(claim.marks for claim in found if claim.stance >= NAMED)
    guesses = [claim.marks for claim in found if claim.stance == HEDGED]
    return firm + guesses[0] if len(guesses) == 1 and not _primitives(firm) else firm


def _primitives(marks: str) -> Labels:
    return frozenset(primitive for primitive, mark in MARKS.items() if mark in marks)
