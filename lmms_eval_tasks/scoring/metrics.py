"""The metrics. Each is a function of counts summed over items, so that a bootstrap can resample counts."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lmms_eval_tasks.taxonomy import LETTERS, PRIMITIVES, Labels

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
    if isinstance(gold, frozenset) and isinstance(parsed, frozenset):
        row += [name in labels for labels in (gold & parsed, parsed, gold) for name in PRIMITIVES]
    return np.array(row, float)


def answer_accuracy(gold: Sequence[str], predicted: Sequence[str | None]) -> float:
    """The share of letters that are right. None, for no answer, is wrong."""
    if not set(gold) | set(predicted) <= {*LETTERS, None}:
        raise ValueError("expected letters from A to D, or None for no answer")
    return _metric("answer_accuracy", gold, predicted)


def instance_accuracy(gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    """The share of label sets that are exactly right. Each is a collection of primitives, or 15 zeros and ones."""
    return _metric("instance_accuracy", _label_sets(gold), _label_sets(predicted))


def macro_f1(gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    """The mean F1 of all 15 primitives, those that never occur included."""
    return _metric("macro_f1", _label_sets(gold), _label_sets(predicted))


def weighted_f1(gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    """The mean F1 of the primitives, each weighted by how often it occurs in the gold sets."""
    return _metric("weighted_f1", _label_sets(gold), _label_sets(predicted))


def _metric(name: str, gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    pairs = Counter(zip(gold, predicted, strict=True))
    if not pairs:
        raise ValueError("there are no items to score")
    return float(FORMULAS[name](np.dot(list(pairs.values()), [_counts(*pair, "answered") for pair in pairs])))


def _label_sets(rows: Iterable[Any]) -> Iterable[Labels]:
    return map(_label_set, map(tuple, rows.tolist() if isinstance(rows, np.ndarray) else rows))


@cache
def _label_set(row: tuple[Any, ...]) -> Labels:
    if len(row) == len(PRIMITIVES) and set(row) <= {0, 1}:
        return frozenset(name for name, on in zip(PRIMITIVES, row, strict=True) if on)
    if not set(row).issubset(PRIMITIVES):
        raise ValueError(f"expected a collection of primitives or 15 zeros and ones, not {row!r}")
    return frozenset(row)
