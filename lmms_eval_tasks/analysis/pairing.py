"""A probe's or a guided task's run, paired clip by clip with the same model's run of the base task."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lmms_eval_tasks.analysis.diagnosis import option_labels
from lmms_eval_tasks.analysis.intervals import means, scene_numbers
from lmms_eval_tasks.motion.taxonomy import LETTERS, Labels
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.probes import PROBES
from lmms_eval_tasks.tasks.records import Item, Record

FIGURES = {
    "right_on_both": "right on both",
    "as_it_should": "changes as it should",
    "unchanged": "does not change",
    "gain": "gain over unguided",
    "cues_alone": "cues alone",
}
MEANINGS = {
    "mirror": (
        "Right on the clip and on its mirror image.",
        "Where mirroring changes the truth, left and right swap in the answer. Low means it cannot tell them apart.",
        "The same answer although the truth changed: the direction was not seen.",
    ),
    "reverse": (
        "Right on the clip played forwards and backwards.",
        "On moving clips, every direction swaps in the answer. Low means it does not use the order of the frames.",
        "The same answer although the truth changed: the order of the frames was ignored.",
    ),
    "freeze": (
        "Right on the clip, and says static for one frame shown eight times.",
        "On moving clips, an answer of motion turns into static.",
        "The same answer with the motion taken out: it was guessed from what one frame shows.",
    ),
    "distractor": (
        "Right with and without a ball crossing the picture.",
        "The answer holds, as the truth does. Low means that it takes a subject's motion for the camera's.",
        "The same answer, or none both times. Here that is good only beside a high accuracy.",
    ),
    "blind": (
        "Right with the frames and without them. Above chance means that the options give answers away.",
        "Right with the frames but not without them: the share of questions on which the video helped.",
        "The same answer with no frames at all: the video made no difference.",
    ),
    "circular": (
        "Right in the base run and in all four rotations of the options.",
        "The letter follows one option through all four rotations.",
        "The same letter in all four rotations: it picks a position, not an option.",
    ),
    "guided": (
        "Accuracy with the measured motion in the prompt, less accuracy without it.",
        "Accuracy of just repeating the cues or, in the 4-way task, of the one option that overlaps them most.",
    ),
}


def base_of(run: Run, runs: list[Run]) -> Run | None:
    """The model's one run of the base task on the same clips. Of several, the one from the same command."""

    def is_base(other: Run) -> bool:
        a, b = run.signature, other.signature
        same_task = (a.kind, a.version, a.hash, "") == (b.kind, b.version, b.hash, b.variant)
        return same_task and a.input in (b.input, "none") and other.model == run.model and not other.tally.withheld

    bases = list(filter(is_base, runs))
    if len(bases) > 1:
        bases = [base for base in bases if base.stamp == run.stamp]
    return bases[0] if len(bases) == 1 else None


def paired_figures(run: Run, base: Run) -> dict[str, dict[str, Any]]:
    """Each figure with its interval, its meaning, and what a model that ignores the video would get."""
    variant = run.signature.variant
    rotations = range(len(LETTERS) if variant == "circular" else 1)
    ids = [clip_id for clip_id in run.tally.ids if (clip_id, 0) in base.records]
    pairs = [(base.records[clip_id, 0], [run.records[clip_id, turn] for turn in rotations]) for clip_id in ids]
    if not pairs:
        return {}
    rows = [_figures(variant, before, after) for before, after in pairs]
    scenes = scene_numbers(before.item.scene for before, _ in pairs)
    found = means({name: [row[name] for row in rows] for name in rows[0]}, scenes)
    ignoring = list(_ignoring_the_video(variant, pairs))
    return {
        name: {**estimate, "meaning": MEANINGS[variant][index], "ignoring_the_video": ignoring[index]}
        for index, (name, estimate) in enumerate(found.items())
    }


def _figures(variant: str, before: Record, turns: list[Record]) -> dict[str, float | None]:
    """One clip's part in each figure, or None where it has none."""
    after = turns[0]
    if variant == "guided":
        return {"gain": after.correct - before.correct, "cues_alone": _cue_is_right(after.item)}
    unchanged: bool | None = after.parsed == before.parsed
    should: bool | None
    if variant == "circular":
        chosen = {turn.parsed and turn.item.options[LETTERS.index(str(turn.parsed))] for turn in turns}
        should, unchanged = len(chosen) == 1 and bool(after.parsed), len({turn.parsed for turn in turns}) == 1
    elif variant == "blind":
        should = before.correct and not after.correct
    elif variant == "distractor":
        should = unchanged and bool(after.parsed)
    elif after.item.gold == before.item.gold:  # Such as a tilt in a mirror, which tests nothing.
        should = unchanged = None
    else:
        should = bool(before.parsed) and not unchanged and after.parsed == PROBES[variant].labels(Labels(before.parsed))
    right = before.correct and all(turn.correct for turn in turns)
    return {"right_on_both": right, "as_it_should": should, "unchanged": unchanged}


def _cue_is_right(item: Item) -> bool:
    cue = item.cue or frozenset()
    if not item.options:
        return cue == item.gold
    overlaps = [len(cue & labels) / max(1, len(cue | labels)) for labels in map(option_labels, item.options)]
    best = [letter for letter, overlap in zip(LETTERS, overlaps, strict=True) if overlap == max(overlaps)]
    return best == [item.gold]


def _ignoring_the_video(variant: str, pairs: list[tuple[Record, list[Record]]]) -> Iterator[float | None]:
    """The figures of the best constant answer, which is found by trying it."""
    if variant == "guided":
        yield from (None, None)
        return
    steady = Counter(before.item.gold for before, turns in pairs if turns[0].item.gold == before.item.gold)
    answer = steady.most_common(1)[0][0] if steady else pairs[0][0].item.gold
    rows = [
        _figures(variant, before._replace(parsed=answer), [turn._replace(parsed=answer) for turn in turns])
        for before, turns in pairs
    ]
    for name in rows[0]:
        values = [value for row in rows if (value := row[name]) is not None]
        yield sum(values) / len(values) if values else None
