"""Stage 4, for a choice: the one option that a reply settles on."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ..taxonomy import LETTERS, Labels
from .claims import REACH, Claim, Stance, after_correction, claims, is_cut_off
from .labels import read_prose
from .letters import TEXT_MARKS, mark_options
from .markup import final_text
from .names import read_label_names
from .words import tokens

_BARE = {form.format(letter): letter for letter in LETTERS for form in ("{}", "{}.", "({})", "({}).", "{})")}
_CLOSES = re.compile(r"[\n.:!?] ([A-E])(?: [.!])? $")
_ITEM = re.compile(r"(?:^|(?<=\n)) (?:\| )?([A-D])(?= )([^\n]*)")
_APPROVAL = re.compile(r" (?:yes|correct|matches|fits|consistent|what (?:we|i) see|✓) ")
_OBJECTION = re.compile(r" (?:not|no|would|but|partly|partially) ")
_COMMENT = re.compile(r"(?: [a-z]+ly| also)? (?!as |this )(?:[a-z]+s|[cw]ould|can|might|may|did|are|do|have|not) ")
_NONE_FITS = re.compile(r" (?:none|neither) of (?:the |these |those )(?!other)| no option | not (?:listed|among) ")


def parse_choice(reply: str | None, options: Sequence[str]) -> str | None:
    """The letter that a reply chooses among four options, or None unless it clearly chooses one."""
    if isinstance(options, str) or len(options) != len(LETTERS):
        raise ValueError(f"expected a list of {len(LETTERS)} option texts, got {options!r}")
    if reply in _BARE:
        return _BARE[reply]
    text = final_text(reply).strip()
    if text in _BARE or not text:
        return _BARE.get(text)
    marked, phrases = mark_options(tokens(text), options)
    # Letters are judged with the options' texts back in place, as ordinary words.
    lettered = marked.translate({ord(mark): phrase.strip() for mark, phrase in zip(TEXT_MARKS, phrases, strict=True)})
    found = claims(lettered)
    chosen = _declared(lettered, found)
    if not chosen and not is_cut_off(marked) and not _NONE_FITS.search(marked):
        chosen = _implied(lettered, found, _described(marked, lettered, options))
    return chosen.pop() if len(chosen) == 1 and chosen <= set(LETTERS) else None


def _declared(text: str, found: list[Claim]) -> set[str]:
    """The letters given as the answer: after a change of mind, in so many words, or at either end of the reply."""
    revision = after_correction(text)
    revised = claims(revision)
    if any(claim.stance >= Stance.FAVOURED for claim in revised) or _CLOSES.search(revision):
        text, found, withdrawn = revision, revised, set()
        if max(claim.stance for claim in found) <= Stance.FAVOURED:
            return _letters([claim for claim in found if claim.stance >= Stance.NAMED][-1:])
    else:
        withdrawn = _letters(revised, Stance.DENIED)
    stated = [claim for claim in found if claim.stance is Stance.STATED]
    if stated:
        return _letters(stated[-1:]) - withdrawn
    return (_letters(found, Stance.CONFIRMED) or _letters(_at_ends(text, found))) - withdrawn


def _at_ends(text: str, found: list[Claim]) -> list[Claim]:
    """Letters that stand alone as the reply's first or last words, unless they only head items of a walkthrough."""
    listed = {item.start(1) for item in _walkthrough(text)}
    ends = [claim for claim in found[:1] if claim.start == 1 and not _COMMENT.match(text, claim.end)]
    if _CLOSES.search(text[-REACH:]):
        ends += found[-1:]
    return [claim for claim in ends if claim.stance >= Stance.NAMED and claim.start not in listed]


def _walkthrough(text: str) -> list[re.Match[str]]:
    """Lines that take up the options in turn. A lone letter above remarks on the others is an answer instead."""
    items = {}
    for first, second in pairwise(_ITEM.finditer(text)):
        is_answer = first.start() == 0 and len(first[2]) <= len(" . ") < len(second[2])
        if ord(second[1]) == ord(first[1]) + 1 and not is_answer:
            items |= {first.start(): first, second.start(): second}
    return list(items.values())


def _implied(text: str, found: list[Claim], described: set[str]) -> set[str]:
    """The letters that a reply favours or names without calling them its answer."""
    items = _walkthrough(text)
    approved = {item[1] for item in items if _APPROVAL.search(item[2]) and not _OBJECTION.search(item[2])}
    if favoured := approved | _letters(found, Stance.FAVOURED):
        return favoured
    listed = {item.start(1) for item in items}
    # A letter that is the subject of a remark, as in "B is a rotation", is discussed and not yet chosen.
    named = [claim for claim in found if claim.start not in listed and not _COMMENT.match(text, claim.end)]
    denied = _letters(found, Stance.DENIED)
    if chosen := (_letters(named, Stance.NAMED) | described) - denied:
        return chosen
    left = _letters(found) - denied
    return left if len(denied) == len(LETTERS) - 1 or _letters(named, Stance.HEDGED) == left else set()


def _described(marked: str, lettered: str, options: Sequence[str]) -> set[str]:
    """The options that a reply gives in words: primitives by their set, any other option by its text."""
    label_sets = dict(zip(LETTERS, map(_label_set, options), strict=True))
    chosen = set()
    if any(label_sets.values()):
        prose = re.sub("[A-E]", "option", _ITEM.sub("", lettered) if _walkthrough(lettered) else lettered)
        labels = read_prose(prose)
        chosen = {letter for letter, label_set in label_sets.items() if label_set == labels}
    if not all(label_sets.values()):
        found = [claim for claim in claims(marked) if claim.stance >= Stance.NAMED]
        marks = _letters([claim for claim in found if claim.stance is Stance.STATED][-1:] or found)
        chosen |= {letter for letter, mark in zip(LETTERS, TEXT_MARKS, strict=True) if mark in marks and not label_sets[letter]}
    return chosen


def _label_set(option: str) -> Labels | None:
    try:
        return read_label_names(option)
    except ValueError:
        return None


def _letters(found: Iterable[Claim], stance: Stance | None = None) -> set[str]:
    return {mark for claim in found if stance in (None, claim.stance) for mark in claim.marks if mark.isupper()}
