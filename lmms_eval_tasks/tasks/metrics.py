"""The metrics. Each item gives a row of counts, and a metric is a function of those rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from lmms_eval_tasks.motion.taxonomy import PRIMITIVES

# The columns of a row of counts. In the multi-label task, three blocks follow, each with a column for every primitive.
ITEMS, CORRECT, UNANSWERED, UNFINISHED, FAILED, _BLOCKS = range(6)
HITS, PREDICTED, SUPPORT = (slice(_BLOCKS + n * len(PRIMITIVES), _BLOCKS + (n + 1) * len(PRIMITIVES)) for n in range(3))


@dataclass(frozen=True)
class Metric:
    name: str  # As in the task's YAML.
    heading: str
    from_sums: Callable[[np.ndarray], np.ndarray]  # From sums of rows, for all the jackknife's samples at once.
    from_rows: Callable[[np.ndarray], float] | None = None  # A library's own definition, where there is one.
    ceiling: Callable[[np.ndarray], float] = lambda sums: 1  # What a perfect model gets on the clips with these sums.

    @property
    def is_rate(self) -> bool:
        """Whether it is a share of the items, which an F1 is not."""
        return self.from_rows is None

    def value(self, counts: np.ndarray) -> float:
        return self.from_rows(counts) if self.from_rows else float(self.from_sums(counts.sum(0)))


def f1_score(gold: np.ndarray, predicted: np.ndarray, average: str) -> float:
    """The benchmark's recipe, on matrices with a row for each clip and a column for each primitive."""
    import sklearn.metrics  # It is slow to import, and most commands do not need it.

    return float(sklearn.metrics.f1_score(gold, predicted, average=average, zero_division=0))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """0 where there is nothing to divide by, as scikit-learn's `zero_division=0`."""
    return part / np.where(whole, whole, 1)


def f1_by_primitive(sums: np.ndarray) -> np.ndarray:
    return ratio(2 * sums[..., HITS], sums[..., PREDICTED] + sums[..., SUPPORT])


def _macro_f1(sums: np.ndarray) -> np.ndarray:
    return f1_by_primitive(sums).mean(-1)


def _share_of_primitives_present(sums: np.ndarray) -> float:
    return float((sums[SUPPORT] > 0).mean())


def _weighted_f1(sums: np.ndarray) -> np.ndarray:
    support = sums[..., SUPPORT]
    return ratio((f1_by_primitive(sums) * support).sum(-1), support.sum(-1))


def _f1_of_rows(average: str, counts: np.ndarray) -> float:
    return f1_score(counts[:, SUPPORT] > 0, counts[:, PREDICTED] > 0, average)


def _share(column: int, sums: np.ndarray) -> np.ndarray:
    return sums[..., column] / sums[..., ITEMS]


ANSWER_ACCURACY = Metric("answer_accuracy", "accuracy", partial(_share, CORRECT))
INSTANCE_ACCURACY = Metric("instance_accuracy", "instance accuracy", partial(_share, CORRECT))
MACRO_F1 = Metric("macro_f1", "macro-F1", _macro_f1, partial(_f1_of_rows, "macro"), _share_of_primitives_present)
WEIGHTED_F1 = Metric("weighted_f1", "weighted-F1", _weighted_f1, partial(_f1_of_rows, "weighted"))

# Every task reports these, also while its scores are withheld.
RATES = (
    Metric("unanswered_rate", "unanswered", partial(_share, UNANSWERED)),
    Metric("unfinished_rate", "unfinished", partial(_share, UNFINISHED)),
    Metric("failed_rate", "failed", partial(_share, FAILED)),
)
