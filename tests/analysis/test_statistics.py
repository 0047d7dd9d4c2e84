"""Simulations with a known truth: the intervals cover it, and the tests hold their level."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.stats import binomtest

from lmms_eval_tasks.analysis.intervals import estimates
from lmms_eval_tasks.analysis.significance import above_chance_p, holm, paired_p
from lmms_eval_tasks.tasks.kinds import CHOICE, MULTI_LABEL


def label_counts(rng, scenes, clips):
    """Counts by scene for a model whose skill varies from scene to scene."""
    gold = np.eye(15, dtype=bool)[rng.integers(15, size=(scenes, clips))]
    guess = np.eye(15, dtype=bool)[rng.integers(15, size=(scenes, clips))]
    predicted = np.where(rng.random((scenes, clips, 1)) < rng.beta(3, 2, (scenes, 1, 1)), gold, guess)
    right = (gold == predicted).all(-1, keepdims=True)
    return np.concatenate([right | True, right, *[right & False] * 3, gold & predicted, predicted, gold], -1).sum(1)


@pytest.mark.parametrize(("scenes", "clips"), [(30, 4), (300, 1)])
def test_intervals_cover(scenes, clips):
    rng, formulas = np.random.default_rng(0), {metric.name: metric.from_sums for metric in MULTI_LABEL.scores}
    population = label_counts(rng, 50_000, clips).sum(0)
    trials = [
        trial for _ in range(20) for trial in estimates([label_counts(rng, scenes, clips) for _ in range(20)], formulas)
    ]
    for name, formula in formulas.items():
        coverage = np.mean([trial[name]["low"] <= formula(population) <= trial[name]["high"] for trial in trials])
        print(f"{name} is covered in {coverage:.1%} of the trials")
        assert 0.92 <= coverage <= 0.985


def test_one_scene_gives_no_interval():
    found = estimates([np.array([[4.0, 3]])], {"accuracy": CHOICE.primary.from_sums})
    assert found == [{"accuracy": {"value": 0.75, "low": None, "high": None}}]


def test_the_paired_test_is_exact():
    rng = np.random.default_rng(0)
    for wins, losses in rng.integers(1, 400, (20, 2)):
        expected = max(1e-12, binomtest(wins, wins + losses).pvalue)
        assert paired_p(np.repeat([1, -1, 0], [wins, losses, 9])) == pytest.approx(expected, abs=1e-12)
    for differences in rng.integers(-4, 6, (20, 9)):
        flips = abs(np.array(list(product((1, -1), repeat=9))) @ differences)
        assert paired_p(differences) == pytest.approx(np.mean(flips >= abs(differences.sum())))


def test_equal_models_are_rarely_told_apart_and_rarely_beat_chance():
    rng, false_leads, false_skills = np.random.default_rng(0), [], []
    for _ in range(1000):
        correct = rng.binomial(4, rng.beta(1, 3, (5, 60)))  # Each model has its own good scenes, and 25% overall.
        false_leads.append(min(holm([paired_p(a - b) for a, b in combinations(correct, 2)])) < 0.05)
        false_skills.append(min(holm([above_chance_p(row, np.full(60, 4), 0.25) for row in correct])) < 0.05)
    print(f"false leads: {np.mean(false_leads):.1%}, falsely above chance: {np.mean(false_skills):.1%}")
    assert 0.01 < np.mean(false_leads) <= 0.05 and 0.01 < np.mean(false_skills) <= 0.05


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
