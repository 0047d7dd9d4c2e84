"""Runs whose scores are comparable, ranked together."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from lmms_eval_tasks.analysis.diagnosis import diagnose
from lmms_eval_tasks.analysis.intervals import Estimate
from lmms_eval_tasks.analysis.pairing import base_of, paired_figures
from lmms_eval_tasks.analysis.scores import metrics_of, scene_counts
from lmms_eval_tasks.analysis.significance import LEVEL, above_chance_p, holm, paired_p
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.items import Item
from lmms_eval_tasks.tasks.kinds import KINDS, MULTI_LABEL
from lmms_eval_tasks.tasks.metrics import CORRECT, ITEMS
from lmms_eval_tasks.tasks.signature import Signature

Entry = dict[str, Any]  # A model's results on a task, as `--format json` prints them. Every format is made from these.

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
    runs: list[Run]
    entries: list[Entry]  # One for each run, best first.
    reported: list[Entry] = field(default_factory=list)
    chance: float | None = None  # None until the board is ranked.
    notes: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        first = self.entries[0]
        size = f"partial: {first['items']} of {first['total']}" if first["partial"] else str(first["items"])
        return f"{self.signature.task}: {size} items, {self.signature.caveat or f'{self.signature.split} split'}"


def score_boards(runs: list[Run]) -> list[Board]:
    """A board for each signature and, among partial runs, for each set of items."""
    groups: dict[tuple[Signature, frozenset[Item]], list[Run]] = defaultdict(list)
    for run in runs:
        groups[run.signature, frozenset(record.item for record in run.records.values())].append(run)
    boards = []
    for (signature, _), group in groups.items():
        group.sort(key=lambda run: (bool(run.tally.withheld), -run.tally.counts[:, CORRECT].sum(), run.name))
        boards.append(Board(signature, group, list(map(_entry, group, metrics_of(group)))))
    kinds = list(KINDS.values())
    boards.sort(
        key=lambda board: (
            board.signature.variant.name,
            kinds.index(board.signature.kind),
            bool(board.signature.ablation),
            -len(board.runs),
        )
    )
    for earlier, board in combinations(boards, 2):
        if earlier.signature.task == board.signature.task:
            differences = ", ".join(board.signature.differences(earlier.signature)) or "the items that were asked"
            board.notes.append(
                f"Not ranked with the table led by {earlier.entries[0]['model']}: it differs in {differences}."
            )
    return boards


def compare_boards(runs: list[Run]) -> list[Board]:
    boards = score_boards(runs)
    for board in boards:
        scored = [(run, entry) for run, entry in zip(board.runs, board.entries, strict=True) if not run.tally.withheld]
        if scored:
            _rank(board, scored)
        for run, entry in scored:
            entry["diagnosis"] = diagnose(run)
            if run.signature.variant.figures and (base := base_of(run, runs)):
                entry["paired"] = paired_figures(run, base)
            elif run.signature.variant.figures:
                entry["notes"].append("not paired: that needs exactly one run of the base task by this model")
        task, data, split = board.signature.task, board.signature.data, board.signature.split
        if (task, data, split) == (MULTI_LABEL.task, "release", "test") and not (
            board.runs[0].partial or board.signature.ablation
        ):
            board.reported = [_reported(*row) for row in REPORTED.items()]
    return boards


def _entry(run: Run, metrics: dict[str, Estimate]) -> Entry:
    withheld = f"scores withheld, as {run.tally.withheld}. {run.remedy}" if run.tally.withheld else ""
    notes = list(filter(None, [withheld, run.backend_check.problem, run.caveat, *run.history]))
    return {
        "model": run.name,
        "task": run.task,
        "signature": str(run.signature),
        "metrics": metrics,
        "items": len(run.records),
        "total": run.total,
        "partial": run.partial,
        "caveat": "; ".join(filter(None, [run.signature.caveat, run.caveat])),
        "origin": run.origin,
        "backend": run.model.backend,
        "arguments": run.model.public_arguments(),
        "notes": notes,
    }


def _rank(board: Board, scored: list[tuple[Run, Entry]]) -> None:
    """A model's rank is one more than the number of models that are significantly ahead of it."""
    runs, entries = zip(*scored, strict=True)
    golds = [record.item.gold for record in runs[0].records.values()]
    board.chance = board.signature.variant.chance(board.signature.kind, golds)
    correct, items = [scene_counts(run)[:, CORRECT] for run in runs], scene_counts(runs[0])[:, ITEMS]
    for entry, p in zip(entries, holm([above_chance_p(row, items, board.chance) for row in correct]), strict=True):
        entry |= {"rank": 1, "chance": board.chance, "above_chance": p < LEVEL, "ahead_of": [], "p_values": {}}
    pairs = list(combinations(range(len(runs)), 2))
    for (first, second), p in zip(pairs, holm([paired_p(correct[a] - correct[b]) for a, b in pairs]), strict=True):
        ahead, behind = entries[first], entries[second]
        ahead["p_values"][behind["model"]] = behind["p_values"][ahead["model"]] = p
        if p < LEVEL:
            ahead["ahead_of"].append(behind["model"])
            behind["rank"] += 1


def _reported(name: str, values: tuple[float, ...]) -> Entry:
    figures = zip(MULTI_LABEL.scores, values, (3, 2, 2), strict=True)
    metrics = {metric.name: {"value": value, "low": None, "high": None, "digits": n} for metric, value, n in figures}
    row = {"model": f"{name} (reported)", "task": MULTI_LABEL.task, "signature": None}
    return row | {"metrics": metrics, "origin": "reported"}
