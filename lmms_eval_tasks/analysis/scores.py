"""Each run's metrics, with their intervals."""

from collections.abc import Sequence

import numpy as np

from lmms_eval_tasks.analysis.intervals import Estimate, by_scene, estimates, scene_numbers
from lmms_eval_tasks.runs.run import Run


def scene_counts(run: Run) -> np.ndarray:
    """The run's counts, summed to a row for each scene."""
    tally = run.tally
    return by_scene(tally.counts, scene_numbers(run.records[clip_id, 0].item.scene for clip_id in tally.ids))


def metrics_of(runs: Sequence[Run]) -> list[dict[str, Estimate]]:
    """The runs are of one task, on the same items."""
    metrics = runs[0].signature.kind.metrics
    formulas = {metric.name: metric.from_sums for metric in metrics}
    found = estimates(list(map(scene_counts, runs)), formulas) if runs[0].tally.ids else [{}] * len(runs)
    scored = []
    for run, intervals in zip(runs, found, strict=True):
        values = {metric.name: run.tally.value(metric) for metric in metrics}
        scored.append({name: _with_interval(value, intervals.get(name)) for name, value in values.items()})
    return scored


def _with_interval(value: float | None, resampled: Estimate | None) -> Estimate:
    if value is None or resampled is None:
        return Estimate(value=None, low=None, high=None)
    return Estimate(value=value, low=resampled["low"], high=resampled["high"])
