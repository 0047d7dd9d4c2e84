"""How often the 95% intervals hold the truth, at the worst true value: python benchmarks/intervals.py [TRIALS]"""

import sys
from collections.abc import Callable
from itertools import product

import numpy as np

from lmms_eval_tasks.analysis.intervals import Estimate, mean_difference, mean_rate, metric_interval
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES
from lmms_eval_tasks.tasks.metrics import CORRECT, HITS, ITEMS, MACRO_F1, PREDICTED, SUPPORT, WEIGHTED_F1, Metric

LAYOUTS = {  # The number of clips in each scene.
    "52 lone clips": [1] * 52,
    "1,228 lone clips": [1] * 1228,
    "12 scenes of 10": [10] * 12,
    "30 scenes of 4": [4] * 30,
    "25 scenes of 50": [50] * 25,
    "20 scenes of 1 to 39": list(range(1, 40, 2)),
}
TRUTHS = (0.01, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 0.99)
CORRELATIONS = (0.1, 0.5)  # Of being right, between two clips of one scene.
ALL_OR_NOTHING = 0.99  # The correlation at which a model gets almost every scene wholly right or wholly wrong.
# How often each primitive is a clip's first: the commonest 15 times as often as the rarest.
FREQUENCIES = 1 / np.arange(1, len(PRIMITIVES) + 1) / sum(1 / np.arange(1, len(PRIMITIVES) + 1))
Trial = Callable[[np.random.Generator, np.ndarray, float, float], bool]


def right_clips(rng: np.random.Generator, scenes: np.ndarray, skill: float, correlation: float) -> np.ndarray:
    """A beta-binomial draw: the model's skill varies from scene to scene."""
    steadiness = 1 / correlation - 1
    by_scene = rng.beta(skill * steadiness, (1 - skill) * steadiness, scenes[-1] + 1)
    return rng.random(len(scenes)) < by_scene[scenes]


def holds(estimate: Estimate, truth: float) -> bool:
    return estimate["low"] <= truth <= estimate["high"]


def rate(rng: np.random.Generator, scenes: np.ndarray, skill: float, correlation: float) -> bool:
    return holds(mean_rate(right_clips(rng, scenes, skill, correlation), scenes), skill)


def difference(rng: np.random.Generator, scenes: np.ndarray, skill: float, correlation: float) -> bool:
    """The second model shares half of its answers with the first, and is otherwise right with a chance of 0.9."""
    first, own = (right_clips(rng, scenes, each, correlation) for each in (skill, 0.9))
    second = np.where(rng.random(len(scenes)) < 0.5, first, own)
    return holds(mean_difference(first.astype(float) - second, scenes), (skill - 0.9) / 2)


def label_sets(rng: np.random.Generator, clips: int) -> np.ndarray:
    """One primitive, or two."""
    first, second = np.eye(len(PRIMITIVES), dtype=bool)[rng.choice(len(PRIMITIVES), (2, clips), p=FREQUENCIES)]
    return first | (second & (rng.random((clips, 1)) < 0.5))


def f1(metric: Metric) -> Trial:
    """The model gives the gold, or else a guess. Primitives that the drawn clips lack have an F1 of 0 in truth too."""
    share = FREQUENCIES + (1 - FREQUENCIES) * FREQUENCIES / 2  # Of the clips, and of the guesses, with each primitive.

    def trial(rng: np.random.Generator, scenes: np.ndarray, skill: float, correlation: float) -> bool:
        gold, knows = label_sets(rng, len(scenes)), right_clips(rng, scenes, skill, correlation)
        said = np.where(knows[:, None], gold, label_sets(rng, len(scenes)))
        table, population = np.zeros((scenes[-1] + 1, SUPPORT.stop)), np.zeros(SUPPORT.stop)
        table[:, ITEMS], table[:, CORRECT] = np.bincount(scenes), np.bincount(scenes, (gold == said).all(1))
        for block, counts in ((HITS, gold & said), (PREDICTED, said), (SUPPORT, gold)):
            np.add.at(table[:, block], scenes, counts.astype(float))
        population[PREDICTED] = population[SUPPORT] = share
        population[HITS] = share * (skill + (1 - skill) * share) * (gold.any(0) if metric is MACRO_F1 else 1)
        estimate = metric_interval(metric, float(metric.from_sums(table.sum(0))), [table])
        return holds(estimate, float(metric.from_sums(population)))

    return trial


FIGURES = {"rate": rate, "paired difference": difference, "macro-F1": f1(MACRO_F1), "weighted-F1": f1(WEIGHTED_F1)}


def coverage(trial: Trial, sizes: list[int], skill: float, correlation: float, trials: int) -> float:
    rng, scenes = np.random.default_rng(1), np.repeat(np.arange(len(sizes)), sizes)
    return sum(trial(rng, scenes, skill, correlation) for _ in range(trials)) / trials


def main(trials: int) -> None:
    print("| clips |", " | ".join(FIGURES), "|\n" + "|---" * (len(FIGURES) + 1) + "|")
    rows = [(name, sizes, CORRELATIONS if max(sizes) > 1 else CORRELATIONS[:1]) for name, sizes in LAYOUTS.items()]
    rows += [(f"{name}, all or nothing", sizes, (ALL_OR_NOTHING,)) for name, sizes in LAYOUTS.items() if max(sizes) > 1]
    for name, sizes, correlations in rows:
        cases = list(product(TRUTHS, correlations))
        lowest = (min(coverage(trial, sizes, *case, trials) for case in cases) for trial in FIGURES.values())
        print(f"| {name} |", " | ".join(f"{share:.1%}" for share in lowest), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
