"""The tables of paired differences: from one model, and of each ablation from its stock run."""

from collections.abc import Sequence

from lmms_eval_tasks.analysis.boards import Board
from lmms_eval_tasks.report import cells
from lmms_eval_tasks.report.cells import Number, Result, Row, Table, flagged, primary, score
from lmms_eval_tasks.report.tables import UNITS

COLUMNS = ["model", "score", "difference", "p", "p (Holm)"]


def against(boards: Sequence[Board]) -> Table | None:
    """Each model minus the one that `--against` names."""
    rows: list[Row] = []
    shown = []
    for board in boards:
        if any("against" in entry for entry in board.entries):
            own = [Result(board, entry) for entry in board.entries if "rank" in entry]
            rows.append([f"{cells.title(board)}; each minus {board.against}"])
            rows += [_row(result, flagged(result.entry), "against") for result in own]
            shown += own
    note = "Holm's correction is over these pairs only, in each task."
    return _table("Paired differences from one model", rows, note, shown)


def ablation_groups(boards: Sequence[Board]) -> list[tuple[Result, list[Result]]]:
    """Each stock run that has been ablated, with its ablations."""
    results = [Result(board, entry) for board in boards for entry in board.entries]
    ablated = [result for result in results if "ablation" in result.entry]
    # An ablation holds its stock run's own estimate, which tells that run from any other of the same name.
    groups = [(stock, [r for r in ablated if r.entry["ablation"]["stock"] is primary(*stock)]) for stock in results]
    return [group for group in groups if group[1]]


def ablations(boards: Sequence[Board], only: Board | None = None) -> Table | None:
    """Each model's ablated runs under its stock run, or only the groups in which one board has a part."""
    rows: list[Row] = []
    shown = []
    for stock, ablated in ablation_groups(boards):
        if only is None or any(result.board is only for result in (stock, *ablated)):
            rows.append([f"{stock.entry['model']} on {cells.title(stock.board)}"])
            rows += [_row(result, flagged(result.entry, result.change), "ablation") for result in (stock, *ablated)]
            shown += [stock, *ablated]
    return _table("Ablations", rows, "Each difference is paired with the same model's stock run.", shown)


def _row(result: Result, name: str, test: str) -> Row:
    if test not in result.entry:
        return [name, score(primary(*result)), "", "", ""]
    p_values = (Number(cells.p_value(result.entry[test][part])) for part in ("p", "p_holm"))
    return [name, score(primary(*result)), cells.difference(result.entry[test]), *p_values]


def _table(title: str, rows: list[Row], note: str, shown: list[Result]) -> Table | None:
    if not shown:
        return None
    boards, entries = zip(*shown, strict=True)
    metrics = " or ".join(dict.fromkeys(board.signature.kind.primary.heading for board in boards))
    notes = [f"The score is {metrics}. {UNITS} {note}", *cells.seed_notes(entries), *cells.flags(entries)]
    return Table(title, COLUMNS, rows, notes, cells.signatures(boards))
