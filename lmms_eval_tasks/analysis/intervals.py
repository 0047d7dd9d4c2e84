"""95% intervals from a seeded bootstrap that resamples scenes, or clips where the data has no scenes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypedDict

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

RESAMPLES = 10_000
SEED = 0
BLOCK = 250  # Resamples at a time, which keeps the weights in the processor's cache.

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


def estimates(tables: Sequence[np.ndarray], formulas: Mapping[str, Formula]) -> list[dict[str, Estimate]]:
    """For each table of counts, each formula's value on their sums, with its interval.

    The tables have a row for each of the same scenes, and are resampled in one pass. A formula may give NaN, for a
    figure that is undefined. A single scene gives no interval.
    """
    rows = np.hstack(tables, dtype=np.float32)  # Whole and quarter counts are exact in float32.
    resampled = np.concatenate([weights.astype(np.float32) @ rows for weights in _weights(len(rows))])
    found = []
    with np.errstate(invalid="ignore"):
        for counts, part in zip(tables, np.hsplit(resampled, len(tables)), strict=True):
            whole, sums = counts.sum(0), part.astype(float, order="F")
            found.append({name: _estimate(float(f(whole)), f(sums), len(rows)) for name, f in formulas.items()})
    return found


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

    def mean_of(column: int) -> Formula:
        return lambda sums: sums[..., column] / sums[..., column + len(values)]

    return estimates([by_scene(counts, scenes)], {name: mean_of(column) for column, name in enumerate(values)})[0]


@lru_cache(maxsize=2)
def _weights(scenes: int) -> list[np.ndarray]:
    """How often each resample draws each scene. All models share them."""
    bits = np.random.PCG64(SEED)  # NumPy has frozen the raw stream, so a submission verifies under any version.
    starts = np.arange(BLOCK)[:, None] * scenes
    draws = (starts + (bits.random_raw((BLOCK, scenes)) % scenes).view(np.int64) for _ in range(RESAMPLES // BLOCK))
    return [np.bincount(d.ravel(), minlength=BLOCK * scenes).astype(np.uint8).reshape(BLOCK, scenes) for d in draws]
