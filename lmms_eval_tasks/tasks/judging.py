"""From replies to statuses and counts. The harness and the command both score through `judge` and `tally`."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.replies import MOST_CHARACTERS, is_backend_failure, is_failure, is_mid_reasoning
from lmms_eval_tasks.tasks.items import Answer, Item, Length, Record, Status, Texts
from lmms_eval_tasks.tasks.kinds import Kind
from lmms_eval_tasks.tasks.metrics import CORRECT, RATES, Metric

MOST_UNFINISHED = 0.01  # As a share of the items. More say more about the run than about the model.
UNKNOWN_LENGTH = Length()


def judge(
    kind: Kind, item: Item, reply: str | Labels | None, length: Length = UNKNOWN_LENGTH, from_harness: bool = True
) -> Record:
    """The harness marks its failed requests. In replies from elsewhere, any common error text is taken for one."""
    if isinstance(reply, frozenset):
        return Record(item, reply, reply, Status.ANSWERED if reply else Status.UNANSWERED)
    text = (reply or "").strip()
    return Record(item, text, *_read(kind, text, item.options, length.cut_off, from_harness), length)


@lru_cache(maxsize=2**14)  # Most replies are one of a few short texts.
def _read(kind: Kind, reply: str, options: Texts, cut_off: bool, from_harness: bool) -> tuple[Answer, Status]:
    if len(reply) > MOST_CHARACTERS or (is_backend_failure if from_harness else is_failure)(reply):
        return kind.no_answer, Status.FAILED
    if not reply or (len(reply) > 1 and not reply.strip(f"{reply[0]} \n")):  # A model that overflows says !!!!!!!!
        return kind.no_answer, Status.UNFINISHED
    if parsed := kind.parse(reply, options, cut_off):
        return parsed, Status.ANSWERED
    return kind.no_answer, Status.UNFINISHED if cut_off or is_mid_reasoning(reply) else Status.UNANSWERED


class Outcome(NamedTuple):
    """The part of a record that the metrics need."""

    id: str
    gold: Answer
    parsed: Answer
    status: Status


class Tally(NamedTuple):
    ids: list[str]
    counts: np.ndarray  # A row for each id.
    statuses: Counter[Status]
    count_as_wrong: bool  # Whether the user wants a score whatever the number of failed and unfinished replies.

    @property
    def broken(self) -> str:
        """How many requests failed and how many replies are unfinished. Empty if there are none."""
        total = self.statuses.total()
        faults = {Status.FAILED: "requests failed", Status.UNFINISHED: "replies are unfinished"}
        return " and ".join(f"{self.statuses[s]} of {total} {words}" for s, words in faults.items() if self.statuses[s])

    @property
    def withheld(self) -> str:
        """Why the scores must not be shown. Empty if they may be."""
        if not self.ids:
            return "no question was asked in all its rotations"
        too_many = self.statuses[Status.UNFINISHED] > MOST_UNFINISHED * self.statuses.total()
        return self.broken if (too_many or self.statuses[Status.FAILED]) and not self.count_as_wrong else ""

    @property
    def caveat(self) -> str:
        """What must stand beside a score that counts such replies as wrong."""
        return "" if self.withheld else counted_as_wrong(self.statuses)

    @property
    def counted_as_wrong(self) -> int:
        return 0 if self.withheld else self.statuses[Status.FAILED] + self.statuses[Status.UNFINISHED]

    def value(self, metric: Metric) -> float | None:
        return metric.value(self.counts) if self.ids and (metric in RATES or not self.withheld) else None


def counted_as_wrong(statuses: Counter[Status]) -> str:
    counts = [f"{statuses[status]} {status.value}" for status in (Status.FAILED, Status.UNFINISHED) if statuses[status]]
    return f"{' and '.join(counts)} counted as wrong" if counts else ""


def tally(kind: Kind, outcomes: Sequence[Outcome], rotations: int = 1, count_as_wrong: bool = False) -> Tally:
    """A row for each clip. One that is asked in several rotations counts only with all, and is right only in all."""
    outcomes = sorted(outcomes, key=lambda outcome: outcome.id)
    ids = [outcome.id for outcome in outcomes]
    counts = np.array([_counts(kind, gold, parsed, status) for _, gold, parsed, status in outcomes])
    if rotations > 1:
        clips, starts, sizes = np.unique(ids, return_index=True, return_counts=True)
        whole = sizes == rotations
        ids, counts = clips[whole].tolist(), np.add.reduceat(counts, starts)[whole] / rotations
        counts[:, CORRECT] = counts[:, CORRECT] == 1
    return Tally(ids, counts, Counter(outcome.status for outcome in outcomes), count_as_wrong)


@cache
def _counts(kind: Kind, gold: Answer, parsed: Answer, status: Status) -> np.ndarray:
    faults = [status == fault for fault in (Status.UNANSWERED, Status.UNFINISHED, Status.FAILED)]
    return np.array([1, gold == parsed, *faults, *kind.label_counts(gold, parsed)], float)
