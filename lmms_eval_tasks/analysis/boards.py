"""Runs whose scores are comparable, ranked together."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from lmms_eval_tasks.analysis.ablations import pair_ablations
from lmms_eval_tasks.analysis.diagnosis import diagnose
from lmms_eval_tasks.analysis.pairing import pair_probes
from lmms_eval_tasks.analysis.ranking import differences, rank
from lmms_eval_tasks.analysis.scores import Entry as Entry
from lmms_eval_tasks.analysis.scores import Row, pool_seeds
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.runs.naming import is_called
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.items import Item
from lmms_eval_tasks.tasks.kinds import KINDS, MULTI_LABEL
from lmms_eval_tasks.tasks.signature import Signature

# Instance accuracy, macro-F1 and weighted-F1 on the test split in arXiv:2603.13119, from published summaries of it.
REPORTED = {
    "VGGT classifier with constraints": (0.738, 0.87, 0.92),
    "Distilled VGGT-Q-Former": (0.638, 0.83, 0.87),
    "VGGT classifier without constraints": (0.572, 0.79, 0.84),
    "Q-Former probe": (0.450, 0.69, 0.74),
}


@dataclass(eq=False)
class Board:
    signature: Signature
    rows: list[Row]  # Best first.
    reported: list[Entry] = field(default_factory=list)
    chance: float | None = None  # None until the board is ranked.
    against: str = ""  # The row that the others are set against, if any.
    notes: list[str] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        return [row.entry for row in self.rows]

    @property
    def runs(self) -> list[Run]:
        """One for each entry. Of several seeds it is the first, which the entry's diagnosis describes."""
        return [row.first for row in self.rows]

    @property
    def chance_name(self) -> str:
        return self.signature.variant.chance_name or self.signature.kind.chance_name


def score_boards(runs: list[Run]) -> list[Board]:
    """A row for each run."""
    return _boards(runs, lambda group: [Row([run]) for run in group])


def compare_boards(runs: list[Run], against: str | None = None) -> list[Board]:
    """Ranked, with a row for all the seeds of a model, and with its probes and ablations paired."""
    boards = _boards(runs, pool_seeds)
    for board in boards:
        signature, first = board.signature, board.runs[0]
        if ranked := [row for row in board.rows if row.is_ranked]:
            golds = [record.item.gold for record in first.records.values()]
            board.chance = signature.variant.chance(signature.kind, golds)
            rank(ranked, board.chance)
        is_the_papers = (signature.task, signature.data, signature.split) == (MULTI_LABEL.task, "release", "test")
        if is_the_papers and not (first.partial or signature.ablation):
            board.reported = [_reported(*row) for row in REPORTED.items()]
    scored = [row for board in boards for row in board.rows if not row.first.tally.withheld]
    for row in scored:
        row.entry["diagnosis"] = diagnose(row.first)
        if len(row.runs) > 1:
            row.entry["notes"].append(f"the mean of {len(row.runs)} seeds. Its faults are those of {row.first.name}")
    pair_probes(scored)
    pair_ablations(scored)
    if against is not None:
        _set_against(against, boards)
    return boards


def _boards(runs: list[Run], rows_of: Callable[[Sequence[Run]], list[Row]]) -> list[Board]:
    """A board for each signature and, among partial runs, for each set of items."""
    groups: dict[tuple[Signature, frozenset[Item]], list[Run]] = defaultdict(list)
    for run in runs:
        groups[run.signature, frozenset(record.item for record in run.records.values())].append(run)
    boards = [
        Board(signature, sorted(rows_of(group), key=lambda row: (not row.is_ranked, -row.accuracy, row.name)))
        for (signature, _), group in groups.items()
    ]
    kinds = list(KINDS.values())
    boards.sort(
        key=lambda board: (
            board.signature.variant.name,
            kinds.index(board.signature.kind),
            bool(board.signature.ablation),
            -len(board.rows),
            board.signature.frame_count,
        )
    )
    for earlier, board in combinations(boards, 2):
        if earlier.signature.task == board.signature.task and not board.notes:
            parts = ", ".join(board.signature.differences(earlier.signature)) or "the items that were asked"
            board.notes.append(f"Not ranked with the table led by {earlier.rows[0].name}: it differs in {parts}.")
    return boards


def _set_against(name: str, boards: list[Board]) -> None:
    for board in boards:
        rows = [row for row in board.rows if row.is_ranked]
        named = [row for row in rows if row.name == name] or [row for row in rows if is_called(name, row.name)]
        if len(named) > 1:
            raise InputError(f"--against {name!r} fits several runs. Choose one: {some(repr(r.name) for r in named)}")
        if not named:
            board.notes.append(f"Not set against {name}, which has no ranked run here.")
            continue
        board.against, others = named[0].name, [row for row in rows if row not in named]
        for row, difference in zip(others, differences(others, named[0]), strict=True):
            row.entry["against"] = {"model": board.against, **difference}
    if not name or not any(board.against.startswith(name) for board in boards):
        names = dict.fromkeys(repr(row.name) for board in boards for row in board.rows if row.is_ranked)
        raise InputError(f"--against {name!r} is no ranked model. Choose one of: {some(names, 30)}")


def _reported(name: str, values: tuple[float, ...]) -> Entry:
    figures = zip(MULTI_LABEL.scores, values, (3, 2, 2), strict=True)
    metrics = {metric.name: {"value": value, "low": None, "high": None, "digits": n} for metric, value, n in figures}
    row = {"model": f"{name} (reported)", "task": MULTI_LABEL.task, "signature": None}
    return row | {"metrics": metrics, "origin": "reported"}
