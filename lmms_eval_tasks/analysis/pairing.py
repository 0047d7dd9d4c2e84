"""A probe's or a guided task's run, paired clip by clip with the same model's run of the base task."""

from collections import Counter
from typing import Any

from lmms_eval_tasks.analysis.intervals import means, scene_numbers
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.paired import Figure, Pair
from lmms_eval_tasks.tasks.variants import BASE


def base_of(run: Run, runs: list[Run]) -> Run | None:
    """The model's one run of the base task on the same clips. Of several, the one from the same command."""
    own = run.signature

    def is_base(other: Run) -> bool:
        base = other.signature
        same_task = (base.kind, base.variant, base.version, base.hash) == (own.kind, BASE, own.version, own.hash)
        same_frames = own.variant.is_blind or (base.input, base.frames) == (own.input, own.frames)
        same_wording = base.prompt_origin == own.prompt_origin and base.pixels in ("", own.pixels)
        return same_task and same_frames and same_wording and other.model == run.model and not other.tally.withheld

    bases = list(filter(is_base, runs))
    if len(bases) > 1:
        bases = [base for base in bases if base.stamp == run.stamp]
    return bases[0] if len(bases) == 1 else None


def paired_figures(run: Run, base: Run) -> dict[str, dict[str, Any]]:
    """Each figure with its interval, its meaning, and what a model that ignores the video would get."""
    kind, variant = run.signature.kind, run.signature.variant
    pairs = [
        Pair(kind, base.records[clip_id, 0], [run.records[clip_id, turn] for turn in range(variant.rotations)])
        for clip_id in run.tally.ids
        if (clip_id, 0) in base.records
    ]
    if not pairs:
        return {}
    scenes = scene_numbers(pair.before.item.scene for pair in pairs)
    found = means({figure.name: list(map(figure.of, pairs)) for figure in variant.figures}, scenes)
    constant = [] if variant.is_guided else _with_the_best_constant_answer(pairs)
    return {
        figure.name: {**found[figure.name], "meaning": figure.meaning, "ignoring_the_video": _mean(figure, constant)}
        for figure in variant.figures
    }


def _with_the_best_constant_answer(pairs: list[Pair]) -> list[Pair]:
    steady = Counter(pair.before.item.gold for pair in pairs if pair.after.item.gold == pair.before.item.gold)
    answer = steady.most_common(1)[0][0] if steady else pairs[0].before.item.gold
    return [
        Pair(kind, before._replace(parsed=answer), [turn._replace(parsed=answer) for turn in turns])
        for kind, before, turns in pairs
    ]


def _mean(figure: Figure, pairs: list[Pair]) -> float | None:
    values = [value for value in map(figure.of, pairs) if value is not None]
    return sum(values) / len(values) if values else None
