"""Stage 4, for a choice: the one option that a reply settles on."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise

from lmms_eval_tasks.motion.taxonomy import LETTERS, Labels
from lmms_eval_tasks.replies.claims import REACH, Claim, claims, without_rejected_lists
from lmms_eval_tasks.replies.doubts import (
    SECOND_THOUGHT,
    after_correction,
    breaks_off,
    ends_in_doubt,
    is_finished,
    stops_mid_thought,
)
from lmms_eval_tasks.replies.labels import read_prose
from lmms_eval_tasks.replies.letters import TEXT_MARKS, mark_options, only_letters
from lmms_eval_tasks.replies.names import read_label_names
from lmms_eval_tasks.replies.passages import read_reply
from lmms_eval_tasks.replies.stances import CONFIRMED, DENIED, DISCUSSED, FAVOURED, HEDGED, NAMED, STATED, Stance
from lmms_eval_tasks.replies.words import tokens

_BARE = {form.format(letter): letter for letter in LETTERS for form in ("{}", "{}.", "({})", "({}).", "{})")}
_OPENS = re.compile(r"(?: [-,:.])* [A-E](?!(?: , [A-E]){0,2}(?: ,)? and [A-E] \w)")  # Not "A and B move left".
_CLOSES = re.compile(r"(?:[\n.:!?]|no ,|sorry ,) [A-E](?: [.!])? $")
_ITEM = re.compile(r"(?m)^ (?:\| )?([A-D])(?= )(.*)")
_APPROVAL = re.compile(r" (?:yes|correct|right direction|matches|fits|consistent|what (?:we|i) see|✓) ")
_OBJECTION = re.compile(r" (?:not|no|would|but|out|opposite|partly|partially) ")
_NONE_FITS = re.compile(r" (?:none|neither) of (?:the|these|those|them) (?!other)| no option | not (?:listed|among) ")


def parse_choice(reply: str | None, options: Sequence[str], *, cut_off: bool = False) -> str | None:
    """The letter that a reply chooses among four options, or None unless it clearly chooses one.

    With `cut_off`, the reply hit the token budget: only an answer that opens it, or follows closed reasoning, counts.
    """
    if isinstance(options, str) or len(options) != len(LETTERS):
        raise ValueError(f"expected a list of {len(LETTERS)} option texts, got {options!r}")
    return _BARE.get(reply or "") or read_reply(reply, partial(_read, options), cut_off)


def _read(options: Sequence[str], passage: str) -> str | None:
    if passage in _BARE:
        return _BARE[passage]
    marked = without_rejected_lists(mark_options(tokens(passage), options))
    if breaks_off(marked):
        return None
    chosen = _declared(only_letters(marked, options))
    if not (chosen or stops_mid_thought(marked) or ends_in_doubt(marked) or _NONE_FITS.search(marked)):
        chosen = _implied(marked, options)
    return chosen.pop() if len(chosen) == 1 and chosen <= set(LETTERS) else None


def _declared(text: str) -> set[str]:
    """The letters given as the answer: after a change of mind, in so many words, or at either end of the reply."""
    revision = after_correction(SECOND_THOUGHT.sub(" . wait ", text))
    revised = claims(revision)
    if held := [claim for claim in revised if claim.stance >= FAVOURED] or _at_ends(revision, revised):
        return _letters([max(reversed(held), key=lambda claim: claim.stance)])
    found = claims(text)
    # The last statement overrides all before it, but a rival after it leaves the reply undecided.
    stated = [claim for claim in found if claim.stance is STATED][-1:]
    if ends_in_doubt(text[stated[0].start :] if stated else text):
        return set()
    since = found[found.index(stated[0]) :] if stated else found
    chosen = _letters(stated or _at_ends(text, found)) | _letters(since, CONFIRMED)
    if chosen and text[found[-1].end :] in (" ", " . "):
        chosen |= _letters(found[-1:], FAVOURED)
    return chosen - _letters(revised, DENIED)


def _at_ends(text: str, found: list[Claim]) -> list[Claim]:
    """Letters that stand alone as the reply's first or last words, unless they only head items of a walkthrough."""
    listed = {item.start(1) for item in _walkthrough(text)}
    opens = _OPENS.match(text) and found[0].stance is not FAVOURED  # "A fits" leaves room for "and so does B".
    ends = (found[:1] if opens else []) + (found[-1:] if _CLOSES.search(text[-REACH:]) else [])
    return [claim for claim in ends if claim.stance >= NAMED and claim.start not in listed]


def _walkthrough(text: str) -> list[re.Match[str]]:
    """Lines that take up the options in turn. A lone letter above remarks on the others is an answer instead."""
    items: dict[int, re.Match[str]] = {}
    for first, second in pairwise(_ITEM.finditer(text)):
        is_answer = first.start() == 0 and not first[2].strip(" .") and second[2].strip(" .")
        if ord(second[1]) == ord(first[1]) + 1 and not is_answer:
            items |= {first.start(): first, second.start(): second}
    return list(items.values())


def _implied(marked: str, options: Sequence[str]) -> set[str]:
    """The letters that a reply favours, names or describes without calling them its answer."""
    text = only_letters(marked, options)
    found, items = claims(text), _walkthrough(text)
    approved = {item[1] for item in items if _APPROVAL.search(item[2]) and not _OBJECTION.search(item[2])}
    if favoured := approved | _letters(found, FAVOURED):
        return favoured
    if 0 < len(items) < len(LETTERS) and not is_finished(text):  # It was still going through the options.
        return set()
    listed = {item.start(1) for item in items}
    named = [claim for claim in found if claim.stance >= NAMED and claim.start not in listed]
    denied = _letters(found, DENIED)
    described = _by_primitives(text, options) | _by_text(marked, options)
    if chosen := (_letters(named) | described) - denied:
        return chosen
    # Last, a letter that is the only one left standing: the other three are denied, or nothing is said against it.
    left = _letters(found) - denied
    weak = _letters(found, HEDGED) | (set() if _OBJECTION.search(text) else _letters(found, DISCUSSED))
    return left if len(denied) == len(LETTERS) - 1 or weak == left else set()


def _by_primitives(text: str, options: Sequence[str]) -> set[str]:
    """The options whose set of primitives is the one that the reply describes."""
    prose = _ITEM.sub("", text) if _walkthrough(text) else text
    labels = read_prose(re.sub("[A-E]", "option", prose))
    return {letter for letter, option in zip(LETTERS, options, strict=True) if _label_set(option) == labels}


def _by_text(marked: str, options: Sequence[str]) -> set[str]:
    """The options that are no set of primitives, and whose text the reply affirms."""
    others = {TEXT_MARKS[index]: LETTERS[index] for index, option in enumerate(options) if not _label_set(option)}
    found = [claim for claim in claims(marked) if claim.stance >= DISCUSSED] if others else []
    marks = _letters([claim for claim in found if claim.stance is STATED][-1:] or found)
    return {letter for mark, letter in others.items() if mark in marks}


def _label_set(option: str) -> Labels | None:
    try:
        return read_label_names(option)
    except ValueError:
        return None


def _letters(found: Iterable[Claim], stance: Stance | None = None) -> set[str]:
    return {mark for claim in found if stance in (None, claim.stance) for mark in claim.marks if mark.isupper()}
