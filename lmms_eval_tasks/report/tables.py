"""Boards as tables of plain text, for the formats to escape and lay out."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from lmms_eval_tasks.analysis.boards import Board, Entry
from lmms_eval_tasks.analysis.diagnosis import FAULTS
from lmms_eval_tasks.tasks.kinds import KINDS

HEADINGS = {metric.name: metric.heading for kind in KINDS.values() for metric in kind.metrics}
TESTS = "Brackets hold 95% intervals. A model is ahead of the rows listed by a paired test (Holm-corrected p < 0.05)."
FAULT_RATES = "A fault's rate is among the answered clips on which it can be made."


class Table(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]
    notes: list[str]


def number(value: float | None, digits: int = 3) -> str:
    return "n/a" if value is None else f"{value:.{digits}f}"


def interval(estimate: Mapping[str, Any] | None) -> str:
    if not estimate:
        return ""
    bounds = "" if estimate["low"] is None else f" [{estimate['low']:.3f}, {estimate['high']:.3f}]"
    return number(estimate["value"], estimate.get("digits", 3)) + bounds


def chance_name(board: Board) -> str:
    return board.chance_name


def board_tables(board: Board, details: bool) -> Iterator[Table]:
    yield leaderboard(board)
    if any(entry.get("paired") for entry in board.entries):
        yield paired(board)
    diagnosed = [entry for entry in board.entries if "diagnosis" in entry]
    if diagnosed and (details or not board.signature.variant.figures):
        yield faults(board)
    for entry in diagnosed if details else []:
        yield primitives(entry)


def leaderboard(board: Board) -> Table:
    # A rate that is 0 for every model gets a line in the notes, and no column.
    names = list(board.entries[0]["metrics"])
    metrics = [m for m in names if not m.endswith("_rate") or any(e["metrics"][m]["value"] for e in board.entries)]
    ranked, places = board.chance is not None, {entry["model"]: row for row, entry in enumerate(board.entries, 1)}
    rows = []
    for entry in (*board.entries, *board.reported):
        place = str(places[entry["model"]]) if "rank" in entry else ""
        cells = [
            entry["model"] + " *" * bool(entry.get("notes")),
            *(interval(entry["metrics"].get(m)) for m in metrics),
        ]
        ahead = _ranges([places[name] for name in entry.get("ahead_of", [])])
        above = {True: "yes", False: "no", None: ""}[entry.get("above_chance")]
        rows.append([place, *cells, ahead, above] if ranked else cells)
    columns = ["model", *(HEADINGS[m] for m in metrics)]
    if ranked:
        columns = ["#", *columns, "ahead of", "above chance"]
        rows.append(["", chance_name(board), number(board.chance), *[""] * (len(columns) - 3)])
    none = [HEADINGS[m] for m in names if m not in metrics]
    summary = [f"{' and '.join(none).capitalize()}: none."] if none else []
    explanation = " ".join([TESTS if ranked else TESTS.partition(" A ")[0], *summary])
    return Table(board.title, columns, rows, [*board_notes(board), explanation, f"Signature: {board.signature}"])


def board_notes(board: Board) -> list[str]:
    flags = [f"* {entry['model']}: {note}." for entry in board.entries for note in entry["notes"]]
    return board.notes + flags + ["Reported rows are the paper's figures, not measured here."] * bool(board.reported)


def paired(board: Board) -> Table:
    entries = [entry for entry in board.entries if entry.get("paired")]
    figures = entries[0]["paired"]
    headings = {figure.name: figure.heading for figure in board.signature.variant.figures}
    rows = [[entry["model"], *map(interval, entry["paired"].values())] for entry in entries]
    if not board.signature.variant.is_guided:
        ignoring = (number(figure["ignoring_the_video"]) for figure in figures.values())
        rows.append(["a constant answer, which ignores the video", *ignoring])
    notes = [f"{headings[name].capitalize()}: {figure['meaning']}" for name, figure in figures.items()]
    return Table(
        f"{board.title}, paired with the base task", ["model", *map(headings.__getitem__, figures)], rows, notes
    )


def faults(board: Board) -> Table:
    diagnoses = {entry["model"]: entry["diagnosis"] for entry in board.entries if "diagnosis" in entry}
    is_vqa = board.signature.kind.has_options
    names = [name for name in FAULTS if not (is_vqa and name == "impossible_set")]
    sizes = list(next(iter(diagnoses.values()))["accuracy_by_size"])
    rows = [
        [
            model,
            *(number(diagnosis["accuracy_by_size"][size]) for size in sizes),
            *(number(diagnosis["faults"][name]) for name in names),
            *([_favourite(diagnosis["letters"])] if is_vqa else []),
        ]
        for model, diagnosis in diagnoses.items()
    ]
    by_size = (f"accuracy, {size} primitive{'s' * (size != '1')}" for size in sizes)
    columns = ["model", *by_size, *(FAULTS[name].title for name in names), *["favourite letter"] * is_vqa]
    return Table(f"{board.title}, faults", columns, rows, [FAULT_RATES])


def primitives(entry: Entry) -> Table:
    rows = []
    for name, scores in entry["diagnosis"]["primitives"].items():
        mistakes = list(entry["diagnosis"]["mistaken_for"].get(name, {}).items())[:3]
        shares = (number(scores[score]) for score in ("precision", "recall", "f1"))
        rows.append([name, str(scores["support"]), *shares, ", ".join(f"{other} ({n})" for other, n in mistakes)])
    columns = ["primitive", "clips", "precision", "recall", "F1", "most often mistaken for"]
    return Table(f"{entry['model']} on {entry['task']}, by primitive", columns, rows, [])


def _favourite(letters: Mapping[str, Mapping[str, float]]) -> str:
    letter = max(letters, key=lambda letter: letters[letter]["chosen"] - letters[letter]["gold"])
    return f"{letter}: {letters[letter]['chosen']:.0%} (gold {letters[letter]['gold']:.0%})"


def _ranges(numbers: list[int]) -> str:
    """2, 4, 5, 6 as `2, 4-6`."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
