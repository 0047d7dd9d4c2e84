"""95% intervals from a seeded bootstrap that resamples scenes, or clips where the data has no scenes."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import TypedDict

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

RESAMPLES = 10_000
SEED = 0
BLOCK = 250  # Resamples at a time, which keeps the weights in the processor's cache.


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


def estimates(counts: np.ndarray, formulas: Mapping[str, Callable[[np.ndarray], np.ndarray]]) -> dict[str, Estimate]:
    """Each formula's value on the summed counts, which have a row for each scene, with its interval.

    A formula may give NaN, for a figure that is undefined. A single scene gives no interval.
    """
    scenes, rows = len(counts), counts.astype(np.float32)  # Whole and quarter counts are exact in float32.
    sums = np.concatenate([block.astype(np.float32) @ rows for block in _weights(scenes)]).astype(float)
    with np.errstate(invalid="ignore"):
        return {name: _estimate(float(f(counts.sum(0))), f(sums), scenes) for name, f in formulas.items()}


def _estimate(value: float, resampled: np.ndarray, scenes: int) -> Estimate:
    """Plain percentiles cover too rarely, so they are bias-corrected for macro-F1 and widened for few scenes."""
    if np.isnan(value) or scenes < 2:
        return Estimate(value=None if np.isnan(value) else value, low=None, high=None)
    resampled = resampled[~np.isnan(resampled)]
    below = 0.5 + np.sign(np.round(value - resampled, 12)).mean() / 2  # Ties count half.
    bias = ndtri(np.clip(below, 0.01, 0.99))
    reach = np.sqrt(scenes / (scenes - 1)) * stdtrit(scenes - 1, 0.975)  # Student's t in place of 1.96.
    low, high = np.quantile(resampled, ndtr([2 * bias - reach, 2 * bias + reach])).tolist()
    return Estimate(value=value, low=min(low, value), high=max(high, value))


def means(values: Mapping[str, list[float | None]], scenes: np.ndarray) -> dict[str, Estimate]:
    """The mean of each list, which has a value for each clip, or None where the clip does not count."""
    table = np.array(list(values.values()), float).T
    counts = np.hstack([np.nan_to_num(table), ~np.isnan(table)])

    def mean_of(column: int) -> Callable[[np.ndarray], np.ndarray]:
        return lambda sums: sums[..., column] / sums[..., column + len(values)]

    return estimates(by_scene(counts, scenes), {name: mean_of(column) for column, name in enumerate(values)})


@lru_cache(maxsize=2)
def _weights(scenes: int) -> list[np.ndarray]:
    """How often each resample draws each scene. All models share them."""
    rng = np.random.RandomState(SEED)  # NumPy has frozen this stream, so a submission verifies under any version.
    starts = np.arange(BLOCK)[:, None] * scenes
    draws = (starts + rng.randint(scenes, size=(BLOCK, scenes), dtype=np.int32) for _ in range(RESAMPLES // BLOCK))
    return [np.bincount(d.ravel(), minlength=BLOCK * scenes).astype(np.uint8).reshape(BLOCK, scenes) for d in draws]
