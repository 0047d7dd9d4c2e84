"""Stage 4, for a choice: the one option that a reply settles on."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from lmms_eval_tasks.motion.taxonomy import LETTERS
from lmms_eval_tasks.replies.doubts import CORRECTION, SECOND_THOUGHT, ends_in_doubt, is_finished, stops_mid_thought
from lmms_eval_tasks.replies.labels import read_prose
from lmms_eval_tasks.replies.letters import mark_options, read_option
from lmms_eval_tasks.replies.passages import read_reply
from lmms_eval_tasks.replies.stances import CONFIRMED, DENIED, FAVOURED, HEDGED, NAMED, RAISED, STATED, Claim, claims
from lmms_eval_tasks.replies.words import any_of, tokens

_BARE = {form.format(letter): letter for letter in LETTERS for form in ("{}", "{}.", "({})", "({}).", "{})")}
_OPENS = re.compile(r"(?: [-,:.])* [A-E](?!(?: , [A-E]){0,2}(?: ,)? and [A-E] \w)")  # Not "A and B move left".
_CLOSES = re.compile(r"[\n.:!?] [A-E](?: [.!])? $")
_ITEM = re.compile(r"(?m)^ (?:\| )?([A-D])(?= )(.*)")
_APPROVAL = any_of("yes|correct|right direction|best|matches|fits|consistent|what we see|✓")
_OBJECTION = any_of("not|no|would|but|out|opposite|partly|partially")
_NONE_FITS = any_of("none of the options|none of these|none of the above|none of them|no option|not listed|not among")


def parse_choice(reply: str | None, options: Sequence[str], *, cut_off: bool = False) -> str | None:
    """The letter that a reply chooses among four options, or None unless it clearly chooses one.

    With `cut_off`, the reply hit the token budget: only an answer that opens it, or follows closed reasoning, counts.
    """
    if isinstance(options, str) or len(options) != len(LETTERS):
        raise ValueError(f"expected a list of {len(LETTERS)} option texts, got {options!r}")
    return _BARE.get(reply or "") or read_reply(reply, partial(_read, options), cut_off, options)


def _read(options: Sequence[str], passage: str) -> str | None:
    if passage in _BARE:
        return _BARE[passage]
    text = mark_options(tokens(passage), options)
    items = _walkthrough(text)
    found = [_in_its_place(claim, text, items) for claim in claims(text)]
    chosen = _declared(text, found)
    is_undecided = stops_mid_thought(text) or (0 < len(items) < len(LETTERS) and not is_finished(text))
    if not (chosen or is_undecided or ends_in_doubt(text, SECOND_THOUGHT) or _NONE_FITS.search(text)):
        chosen = _letters(found, FAVOURED) or _implied(_ITEM.sub("", text) if items else text, found, options)
    return chosen.pop() if len(chosen) == 1 and chosen <= set(LETTERS) else None


def _walkthrough(text: str) -> dict[int, str]:
    """Where lines take up the options in turn, and what each says. A lone first letter is an answer instead."""
    items: dict[int, str] = {}
    for first, second in pairwise(_ITEM.finditer(text)):
        is_answer = first.start() == 0 and not first[2].strip(" .") and second[2].strip(" .")
        if ord(second[1]) == ord(first[1]) + 1 and not is_answer:
            items |= {first.start(1): first[2], second.start(1): second[2]}
    return items


def _in_its_place(claim: Claim, text: str, items: dict[int, str]) -> Claim:
    """A letter that heads an item is held as the item says. One that opens or closes the reply is its answer."""
    if claim.start in items and claim.stance not in (DENIED, CONFIRMED):
        is_approved = _APPROVAL.search(items[claim.start]) and not _OBJECTION.search(items[claim.start])
        return claim._replace(stance=FAVOURED if is_approved else RAISED)
    opens = claim.stance == NAMED and (opening := _OPENS.match(text)) and opening.end() > claim.start
    closes = NAMED <= claim.stance < CONFIRMED and _CLOSES.match(text, claim.start - 2)
    return claim._replace(stance=CONFIRMED) if opens or closes else claim


def _declared(text: str, found: list[Claim]) -> set[str]:
    """The letters held after a second thought, or else those given as the answer from the last statement on."""
    turn = max((cue.end() for cue in SECOND_THOUGHT.finditer(text)), default=len(text))
    revised = [claim for claim in found if claim.start >= turn]
    weakest = FAVOURED if revised and CORRECTION.search(text) else CONFIRMED  # After a mere "but", it is a rival.
    if held := [claim for claim in revised if claim.stance >= weakest]:
        return _letters([max(reversed(held), key=lambda claim: claim.stance)], FAVOURED)
    start = max((claim.start for claim in found if claim.stance == STATED), default=0)
    chosen = _letters([claim for claim in found if claim.start >= start], CONFIRMED)
    last_word = [claim for claim in found[-1:] if text[claim.start + 1 :] in (" ", " . ")]  # Such as "so C".
    chosen |= _letters(revised + last_word, FAVOURED) if chosen else set()
    is_reopened = ends_in_doubt(text[start:], SECOND_THOUGHT if start else CORRECTION)
    return set() if is_reopened else chosen - _letters(revised, DENIED, DENIED)


def _implied(prose: str, found: list[Claim], options: Sequence[str]) -> set[str]:
    """The letters that a reply names or describes, or else the only one that it leaves standing."""
    labels = read_prose(re.sub("[A-E]", "option", prose), renamed={})
    described = {LETTERS[index] for index, option in enumerate(options) if read_option(option)[1] == labels}
    denied = _letters(found, DENIED, DENIED)
    if chosen := (_letters(found, NAMED) | described) - denied:
        return chosen
    left = _letters(found, RAISED) - denied
    is_a_guess = left == _letters(found, HEDGED) and not _OBJECTION.search(prose)
    return left if is_a_guess or len(denied) == len(LETTERS) - 1 else set()


def _letters(found: list[Claim], weakest: int, firmest: int = STATED) -> set[str]:
    return {mark for claim in found if weakest <= claim.stance <= firmest for mark in claim.marks if mark.isupper()}
