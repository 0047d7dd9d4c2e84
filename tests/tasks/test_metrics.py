import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score

from lmms_eval_tasks import PRIMITIVES, answer_accuracy, instance_accuracy, macro_f1, weighted_f1
from lmms_eval_tasks.tasks import metrics
from lmms_eval_tasks.tasks.items import Status
from lmms_eval_tasks.tasks.judging import Outcome, tally
from lmms_eval_tasks.tasks.kinds import MULTI_LABEL


@pytest.mark.parametrize("seed", range(15))
def test_every_way_to_a_metric_gives_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    gold = rng.random((rng.integers(2, 200), 15)) < rng.random(15) ** 4
    predicted = gold ^ (rng.random(gold.shape) < rng.choice([0, 0.02, 0.5]))
    as_sets = [[frozenset(np.array(PRIMITIVES)[row]) for row in matrix] for matrix in (gold, predicted)]
    probabilities = (predicted + rng.random(gold.shape)) / 2
    shuffled = pd.DataFrame(probabilities, columns=PRIMITIVES).sample(frac=1, axis=1, random_state=seed)
    counted = tally(
        MULTI_LABEL, [Outcome(str(n), *pair, Status.ANSWERED) for n, pair in enumerate(zip(*as_sets, strict=True))]
    )
    for function, metric, expected in (
        (instance_accuracy, metrics.INSTANCE_ACCURACY, accuracy_score(gold, predicted)),
        (macro_f1, metrics.MACRO_F1, f1_score(gold, predicted, average="macro", zero_division=0)),
        (weighted_f1, metrics.WEIGHTED_F1, f1_score(gold, predicted, average="weighted", zero_division=0)),
    ):
        for pair in (
            (gold, predicted),
            as_sets,
            (gold, probabilities),
            (as_sets[0], probabilities.tolist()),
            (gold, shuffled),
        ):
            assert function(*pair) == expected
        assert counted.value(metric) == expected
        assert metric.from_sums(counted.counts.sum(0)) == pytest.approx(expected, abs=1e-14)


def test_no_answer_is_wrong_and_in_the_denominator():
    assert answer_accuracy(list("ABCD"), ["A", None, "A", "D"]) == 0.5


@pytest.mark.parametrize(
    "predicted", [[], [["pan left"]], ["static"], [[1.7] * 15], [[np.nan] * 15], [[1 / 15] * 15], [[1] * 14]]
)
def test_what_is_no_label_set_is_refused(predicted):
    with pytest.raises(ValueError):
        macro_f1([["static"]], predicted)


def test_named_probabilities_go_by_name_and_rows_by_position():
    gold = pd.DataFrame(np.eye(len(PRIMITIVES)), columns=PRIMITIVES)
    shuffled = gold[sorted(PRIMITIVES)]
    for rows in (shuffled.to_dict("records"), [row for _, row in shuffled.iterrows()]):
        assert instance_accuracy(gold, rows) == 1
    assert instance_accuracy(gold.to_dict("records"), (0 * gold).to_dict("records")) == 0
    with pytest.raises(ValueError, match="these are not: arc-clockwise"):
        instance_accuracy(gold, shuffled.rename(columns=lambda name: name.replace("-", "_")))
    for metric, table in ((macro_f1, gold), (answer_accuracy, pd.Series(list("ABCD")))):
        with pytest.raises(ValueError, match="different orders"):
            metric(table, table.iloc[::-1])
