"""A probe's or a guided task's row, paired clip by clip with the same model's row of the base task."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from lmms_eval_tasks.analysis.intervals import Estimate, mean_difference, mean_rate, scene_numbers
from lmms_eval_tasks.analysis.scores import Row
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.paired import Figure, Pair
from lmms_eval_tasks.tasks.signature import Signature
from lmms_eval_tasks.tasks.variants import BASE


def partner(row: Row, candidates: Sequence[Row]) -> Row | None:
    """The same model's one row on the same clips. Of several, a whole one, or one of the same seed or command."""
    run, ids = row.first, set(row.first.tally.ids)
    found = [other for other in candidates if other.first.model == run.model and ids & set(other.first.tally.ids)]
    for is_closer in (
        lambda other: not other.partial,
        lambda other: other.task == other.signature.task,
        lambda other: other.stamp == run.stamp,
        lambda other: other.seed == run.seed,
    ):
        found = [other for other in found if is_closer(other.first)] or found
    return found[0] if len(found) == 1 else None


def pair_probes(rows: Sequence[Row]) -> None:
    for row in rows:
        signature = row.first.signature
        if not signature.variant.figures:
            continue
        if base := partner(row, [other for other in rows if _is_base(other.first.signature, signature)]):
            row.entry.update(_paired(row, base))
        else:
            row.entry["notes"].append("not paired: that needs exactly one run of the base task by this model")


def _is_base(base: Signature, own: Signature) -> bool:
    same_task = (base.kind, base.variant, base.version, base.hash) == (own.kind, BASE, own.version, own.hash)
    same_frames = own.variant.is_blind or (base.input, base.frames) == (own.input, own.frames)
    same_wording = base.prompt_origin == own.prompt_origin and base.pixels in ("", own.pixels)
    return same_task and same_frames and same_wording


def _paired(row: Row, base: Row) -> dict[str, Any]:
    """Each figure with its interval, its meaning and what a constant answer gets; and the fault that they prove."""
    variant, by_seed = row.first.signature.variant, {run.seed: run for run in base.runs}
    pairs = [pair for run in row.runs for pair in _pairs(run, by_seed.get(run.seed, base.first))]
    constant = [] if variant.is_guided else _with_the_best_constant_answer(pairs)
    figures = {
        figure.name: {
            **_measure(figure, pairs),
            "meaning": figure.meaning,
            "ignoring_the_video": _measure(figure, constant)["value"],
        }
        for figure in variant.figures
    }
    if not any(pair.after.parsed if variant.is_guided else pair.answered for pair in pairs):
        return {"paired": figures, "finding": "no answers"}
    faults = (figure.fault for figure in variant.figures if figure.fault and _is_proven(figure, figures))
    return {"paired": figures, "finding": next(faults, "")}


def _pairs(run: Run, base: Run) -> list[Pair]:
    kind, turns = run.signature.kind, range(run.signature.variant.rotations)
    shared = (clip_id for clip_id in run.tally.ids if (clip_id, 0) in base.records)
    return [Pair(kind, base.records[clip_id, 0], [run.records[clip_id, turn] for turn in turns]) for clip_id in shared]


def _measure(figure: Figure, pairs: Sequence[Pair]) -> dict[str, Any]:
    """A clip counts once, with its mean over the seeds."""
    by_clip: dict[tuple[str, str | None], list[float]] = defaultdict(list)
    for pair in pairs:
        if (value := figure.of(pair)) is not None:
            by_clip[pair.before.item.id, pair.before.item.scene].append(value)
    if not by_clip:
        return {**Estimate(value=None, low=None, high=None), "clips": 0}
    values, scenes = np.array(list(map(fmean, by_clip.values()))), scene_numbers(scene for _, scene in by_clip)
    return {**(mean_difference if figure.is_difference else mean_rate)(values, scenes), "clips": len(values)}


def _is_proven(figure: Figure, figures: dict[str, dict[str, Any]]) -> bool:
    """Whether its whole interval lies above its rival's or, if it has none, says that it holds for most clips."""
    low, bar = figures[figure.name]["low"], figures[figure.rival]["high"] if figure.rival else 0.5
    return low is not None and low > bar


def _with_the_best_constant_answer(pairs: list[Pair]) -> list[Pair]:
    steady = Counter(pair.before.item.gold for pair in pairs if pair.after.item.gold == pair.before.item.gold)
    answer = steady.most_common(1)[0][0] if steady else pairs[0].before.item.gold
    return [
        Pair(kind, before._replace(parsed=answer), [turn._replace(parsed=answer) for turn in turns])
        for kind, before, turns in pairs
    ]
