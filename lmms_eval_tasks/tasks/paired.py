"""What one clip adds to each figure that pairs a variant with the base task. None leaves the clip out of a figure."""

import math
from collections.abc import Callable
from typing import NamedTuple

from lmms_eval_tasks.motion.taxonomy import STATIC, Labels, ordered
from lmms_eval_tasks.tasks.items import Record
from lmms_eval_tasks.tasks.kinds import Kind
from lmms_eval_tasks.tasks.probes import ball_path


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

    @property
    def answered(self) -> bool:
        """Whether every reply holds an answer. Only then can answers be said to change or to stay."""
        return all(record.parsed for record in (self.before, *self.turns))


Measure = Callable[[Pair], float | None]


class Figure(NamedTuple):
    name: str  # As in JSON.
    heading: str
    of: Measure
    meaning: str
    fault: str = ""  # What is said of a model for which it is shown to hold on most clips.
    rival: str = ""  # Or, if this names a figure, on more clips than that one does.
    is_difference: bool = False  # From -1 to 1, and not a rate.


def right_on_both(pair: Pair) -> bool:
    return pair.before.correct and all(turn.correct for turn in pair.turns)


def same_answer(pair: Pair) -> bool | None:
    return pair.after.parsed == pair.before.parsed if pair.answered else None


def answer_holds(pair: Pair) -> bool | None:
    return None if pair.truth_changed else same_answer(pair)


def answer_follows(change: Callable[[Labels], Labels], pair: Pair) -> bool | None:
    """Whether the answer changes as the truth does. A clip whose truth stays, as a tilt in a mirror, tests nothing."""
    if not (pair.truth_changed and pair.answered):
        return None
    before, after = pair.kind.named(pair.before), pair.kind.named(pair.after)
    return after != before and after == change(before)


def answer_stays_behind(pair: Pair) -> bool | None:
    return same_answer(pair) if pair.truth_changed else None


def after_seeing_motion(measure: Measure, pair: Pair) -> float | None:
    """A model that called the moving clip static is right to say so again of the frozen one."""
    return None if pair.kind.named(pair.before) == STATIC else measure(pair)


def turns_with_the_ball(sign: int, pair: Pair) -> bool | None:
    """Whether the directions that are newly named point the ball's way or, with a `sign` of -1, the other way."""
    if not pair.answered:
        return None
    heading = ball_path(pair.after.item.id)[0]
    right, down = math.cos(heading), math.sin(heading)
    along = {"right": right, "left": -right, "down": down, "up": -down}
    newly_named = pair.kind.named(pair.after) - pair.kind.named(pair.before)
    return sign * sum(along.get(label.partition("-")[2], 0) for label in ordered(newly_named)) > 0


def frames_helped(pair: Pair) -> bool:
    return pair.before.correct and not pair.after.correct


def same_option(pair: Pair) -> bool | None:
    """Each rotation moves the options up by one letter, so one option's letters run backwards through the alphabet."""
    if not pair.answered:
        return None
    return len({(ord(str(turn.parsed)) + turn.item.rotation) % len(pair.turns) for turn in pair.turns}) == 1


def same_letter(pair: Pair) -> bool | None:
    return len({turn.parsed for turn in pair.turns}) == 1 if pair.answered else None


def gain(pair: Pair) -> int:
    return pair.after.correct - pair.before.correct


def cue_is_right(pair: Pair) -> bool:
    item = pair.after.item
    return pair.kind.answer_for(item, item.cue or frozenset()) == item.gold
