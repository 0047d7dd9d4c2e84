import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from lmms_eval_tasks import PRIMITIVES, answer_accuracy, instance_accuracy, macro_f1, weighted_f1
from lmms_eval_tasks.tasks.metrics import Outcome, tally


@pytest.mark.parametrize("seed", range(40))
def test_metrics_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    gold = rng.random((rng.integers(2, 200), 15)) < rng.random(15) ** 4
    predicted = gold ^ (rng.random(gold.shape) < rng.choice([0, 0.02, 0.5]))
    as_sets = [[set(np.array(PRIMITIVES)[row]) for row in matrix] for matrix in (gold, predicted)]
    for pair in ((gold, predicted), as_sets):
        assert instance_accuracy(*pair) == accuracy_score(gold, predicted)
        for metric, average in ((macro_f1, "macro"), (weighted_f1, "weighted")):
            expected = f1_score(gold, predicted, average=average, zero_division=0)
            assert metric(*pair) == pytest.approx(expected, abs=1e-14)


def test_no_answer_is_wrong_and_in_the_denominator():
    assert answer_accuracy(list("ABCD"), ["A", None, "A", "D"]) == 0.5


@pytest.mark.parametrize("predicted", [[], [["pan left"]], ["static"], [[0.7] * 15]])
def test_what_is_no_label_set_is_refused(predicted):
    with pytest.raises(ValueError):
        macro_f1([["static"]], predicted)


@pytest.mark.parametrize(
    ("statuses", "score"), [("answered empty", 0.5), ("answered failed", None), ("empty empty", None)]
)
def test_a_broken_run_has_no_score(statuses, score):
    outcomes = [Outcome(str(n), "A", "A" * (s == "answered"), s) for n, s in enumerate(statuses.split())]
    assert tally(outcomes).value("answer_accuracy") == score


def test_a_circular_question_counts_only_whole_and_is_right_only_in_all_rotations():
    replies = {"right": "AAAA", "slips": "AAAB", "loose": "AAA", "lone": "B"}
    outcomes = [Outcome(name, "A", letter, "answered") for name, letters in replies.items() for letter in letters]
    assert tally(outcomes, circular=True).value("answer_accuracy") == 0.5
    assert tally(outcomes[8:], circular=True).value("answer_accuracy") is None
