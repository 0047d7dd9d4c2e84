"""95% intervals: Clopper and Pearson's, on as many clips as the sample is worth.

Clips of one scene tend to be right or wrong together, so they tell less than as many lone clips would. Korn and
Graubard (1998) allow for that with an effective sample size. Its variance comes from a jackknife over the scenes.
A single scene gives no interval.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TypedDict

import numpy as np
from scipy.special import betaincinv, stdtrit

from lmms_eval_tasks.tasks.metrics import INSTANCE_ACCURACY, ITEMS, Metric

METHOD = "Clopper-Pearson with Korn-Graubard effective sample size"
TAIL = 0.025
PRIOR_CLIPS = 2  # As many as Agresti and Coull add to either side of a proportion.
TRACE = 1e-9  # What the jackknife leaves of a scene, so that a primitive found only there keeps its F1.

Formula = Callable[[np.ndarray], np.ndarray]


class Estimate(TypedDict):
    value: float | None
    low: float | None
    high: float | None


def scene_numbers(scenes: Iterable[str | None]) -> np.ndarray:
    """A number for each clip's scene. A clip without one stands alone."""
    numbers: dict[str | int, int] = {}
    return np.array([numbers.setdefault(scene or index, len(numbers)) for index, scene in enumerate(scenes)], int)


def by_scene(counts: np.ndarray, scenes: np.ndarray) -> np.ndarray:
    """Rows of counts for clips, summed to a row for each scene."""
    order = np.argsort(scenes, kind="stable")
    return np.add.reduceat(counts[order], np.flatnonzero(np.diff(scenes[order], prepend=-1)))


def metric_interval(metric: Metric, value: float, tables: Sequence[np.ndarray]) -> Estimate:
    """For a metric's mean over runs. Each run's table has a row of counts for each of the same scenes.

    F1 is treated as a proportion of its ceiling. Lucky guesses of single primitives hide how far a model's real hits
    come by scene, so the clips are never taken to be worth more for F1 than for accuracy.
    """
    sizes, ceiling = tables[0][:, ITEMS], metric.ceiling(tables[0].sum(0))
    if len(sizes) < 2 or not ceiling:
        return Estimate(value=value, low=None, high=None)
    clips = _worth_for(lambda sums: metric.from_sums(sums) / ceiling, tables, sizes)
    if not metric.is_rate:
        clips = min(clips, _worth_for(INSTANCE_ACCURACY.from_sums, tables, sizes))
    low, high = _clopper_pearson(min(value / ceiling, 1), clips)
    return Estimate(value=value, low=low * ceiling, high=max(value, high * ceiling))


def mean_rate(values: np.ndarray, scenes: np.ndarray) -> Estimate:
    """The mean of a value from 0 to 1 for each clip."""
    value, table = float(values.mean()), _totals_and_sizes(values, scenes)
    if len(table) < 2:
        return Estimate(value=value, low=None, high=None)
    low, high = _clopper_pearson(value, _worth_for(_mean, [table], table[:, 1]))
    return Estimate(value=value, low=low, high=high)


def mean_difference(differences: np.ndarray, scenes: np.ndarray) -> Estimate:
    """The mean of a paired difference from -1 to 1 for each clip.

    That is the rate of gains less the rate of losses. Their two intervals are combined by Zou and Donner's (2008)
    method of variance estimates recovery.
    """
    value, table = float(differences.mean()), _totals_and_sizes(differences, scenes)
    if len(table) < 2:
        return Estimate(value=value, low=None, high=None)
    gains, losses = np.maximum(differences, 0).mean(), np.maximum(-differences, 0).mean()
    clips = _effective_clips(_jackknife_variance(_mean, [table]), gains + losses - value**2, table[:, 1])
    (gains_low, gains_high), (losses_low, losses_high) = _clopper_pearson(gains, clips), _clopper_pearson(losses, clips)
    # No clip is both, so the two rates are correlated as two cells of a multinomial are.
    correlation = -np.sqrt(gains * losses / ((1 - gains) * (1 - losses))) if gains and losses else 0

    def reach(of_gains: float, of_losses: float) -> float:
        return float(np.sqrt(of_gains**2 + of_losses**2 - 2 * correlation * of_gains * of_losses))

    low = value - reach(gains - gains_low, losses_high - losses)
    high = value + reach(gains_high - gains, losses - losses_low)
    return Estimate(value=value, low=max(low, -1.0), high=min(high, 1.0))


def _totals_and_sizes(values: np.ndarray, scenes: np.ndarray) -> np.ndarray:
    return by_scene(np.column_stack([values, np.ones(len(values))]), scenes)


def _mean(sums: np.ndarray) -> np.ndarray:
    return sums[..., 0] / sums[..., 1]


def _jackknife_variance(formula: Formula, tables: Sequence[np.ndarray]) -> float:
    """Of the formula's mean over the tables, as each scene in turn is left out."""
    left_out = np.mean([formula(table.sum(0) - (1 - TRACE) * table) for table in tables], 0)
    return float((len(left_out) - 1) * left_out.var())


def _worth_for(proportion: Formula, tables: Sequence[np.ndarray], sizes: np.ndarray) -> float:
    share = float(np.mean([proportion(table.sum(0)) for table in tables]))
    return _effective_clips(_jackknife_variance(proportion, tables), share * (1 - share), sizes)


def _effective_clips(variance: float, variance_of_one_clip: float, sizes: np.ndarray) -> float:
    """The number of clips over the design effect: how many times the variance exceeds that of lone clips.

    A few errors cannot show whether errors come by whole scenes. So the design effect starts from that worst case,
    with the weight of two clips, and moves to what is measured as the evidence grows.
    """
    clips, scenes = sizes.sum(), len(sizes)
    worst_case = (sizes**2).sum() / clips
    measured, expected = clips * (clips - 1) * variance, clips * variance_of_one_clip
    design_effect = (measured + PRIOR_CLIPS * worst_case) / (expected + PRIOR_CLIPS)
    for_few_scenes = (stdtrit(clips - 1, TAIL) / stdtrit(scenes - 1, TAIL)) ** 2
    return float(clips / max(design_effect, 1) * for_few_scenes)


def _clopper_pearson(share: float, clips: float) -> tuple[float, float]:
    right, wrong = share * clips, (1 - share) * clips
    low = betaincinv(right, wrong + 1, TAIL) if right else 0
    high = betaincinv(right + 1, wrong, 1 - TAIL) if wrong else 1
    return float(low), float(high)
