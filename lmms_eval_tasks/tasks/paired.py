"""What one clip adds to each figure that pairs a variant with the base task. None leaves the clip out of a figure."""

from collections.abc import Callable
from typing import NamedTuple

from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.tasks.items import Record
from lmms_eval_tasks.tasks.kinds import Kind


class Pair(NamedTuple):
    """One model's replies about one clip."""

    kind: Kind
    before: Record  # In the base task.
    turns: list[Record]  # In the variant, one for each rotation of the options.

    @property
    def after(self) -> Record:
        return self.turns[0]

    @property
    def truth_changed(self) -> bool:
        return self.after.item.labels != self.before.item.labels


Measure = Callable[[Pair], float | None]


class Figure(NamedTuple):
    name: str  # As in JSON.
    heading: str
    of: Measure
    meaning: str


def right_on_both(pair: Pair) -> bool:
    return pair.before.correct and all(turn.correct for turn in pair.turns)


def same_answer(pair: Pair) -> bool:
    return pair.after.parsed == pair.before.parsed


def answer_holds(pair: Pair) -> bool | None:
    return None if pair.truth_changed else same_answer(pair) and bool(pair.after.parsed)


def answer_follows(change: Callable[[Labels], Labels], pair: Pair) -> bool | None:
    """Whether the answer changes as the truth does. A clip whose truth stays, as a tilt in a mirror, tests nothing."""
    if not pair.truth_changed:
        return None
    before, after = pair.kind.named(pair.before), pair.kind.named(pair.after)
    return bool(before) and after != before and after == change(before)


def answer_stays_behind(pair: Pair) -> bool | None:
    return same_answer(pair) if pair.truth_changed else None


def frames_helped(pair: Pair) -> bool:
    return pair.before.correct and not pair.after.correct


def same_option(pair: Pair) -> bool:
    """Each rotation moves the options up by one letter, so one option's letters run backwards through the alphabet."""
    chosen = {turn.parsed and (ord(str(turn.parsed)) + turn.item.rotation) % len(pair.turns) for turn in pair.turns}
    return len(chosen) == 1 and bool(pair.after.parsed)


def same_letter(pair: Pair) -> bool:
    return len({turn.parsed for turn in pair.turns}) == 1


def gain(pair: Pair) -> int:
    return pair.after.correct - pair.before.correct


def cue_is_right(pair: Pair) -> bool:
    item = pair.after.item
    return pair.kind.answer_for(item, item.cue or frozenset()) == item.gold
