"""Stage 4, for a choice: the one option that a reply settles on."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ..taxonomy import LETTERS, Labels
from .claims import REACH, Claim, Stance, after_correction, claims, is_cut_off, without_rejected_lists
from .labels import read_prose
from .letters import TEXT_MARKS, mark_options
from .markup import final_text
from .names import read_label_names
from .words import tokens

_BARE = {form.format(letter): letter for letter in LETTERS for form in ("{}", "{}.", "({})", "({}).", "{})")}
_CLOSES = re.compile(r"(?:[\n.:!?]|no ,|sorry ,) [A-E](?: [.!])? $")
_SECOND_THOUGHT = re.compile(r" [.\n] (?:however|but|hmm) ")
_OPENS = re.compile(r"(?: [-,:.])* [A-E]")
_ITEM = re.compile(r"(?:^|(?<=\n)) (?:\| )?([A-D])(?= )([^\n]*)")
_APPROVAL = re.compile(r" (?:yes|correct|matches|fits|consistent|what (?:we|i) see|✓) ")
_OBJECTION = re.compile(r" (?:not|no|would|but|out|opposite|partly|partially) ")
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
    lettered = without_rejected_lists(lettered)
    found = claims(lettered)
    chosen = _declared(lettered, found)
    if not chosen and not is_cut_off(marked) and not _NONE_FITS.search(marked):
        chosen = _implied(lettered, found, _described(marked, lettered, options))
    return chosen.pop() if len(chosen) == 1 and chosen <= set(LETTERS) else None


def _declared(text: str, found: list[Claim]) -> set[str]:
    """The letters given as the answer: after a change of mind, in so many words, or at either end of the reply."""
    revision = after_correction(_SECOND_THOUGHT.sub(" . wait ", text))
    revised = claims(revision)
    if held := [claim for claim in revised if claim.stance >= Stance.FAVOURED] or _at_ends(revision, revised):
        return _letters([max(reversed(held), key=lambda claim: claim.stance)])
    stated = [claim for claim in found if claim.stance is Stance.STATED]
    if stated:  # The last statement overrides all before it, but a rival after it leaves the reply undecided.
        chosen = _letters(stated[-1:]) | _letters(found[found.index(stated[-1]) :], Stance.CONFIRMED)
    else:
        chosen = _letters(found, Stance.CONFIRMED) | _letters(_at_ends(text, found))
    return chosen - _letters(revised, Stance.DENIED)


def _at_ends(text: str, found: list[Claim]) -> list[Claim]:
    """Letters that stand alone as the reply's first or last words, unless they only head items of a walkthrough."""
    listed = {item.start(1) for item in _walkthrough(text)}
    ends = found[:1] if _OPENS.match(text) else []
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
    named = [claim for claim in found if claim.start not in listed and claim.stance >= Stance.NAMED]
    denied = _letters(found, Stance.DENIED)
    if chosen := (_letters(named) | described) - denied:
        return chosen
    # Last, the only letter that is brought up and meets no objection.
    left = _letters(found) - denied
    weak = [
        claim
        for claim in found
        if claim.stance >= Stance.HEDGED and not _OBJECTION.search(text, claim.end, claim.end + REACH)
    ]
    return left if len(denied) == len(LETTERS) - 1 or _letters(weak) == left else set()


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
        chosen |= {
            letter for letter, mark in zip(LETTERS, TEXT_MARKS, strict=True) if mark in marks and not label_sets[letter]
        }
    return chosen


def _label_set(option: str) -> Labels | None:
    try:
        return read_label_names(option)
    except ValueError:
        return None


def _letters(found: Iterable[Claim], stance: Stance | None = None) -> set[str]:
    return {mark for claim in found if stance in (None, claim.stance) for mark in claim.marks if mark.isupper()}
