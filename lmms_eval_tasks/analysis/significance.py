"""Tests on the number of right answers in each scene."""

from collections.abc import Sequence

import numpy as np
from scipy.special import bdtrc, stdtr

LEVEL = 0.05


def paired_p(differences: np.ndarray) -> float:
    """The two-sided sign-flip test on each scene's difference. With a clip a scene, it is McNemar's exact test.

    It is exact, not sampled: Holm's correction over hundreds of pairs needs p-values far below 1 in 10,000.
    """
    sizes, repeats = np.unique(np.abs(differences[differences != 0]), return_counts=True)
    total, lead = int(sizes @ repeats), abs(int(differences.sum()))
    if not lead:
        return 1.0
    # Each scene goes to either model by a coin toss. This is the distribution of what the first one gets.
    length = 2 ** total.bit_length()
    angles = np.pi * np.arange(length // 2 + 1) / length
    transform = np.prod(np.cos(np.outer(angles, sizes)) ** repeats, 1) * np.exp(-1j * angles * total)
    tail = np.fft.irfft(transform, length)[(total + lead) // 2 : total + 1].sum()
    return float(np.clip(2 * tail, 1e-12, 1))  # Below that is rounding error.


def rows_p(first: np.ndarray, second: np.ndarray) -> float:
    """For two tables of right answers, each with a row for each scene and a column for each seed.

    A sign may be flipped only between equal numbers of runs. So the side with more seeds is tested that many at a
    time, starting from each in turn, and the p-values are averaged. Seeds that point the other way count as 1.
    """
    more, fewer = sorted((first, second), key=lambda table: -table.shape[1])
    seeds, taken = more.shape[1], fewer.shape[1]
    starts = range(seeds if seeds > taken else 1)
    leads = [np.roll(more, -start, 1)[:, :taken].sum(1) - fewer.sum(1) for start in starts]
    direction = np.sum(leads)
    return float(np.mean([paired_p(lead) if lead.sum() * direction > 0 else 1 for lead in leads]))


def above_chance_p(correct: np.ndarray, items: np.ndarray, chance: float) -> float:
    """One-sided: the larger p of the exact binomial test and of a t-test that allows for scenes."""
    excess, scenes = correct - chance * items, len(items)
    if scenes < 2 or excess.sum() <= 0:
        return 1.0
    spread = np.sqrt(scenes) * np.std(correct - items * correct.sum() / items.sum(), ddof=1)
    across_scenes = stdtr(scenes - 1, -excess.sum() / spread) if spread else 0.0
    return float(max(across_scenes, bdtrc(int(round(correct.sum(), 6)) - 1, int(items.sum()), chance)))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, raised so that the chance of any false claim among them all stays at the level."""
    order = np.argsort(p_values, kind="stable")
    raised = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)].tolist()
