"""The output formats. In each, a model's name stays text: it cannot become markup, a formula or an escape code."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from lmms_eval_tasks.analysis.boards import Board, Entry
from lmms_eval_tasks.errors import printable
from lmms_eval_tasks.report import differences, paper, tables
from lmms_eval_tasks.report.cells import Cell, Row, Table
from lmms_eval_tasks.report.latex import as_latex
from lmms_eval_tasks.report.terminal import as_terminal

PLAIN_FIELDS = (
    *("rank", "ahead_of", "chance", "above_chance", "finding"),
    *("items", "partial", "counted_as_wrong", "caveat", "origin", "date", "signature", "notes"),
)
# An underscore inside a word is no markup, nor is an interval's bracket, unless a link follows it.
MARKDOWN_MARKS = re.compile(r"[\\`*<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|\[(?![-+\d., ]+\](?![(\[]))|:(?=//)|(?<=www)\.")


def render(boards: list[Board], form: str, details: bool = False) -> str:
    entries = [entry for board in boards for entry in (*board.entries, *board.reported)]
    if form == "json":
        return json.dumps(entries, indent=2) + "\n"
    if form == "csv":
        return as_csv(entries)
    chosen = _tables(boards, form == "table", details)
    if form == "latex":
        return as_latex(chosen)
    return "\n".join(map(as_terminal if form == "table" else as_markdown, chosen))


def _tables(boards: list[Board], in_terminal: bool, details: bool) -> Iterator[Table]:
    """A document gets the paper's table and what an option asked for. A terminal also gets each task's own table."""
    if not in_terminal or any(board.chance is not None for board in boards):
        yield paper.paper_table(boards)
    if against := differences.against(boards):
        yield against
    if not (in_terminal or details):
        return
    if ablations := differences.ablations(boards):
        yield ablations
    for board in boards:
        is_paired = tables.is_paired(board)
        if details or not (is_paired or paper.is_ablation(board)):
            yield tables.leaderboard(board)
        if is_paired:
            yield tables.paired(board)
        if details and (diagnosed := tables.diagnosed(board)):
            yield tables.faults(board)
            yield from (tables.primitives(board, entry) for entry in diagnosed)


def as_markdown(table: Table) -> str:
    def text(raw: str) -> str:
        return MARKDOWN_MARKS.sub(r"\\\g<0>", printable(raw))

    def cell(content: Cell) -> str:
        if isinstance(content, str):
            return text(content)
        number = f"**{content.text}**" if content.best else text(content.text)
        return f"{number} {content.detail}".rstrip()

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def row(cells: Row) -> str:
        return line(map(cell, cells) if len(cells) > 1 else [f"*{cell(cells[0])}*", *[""] * (len(table.columns) - 1)])

    grid = [line(map(text, table.full_headings)), "|" + "---|" * len(table.columns), *map(row, table.rows)]
    notes = map(text, table.notes)
    signatures = (f"`{signature}`" for signature in table.signatures)
    return "\n\n".join([f"**{text(table.title)}**", "\n".join(grid), *notes, *signatures]) + "\n"


def as_csv(entries: list[Entry]) -> str:
    """One table with a row for each model and task, at full precision."""
    rows = list(map(flat, entries))
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _csv_cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def flat(entry: Entry) -> dict[str, Any]:
    row = {"model": entry["model"], "task": entry["task"]}
    for name, estimate in (entry["metrics"] | entry.get("paired", {})).items():
        row[name] = estimate["value"]
        row |= {f"{name}_{part}": estimate[part] for part in ("low", "high", "sd") if part in estimate}
    if "seeds" in entry:
        row["seeds"] = len(entry["seeds"])
    for test in ("against", "ablation"):
        row |= {f"{test}_{part}": value for part, value in entry.get(test, {}).items() if part != "stock"}
    row |= {name: entry[name] for name in PLAIN_FIELDS if name in entry}
    return row | entry.get("diagnosis", {}).get("faults", {})


def _csv_cell(value: Any) -> Any:
    value = "; ".join(value) if isinstance(value, list) else value
    # A spreadsheet runs a cell that starts like a formula, also where it splits the line at a semicolon.
    return re.sub(r"(^|;)\s*(?=[-=+@])", r"\g<0>'", printable(value)) if isinstance(value, str) else value
