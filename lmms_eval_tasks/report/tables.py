"""The tables of one board."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby

from lmms_eval_tasks.analysis.boards import Board, Entry
from lmms_eval_tasks.analysis.diagnosis import FAULTS
from lmms_eval_tasks.analysis.significance import LEVEL
from lmms_eval_tasks.report import cells
from lmms_eval_tasks.report.cells import Cell, Number, Row, Table, flagged, percent, primary, score
from lmms_eval_tasks.tasks.metrics import RATES

UNITS = "Scores are in percent, and brackets hold 95% intervals."
RANK = "# is the place by score, which ties share."
AHEAD_OF = f"A model is ahead of the places listed, by a paired test (Holm-corrected over all pairs, p < {LEVEL})."
REPORTED = "Reported rows are the paper's figures, not measured here."
MISTAKES_SHOWN = 3


def leaderboard(board: Board) -> Table:
    kind = board.signature.kind
    # A rate that is 0 for every model gets a line in the notes, and no column.
    rates = [rate for rate in RATES if any(entry["metrics"][rate.name]["value"] for entry in board.entries)]

    def row(entry: Entry) -> Row:
        metrics = entry["metrics"]
        shares = [Number(percent(metrics[rate.name]["value"])) if rate.name in metrics else "" for rate in rates]
        return [flagged(entry), *(score(metrics[metric.name]) for metric in kind.scores), *shares]

    entries = [*board.entries, *board.reported]
    columns = ["model", *(metric.heading for metric in (*kind.scores, *rates))]
    rows, notes = list(map(row, entries)), [UNITS]
    if board.chance is not None:
        columns = ["#", *columns, "above chance", "ahead of"]
        verdicts = {True: "yes", False: "no", None: ""}
        rows = [
            [rank(entry), *scores, verdicts[entry.get("above_chance")], _ahead_of(board, entry)]
            for entry, scores in zip(entries, rows, strict=True)
        ]
        rows.append(["", board.chance_name, Number(percent(board.chance)), *[""] * (len(columns) - 3)])
        notes += [RANK, AHEAD_OF] * (len(board.entries) > 1)
    if none := [rate.heading for rate in RATES if rate not in rates]:
        notes.append(f"{', '.join(none).capitalize()}: none.")
    notes = [" ".join(notes), *board.notes, *[REPORTED] * bool(board.reported), *cells.seed_notes(entries)]
    return _table(board, "", columns, rows, notes, board.entries)


def rank(entry: Entry) -> Cell:
    return Number(str(entry["rank"])) if "rank" in entry else ""


def _ahead_of(board: Board, entry: Entry) -> str:
    """Places, as in `2, 4-6`. Where it leads only some of the models that share a place, it names them."""
    places: dict[int, list[str]] = defaultdict(list)
    for other in board.entries:
        if "rank" in other:
            places[other["rank"]].append(other["model"])
    behind, parts = entry.get("ahead_of", []), []
    for leads_all, run in groupby(places, lambda place: set(places[place]) <= set(behind)):
        first, *rest = run
        if leads_all:
            parts.append(f"{first}-{rest[-1]}" if rest else str(first))
        else:
            parts += [name for place in (first, *rest) for name in places[place] if name in behind]
    return ", ".join(parts)


def is_paired(board: Board) -> bool:
    return any(entry.get("paired") for entry in board.entries)


def paired(board: Board) -> Table:
    """A probe or a guided task, beside the same models' runs of the base task."""
    variant, heading = board.signature.variant, board.signature.kind.primary.heading
    known = next(entry["paired"] for entry in board.entries if entry.get("paired"))
    figures = [figure for figure in variant.figures if figure.name in known]

    def row(entry: Entry) -> Row:
        own = entry.get("paired")
        found = [score(own[figure.name]) if own else "" for figure in figures]
        return [flagged(entry), score(primary(board, entry)), *found, entry.get("finding", "")]

    rows = list(map(row, board.entries))
    if not variant.is_guided:
        constant = (Number(percent(known[figure.name]["ignoring_the_video"])) for figure in figures)
        rows.append(["a constant answer", "", *constant, ""])
    columns = ["model", heading, *(figure.heading for figure in figures), "finding"]
    if not any(row[-1] for row in rows):
        columns, rows = columns[:-1], [row[:-1] for row in rows]
    meanings = [f"{figure.heading.capitalize()}: {figure.meaning}" for figure in figures]
    notes = [f"{variant.about} {UNITS}", *meanings, *board.notes, *cells.seed_notes(board.entries)]
    return _table(board, "paired with the base task", columns, rows, notes, board.entries)


def diagnosed(board: Board) -> list[Entry]:
    return [entry for entry in board.entries if "diagnosis" in entry]


def faults(board: Board) -> Table:
    entries, has_options = diagnosed(board), board.signature.kind.has_options
    names = [name for name in FAULTS if not (has_options and name == "impossible_set")]
    sizes = list(entries[0]["diagnosis"]["accuracy_by_size"])

    def row(entry: Entry) -> Row:
        diagnosis = entry["diagnosis"]
        shares = [diagnosis["accuracy_by_size"][size] for size in sizes] + [diagnosis["faults"][name] for name in names]
        favourite = [_favourite(diagnosis["letters"])] if has_options else []
        return [flagged(entry), *(Number(percent(share)) for share in shares), *favourite]

    by_size = (f"accuracy, {size} primitive{'s' * (size != '1')}" for size in sizes)
    columns = ["model", *by_size, *(FAULTS[name].title for name in names), *["favourite letter"] * has_options]
    note = "In percent. A fault's rate is among the answered clips on which it can be made."
    return _table(board, "faults", columns, list(map(row, entries)), [note], entries)


def _favourite(letters: Mapping[str, Mapping[str, float]]) -> str:
    letter = max(letters, key=lambda letter: letters[letter]["chosen"] - letters[letter]["gold"])
    return f"{letter}: {letters[letter]['chosen']:.0%} (gold {letters[letter]['gold']:.0%})"


def primitives(board: Board, entry: Entry) -> Table:
    rows: list[Row] = []
    for name, scores in entry["diagnosis"]["primitives"].items():
        mistakes = list(entry["diagnosis"]["mistaken_for"].get(name, {}).items())[:MISTAKES_SHOWN]
        shares = (Number(percent(scores[share])) for share in ("precision", "recall", "f1"))
        rows.append([name, Number(str(scores["support"])), *shares, ", ".join(f"{to} ({n})" for to, n in mistakes)])
    columns = ["primitive", "clips", "precision", "recall", "F1", "most often mistaken for"]
    return _table(board, f"{flagged(entry)} by primitive", columns, rows, ["In percent."], [entry])


def _table(board: Board, topic: str, columns: list[str], rows: list[Row], notes: list[str], of: list[Entry]) -> Table:
    title = "; ".join(filter(None, [cells.title(board), topic]))
    return Table(title, columns, rows, [*notes, *cells.flags(of)], cells.signatures([board]))
