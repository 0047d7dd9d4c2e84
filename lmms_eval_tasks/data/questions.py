"""Four-way questions for clips that come with labels alone."""

import random
import re
from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate

from lmms_eval_tasks.data.clips import Clip
from lmms_eval_tasks.motion.taxonomy import LETTERS, Labels, ordered, valid_sets

STEM = "Identify the camera motion depicted in the video using standard cinematographic terminology."
OPTION_LINE = re.compile(r"^[ \t]*\(([A-D])\)[ \t]*(.*\S)", re.MULTILINE)
WHEELS = 64


def question_text(options: Sequence[str]) -> str:
    """A question in the release's wording."""
    return "\n".join([STEM, "Options:", *(f"({letter}) {text}" for letter, text in zip(LETTERS, options, strict=True))])


def option_text(labels: Labels) -> str:
    *first, last = (label.replace("-", " ") for label in ordered(labels))
    return f"{', '.join(first)} and {last}" if first else last


def rotated(clip: Clip, steps: int) -> tuple[str, list[str], str]:
    """The question, options and answer, with each option moved up by `steps` letters and no other change."""
    if not steps:
        return clip.question, clip.options, clip.answer
    options = clip.options[steps:] + clip.options[:steps]
    question = OPTION_LINE.sub(lambda line: f"({line[1]}) {options[LETTERS.index(line[1])]}", clip.question)
    return question, options, LETTERS[LETTERS.index(clip.answer) - steps]


def make_distractors(golds: Mapping[str, Labels]) -> dict[str, list[str]]:
    """Three wrong options for each clip id: valid label sets of the answer's size, as in the paper.

    Drawn uniformly, they would give the answer away as the set that is most common in the data. So the sets lie round
    a wheel, each on an arc as long as it is common, and the options are four points a quarter turn apart, the first
    somewhere on the answer's arc (systematic sampling). Whichever four come up, each is the answer equally often.
    """
    wheels = {size: _wheels(size, Counter(golds.values())) for size in set(map(len, golds.values()))}
    distractors = {}
    for clip_id, gold in golds.items():
        rng = random.Random(f"distractors {clip_id}")
        sets, edges = rng.choice(wheels[len(gold)])
        at = sets.index(gold)
        start, quarter = rng.randrange(edges[at], edges[at + 1]), edges[-1] // 4
        others = [sets[bisect(edges, (start + turn * quarter) % edges[-1]) - 1] for turn in (1, 2, 3)]
        distractors[clip_id] = [option_text(labels) for labels in rng.sample(others, 3)]
    return distractors


def _wheels(size: int, counts: Counter[Labels]) -> list[tuple[list[Labels], list[int]]]:
    """The label sets of one size in several orders, with the edges of their arcs."""
    sets = valid_sets(size)
    most, total = max(counts[labels] for labels in sets), sum(counts[labels] for labels in sets)
    # No arc may pass a quarter turn, or two options would be alike: where one would, the rarer sets are padded.
    padding, room = max(0, 4 * most - total), max(1, most * len(sets) - total)
    arcs = {labels: 4 * (counts[labels] * room + (most - counts[labels]) * padding) for labels in sets}
    sets = [labels for labels in sets if arcs[labels]]
    orders = [random.Random(f"wheel {number}").sample(sets, len(sets)) for number in range(WHEELS)]
    return [(order, [0, *accumulate(arcs[labels] for labels in order)]) for order in orders]


def with_answer(distractors: Sequence[str], gold: Labels, letter: str) -> list[str]:
    """The four options, with the right one at `letter`."""
    at = LETTERS.index(letter)
    return [*distractors[:at], option_text(gold), *distractors[at:]]
