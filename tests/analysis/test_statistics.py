"""Simulations with a known truth: the intervals cover it, and the tests hold their level."""

import runpy
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom, binomtest
from support.files import perfect, write_manifest, write_run

from lmms_eval_tasks.analysis.intervals import mean_difference, mean_rate
from lmms_eval_tasks.analysis.significance import above_chance_p, holm, paired_p, rows_p
from lmms_eval_tasks.motion.taxonomy import valid_sets

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "intervals.py"))


@pytest.mark.parametrize("clips", [5, 52, 300])
def test_lone_clips_get_the_exact_interval_which_always_covers(clips):
    found = [mean_rate((np.arange(clips) < right) * 1.0, np.arange(clips)) for right in range(clips + 1)]
    low, high = (np.array([estimate[bound] for estimate in found]) for bound in ("low", "high"))
    for right in (0, 1, clips // 2, clips):
        assert (low[right], high[right]) == pytest.approx(binomtest(right, clips).proportion_ci(), abs=1e-6)
    for truth in np.linspace(0.01, 0.99, 99):
        assert binom.pmf(range(clips + 1), clips, truth)[(low <= truth) & (truth <= high)].sum() >= 0.95


@pytest.mark.parametrize("figure", SIMULATION["FIGURES"])
@pytest.mark.parametrize("sizes", [[1] * 52, [10] * 12])
def test_intervals_cover(figure, sizes):
    trial = SIMULATION["FIGURES"][figure]
    assert min(SIMULATION["coverage"](trial, sizes, skill, 0.5, 200) for skill in (0.02, 0.5, 0.98)) >= 0.93


def test_scenes_widen_an_interval_only_as_far_as_errors_come_by_scene():
    def width(right, scenes):
        estimate = mean_rate(right, scenes)
        return estimate["high"] - estimate["low"]

    by_scene, scenes = np.repeat([0.0, 1.0], 500), np.arange(1000) // 10
    scattered = np.random.default_rng(0).permutation(by_scene)
    assert width(by_scene, scenes) == pytest.approx(width(by_scene[::10], np.arange(100)), rel=0.03)
    assert width(scattered, scenes) == pytest.approx(width(scattered, np.arange(1000)), rel=0.15)
    assert mean_rate(by_scene, 0 * scenes) == {"value": 0.5, "low": None, "high": None}


def test_a_perfect_models_f1_is_as_sure_as_its_accuracy_although_each_primitive_occurs_once(tmp_path, command):
    for primitives in (15, 12):
        data = write_manifest(tmp_path / f"data-{primitives}", valid_sets(1)[:primitives])
        samples = write_run(tmp_path / f"run-{primitives}", data, "m", perfect, "cls")
        found = command("score", samples, "--format", "json")[0]["metrics"]
        accuracy = found["instance_accuracy"]
        assert 0.7 < accuracy["low"] < accuracy["high"] == 1 and found["failed_rate"]["high"] > 0
        assert found["weighted_f1"] == pytest.approx(accuracy)
        assert found["macro_f1"] == pytest.approx({part: value * primitives / 15 for part, value in accuracy.items()})


def test_the_interval_of_a_difference_agrees_with_its_test():
    for wins, losses in product(range(0, 60, 3), range(0, 30, 2)):
        differences = np.repeat([1, -1, 0], [wins, losses, 200])
        estimate, p = mean_difference(differences, np.arange(len(differences))), paired_p(differences)
        assert estimate["low"] < estimate["value"] < estimate["high"]
        assert 0.03 < p < 0.07 or (estimate["low"] <= 0 <= estimate["high"]) == (p > 0.05)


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


@pytest.mark.parametrize("seeds", [(5, 1), (2, 3), (3, 3)])
def test_rows_of_seeds_hold_the_level_and_show_a_real_lead(seeds):
    rng = np.random.default_rng(0)

    def leads(*skills):
        draws = ([rng.binomial(1, skill, (52, n)) for skill, n in zip(skills, seeds, strict=True)] for _ in range(300))
        return np.mean([rows_p(*tables) < 0.05 for tables in draws])

    assert leads(0.97, 0.97) <= 0.05 and leads(0.5, 0.5) <= 0.05 and leads(0.9, 0.5) > 0.9


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
