"""Stage 4, for labels: the primitives that a reply says the clip shows."""

import re

from ..taxonomy import PRIMITIVES, STATIC, Labels
from .claims import Stance, after_correction, claims, is_cut_off
from .markup import final_text
from .motions import MARKS, mark_motions
from .names import listed_names
from .words import tokens

_PRIMITIVE_OF = {mark: primitive for primitive, mark in MARKS.items()}
_ECHO = re.compile(r"(?: [,;\n]| and| or)* ".join(MARKS.values()))
_REJECTS = re.compile(
    r" (?:not (?:present|observed|detected|seen|applicable)|not apply|absent|rejected|ruled out|excluded|candidates"
    r"|alternatives|considered)(?: [a-z]+)? :[^a-z.]*(?= )"
)
_HEADING = re.compile(
    r" (?:answer|conclusion|summary|verdict|overall ,|final(?: [a-z]+){0,2} :|(?:primitives?|labels?|names)"
    r"(?: that)?(?: [a-z]+)?(?: is| are| :)|(?:therefore|thus|hence|so)(?: ,)?(?= :| the (?:camera )?(?:motions?|movements?) (?:is|are)))(?= )"
)
_LIST = r"[A-Z](?:(?: [,;+&\n.]| and| with| an?){0,4} [A-Z])*"
_OPENING_LIST = re.compile(rf"(?: [^a-zA-Z]| is| are)* ({_LIST})(?= [\n.\]]| $| because)")
_LIST_LINE = re.compile(r"(?:[A-Z,;+&. ]|and)*")
_ADDITION = re.compile(r" (?:also|then|additionally)(?: [a-z,]+){0,4} [A-O]|\n [A-O] [:(-]")


def parse_labels(reply: str | None) -> Labels:
    """The primitives that a reply names, as given: a contradictory set is not repaired."""
    text = final_text(reply)
    labels, other_words = listed_names(text)
    if other_words or "/" in text or len(labels) == len(PRIMITIVES):
        return read_prose(tokens(text))
    return labels


def read_prose(text: str) -> Labels:
    """The primitives that tokens affirm."""
    in_film_terms, is_final = _affirmed(mark_motions(text, paraphrases=False))
    if is_final:
        return in_film_terms
    paraphrased, _ = _affirmed(mark_motions(text, paraphrases=True))
    labels = in_film_terms | {label for label in paraphrased if not _explains(label, in_film_terms)}
    return labels if "static" in in_film_terms else labels - STATIC or labels


def _explains(paraphrase: str, named: Labels) -> bool:
    """Whether everyday wording only glosses a named move, as in "tilt-up: the camera moves upward"."""
    way = paraphrase.partition("-")[2]
    circles = way in ("left", "right") and any(label.startswith("arc") for label in named)
    return circles or any(label.partition("-")[2] == way for label in named)


def _affirmed(text: str) -> tuple[Labels, bool]:
    """The primitives affirmed in marked text, and whether they were set apart as the whole answer."""
    text = _REJECTS.sub("", _ECHO.sub("", text))
    _, *headed = _HEADING.split(text)
    for passage in (after_correction(text), *reversed(headed)):
        if labels := _listed(passage) or _claimed(passage):
            return labels, bool(_listed(passage))
    if labels := _listed(text):
        return labels, True
    return frozenset() if is_cut_off(text) else _claimed(text), False


def _listed(text: str) -> Labels:
    """A bare list that closes or opens a passage. The rest explains it, and may mention other moves to do so."""
    lines = text.strip().split("\n")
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
    found = [claim for claim in claims(text) if not (re.search(" or | / ", claim.marks) and len(set(filter(str.isupper, claim.marks))) > 1)]
    firm = _primitives("".join(claim.marks for claim in found if claim.stance >= Stance.NAMED))
    hedged = [claim.marks for claim in found if claim.stance is Stance.HEDGED]
    return firm or _primitives(hedged[0] if len(hedged) == 1 else "")


def _primitives(marks: str) -> Labels:
    return frozenset(_PRIMITIVE_OF[mark] for mark in marks if mark in _PRIMITIVE_OF)
