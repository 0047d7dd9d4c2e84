"""The metrics as plain functions, for predictions that are letters, label sets or probabilities."""

from collections.abc import Collection, Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from lmms_eval_tasks.motion.taxonomy import LETTERS, PRIMITIVES
from lmms_eval_tasks.tasks.metrics import f1_score

THRESHOLD = 0.5
ROUNDING = 0.001  # What a probability may be off by after it has been saved as text.


def answer_accuracy(gold: Sequence[str], predicted: Sequence[str | None]) -> float:
    """The share of letters that are right. None, for no answer, is wrong."""
    _check_lengths(gold, predicted)
    _check_order(gold, predicted)
    if not (set(gold) <= set(LETTERS) and set(predicted) <= {*LETTERS, None}):
        raise ValueError("expected letters from A to D or, among the predictions, None for no answer")
    return sum(right == given for right, given in zip(gold, predicted, strict=True)) / len(gold)


def instance_accuracy(gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    """The share of label sets that are exactly right. Each is a collection of primitives, or their probabilities."""
    truth, said = _matrices(gold, predicted)
    return float((truth == said).all(1).mean())


def macro_f1(gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    """The mean F1 of all the primitives, those that never occur included."""
    return f1_score(*_matrices(gold, predicted), "macro")


def weighted_f1(gold: Iterable[Any], predicted: Iterable[Any]) -> float:
    """The mean F1 of the primitives, each weighted by how often it occurs in the gold sets."""
    return f1_score(*_matrices(gold, predicted), "weighted")


def switched_on(probabilities: np.ndarray) -> np.ndarray:
    """Which primitives each row of probabilities names. Numbers that mean something else raise ValueError."""
    outside = ~(abs(probabilities - 0.5) <= 0.5 + ROUNDING)
    if outside.any():
        row, column = np.argwhere(outside)[0]
        raise ValueError(f"{PRIMITIVES[column]} is {probabilities[row, column]:g}. Give probabilities from 0 to 1")
    add_up_to_one = abs(probabilities.sum(1) - 1) <= len(PRIMITIVES) * ROUNDING
    if add_up_to_one.all() and not np.isin(probabilities, (0, 1)).all():
        raise ValueError(
            "every row is of fractions that add up to 1, as after a softmax, so no row can name two primitives. "
            "Give each primitive a probability of its own, or give the labels"
        )
    return probabilities >= THRESHOLD


def _matrices(gold: Iterable[Any], predicted: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    _check_order(gold, predicted)
    truth, said = _matrix(gold), _matrix(predicted)
    _check_lengths(truth, said)
    if not np.isin(truth, (0, 1)).all():
        raise ValueError("the gold holds fractions. The gold comes first, and the predictions second")
    return truth == 1, switched_on(said)


def _matrix(rows: Iterable[Any]) -> np.ndarray:
    if _are_primitives(getattr(rows, "columns", ())):  # A DataFrame, whose columns may be in any order.
        rows = rows[list(PRIMITIVES)]  # type: ignore[index]
    if hasattr(rows, "__array__"):
        rows = np.asarray(rows)
        if rows.shape[1:] == (len(PRIMITIVES),):
            return rows.astype(float)
    return np.array([_vector(row) for row in rows], float)


def _vector(row: Any) -> list[Any]:
    if hasattr(row, "keys") and _are_primitives(row.keys()):  # A dict or a Series.
        return [row[name] for name in PRIMITIVES]
    row = list(row)
    if len(row) == len(PRIMITIVES) and all(isinstance(cell, Real | np.bool_) for cell in row):
        return row
    if not set(row) <= set(PRIMITIVES):
        raise ValueError(f"expected a collection of primitives or {len(PRIMITIVES)} probabilities, not {row!r}")
    return [name in row for name in PRIMITIVES]


def _are_primitives(names: Iterable[Any]) -> bool:
    """Whether probabilities go by these names, and not by their order."""
    missing = set(PRIMITIVES).difference(names)
    if 0 < len(missing) < len(PRIMITIVES):
        raise ValueError(f"some primitives are named, but these are not: {', '.join(sorted(missing))}")
    return not missing


def _check_order(gold: Any, predicted: Any) -> None:
    """Rows are paired by position, while pandas' users expect them to be paired by index."""
    if hasattr(gold, "iloc") and hasattr(predicted, "iloc"):
        first, second = list(gold.index), list(predicted.index)
        if first != second and set(first) == set(second):
            raise ValueError("the two indexes are in different orders. Use predicted.loc[gold.index]")


def _check_lengths(gold: Collection[Any], predicted: Collection[Any]) -> None:
    if len(gold) != len(predicted) or not len(gold):
        raise ValueError(f"there are {len(gold)} gold answers and {len(predicted)} predictions")
