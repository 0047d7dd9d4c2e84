"""The metrics. Each is a function of counts summed over items, so that a bootstrap can resample counts."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lmms_eval_tasks.motion.taxonomy import LETTERS, PRIMITIVES, Labels

# The columns of a row of counts.
ITEMS, CORRECT, UNANSWERED, FAILED = range(4)
HITS, PREDICTED, SUPPORT = (slice(start, start + len(PRIMITIVES)) for start in (4, 19, 34))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """0 where there is nothing to divide by, as scikit-learn's `zero_division=0`."""
    return part / np.where(whole, whole, 1)


def f1_scores(sums: np.ndarray) -> np.ndarray:
    return ratio(2 * sums[..., HITS], sums[..., PREDICTED] + sums[..., SUPPORT])


FORMULAS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "answer_accuracy": lambda sums: sums[..., CORRECT] / sums[..., ITEMS],
    "instance_accuracy": lambda sums: sums[..., CORRECT] / sums[..., ITEMS],
    "macro_f1": lambda sums: f1_scores(sums).mean(-1),
    "weighted_f1": lambda sums: ratio((f1_scores(sums) * sums[..., SUPPORT]).sum(-1), sums[..., SUPPORT].sum(-1)),
    "unanswered_rate": lambda sums: sums[..., UNANSWERED] / sums[..., ITEMS],
    "failed_rate": lambda sums: sums[..., FAILED] / sums[..., ITEMS],
}
SCORES = {"vqa": ("answer_accuracy",), "cls": ("instance_accuracy", "macro_f1", "weighted_f1")}  # Primary first.
RATES = ("unanswered_rate", "failed_rate")


class Outcome(NamedTuple):
    """The part of a record that the metrics need."""

    id: str
    gold: str | Labels
    parsed: str | Labels
    status: str


class Tally(NamedTuple):
    ids: list[str]
    counts: np.ndarray  # A row for each id.
    withheld: str  # Why the scores must not be shown, if so.

    def shows(self, metric: str) -> bool:
        return bool(self.ids) and (metric in RATES or not self.withheld)

    def value(self, metric: str) -> float | None:
        return float(FORMULAS[metric](self.counts.sum(0))) if self.shows(metric) else None


def tally(outcomes: Sequence[Outcome], circular: bool = False) -> Tally:
    """Count each clip's outcome. In the circular probe a clip counts only with all its rotations, and as one."""
    outcomes = sorted(outcomes, key=lambda outcome: outcome.id)
    statuses = [outcome.status for outcome in outcomes]
    ids = [outcome.id for outcome in outcomes]
    counts = np.array([_counts(*outcome[1:]) for outcome in outcomes], float)
    if circular:
        clips, starts, sizes = np.unique(ids, return_index=True, return_counts=True)
        whole = sizes == len(LETTERS)
        ids, counts = clips[whole].tolist(), np.add.reduceat(counts, starts)[whole] / len(LETTERS)
        counts[:, CORRECT] = counts[:, CORRECT] == 1
    if "failed" in statuses:
        return Tally(ids, counts, f"{statuses.count('failed')} of {len(statuses)} requests failed")
    if set(statuses) == {"empty"}:
        return Tally(ids, counts, "every reply is empty")
    return Tally(ids, counts, "" if ids else "no question was asked in all four rotations")


@cache
def _counts(gold: str | Labels, parsed: str | Labels, status: str) -> np.ndarray:
    row = [1, gold == parsed, status in ("unanswered", "empty"), status == "failed"]
    if isinstance(gold, frozenset):
        row += _label_counts(_vector(gold), _vector(parsed)).tolist()
    return np.array(row, float)


def _label_counts(gold: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The HITS, PREDICTED and SUPPORT columns, from label vectors or from matrices of them."""
    return np.concatenate([gold & predicted, predicted, gold], -1)


def answer_accuracy(gold: Sequence[str], predicted: Sequence[str | None]) -> float:
    """The share of letters that are right. None, for no answer, is wrong."""
    if not set(gold) | set(predicted) <= {*LETTERS, None}:
        raise ValueError("expected letters from A to D, or None for no answer")
    return _metric("answer_accuracy", np.array([a == b for a, b in zip(gold, predicted, strict=True)]))


def instance_accuracy(gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    """The share of label sets that are exactly right. Each is a collection of primitives, or 15 zeros and ones."""
    return _label_metric("instance_accuracy", gold, predicted)


def macro_f1(gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    """The mean F1 of all 15 primitives, those that never occur included."""
    return _label_metric("macro_f1", gold, predicted)


def weighted_f1(gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    """The mean F1 of the primitives, each weighted by how often it occurs in the gold sets."""
    return _label_metric("weighted_f1", gold, predicted)


def _metric(name: str, correct: np.ndarray, label_sums: Iterable[int] = ()) -> float:
    if not len(correct):
        raise ValueError("there are no items to score")
    return float(FORMULAS[name](np.array([len(correct), correct.sum(), 0, 0, *label_sums])))


def _label_metric(name: str, gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    truth, said = _matrix(gold), _matrix(predicted)
    if len(truth) != len(said):
        raise ValueError(f"there are {len(truth)} gold sets and {len(said)} predicted ones")
    return _metric(name, (truth == said).all(1), _label_counts(truth, said).sum(0))


def _matrix(rows: Iterable[Any]) -> np.ndarray:
    if isinstance(rows, np.ndarray) and rows.shape[1:] == (len(PRIMITIVES),) and ((rows == 0) | (rows == 1)).all():
        return rows == 1
    return np.array([_vector(tuple(row)) for row in rows], bool).reshape(-1, len(PRIMITIVES))


@cache
def _vector(row: Collection[Any]) -> np.ndarray:
    if len(row) == len(PRIMITIVES) and set(row) <= {0, 1}:
        return np.array(row, bool)
    if not set(row).issubset(PRIMITIVES):
        raise ValueError(f"expected a collection of primitives or 15 zeros and ones, not {row!r}")
    return np.array([name in row for name in PRIMITIVES])
