"""The output formats. In each, a model's name stays text: it cannot become markup, a formula or an escape code."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from lmms_eval_tasks.analysis.boards import Board, Entry
from lmms_eval_tasks.errors import printable
from lmms_eval_tasks.report.tables import Table, board_tables

LATEX = {c: f"\\{c}" for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar\allowbreak{}",
    "[": "{[}",  # These two would extend the \\ before them.
    "*": "{*}",
}


def render(boards: list[Board], form: str, details: bool = False) -> str:
    entries = [entry for board in boards for entry in (*board.entries, *board.reported)]
    if form == "json":
        return json.dumps(entries, indent=2) + "\n"
    if form == "csv":
        return as_csv(entries)
    tables = [table for board in boards for table in board_tables(board, details)]
    return "\n".join(map({"table": as_terminal, "markdown": as_markdown, "latex": as_latex}[form], tables))


def as_terminal(table: Table) -> str:
    console = Console(highlight=False)
    console.width = console.width if console.is_terminal else 10_000
    columns = [[Text(printable(row[index])) for row in table.rows] for index in range(len(table.columns))]
    widths = [  # Headings wrap to the width of their cells.
        max(*(cell.cell_len for cell in cells), *map(len, heading.split()), min(len(heading), 9))
        for heading, cells in zip(table.columns, columns, strict=True)
    ]
    with console.capture() as shown:
        console.print(Text(printable(table.title), "bold"))
        for panel in _panels(widths, 2 if table.columns[0] == "#" else 1, console.width):
            grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
            for index in panel:
                grid.add_column(table.columns[index], max_width=widths[index], overflow="fold")
            for row in zip(*(columns[index] for index in panel), strict=True):
                grid.add_row(*row)
            console.print(grid)
        for note in table.notes:
            console.print(Text(printable(note), "dim"), soft_wrap=True)
    return re.sub(r"(?m) +$", "", shown.get())


def _panels(widths: list[int], names: int, room: int) -> list[list[int]]:
    """The columns in groups that fit the terminal. Each group starts with the columns that name a row."""
    panels = [list(range(names + 1))]
    for index in range(names + 1, len(widths)):
        if sum(widths[column] + 3 for column in (*panels[-1], index)) > room:
            panels.append(list(range(names)))
        panels[-1].append(index)
    return panels


def as_markdown(table: Table) -> str:
    def text(raw: str) -> str:
        # An underscore inside a word is no markup, nor is an interval's bracket, unless a link follows it.
        marks = r"[\\`*<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|\[(?![-\d., ]+\](?![(\[]))|:(?=//)|(?<=www)\."
        return re.sub(marks, r"\\\g<0>", printable(raw))

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(text, cells))} |"

    grid = [line(table.columns), "|" + "---|" * len(table.columns), *map(line, table.rows)]
    return "\n\n".join([f"**{text(table.title)}**", "\n".join(grid), *map(text, table.notes)]) + "\n"


def as_latex(table: Table) -> str:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    def heading(column: str) -> str:  # Stacked, so that a table with many columns still fits the page.
        words = re.findall(r"\S.{0,9}(?= |$)|\S+", column)
        return r"\shortstack[l]{" + r"\\".join(map(_latex_text, words)) + "}"

    lines = [
        r"\begin{table}[htbp] % Needs \usepackage{booktabs}.",
        r"\centering\scriptsize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{_latex_text(table.title)}}}",
        rf"\begin{{tabular}}{{{'l' * len(table.columns)}}}",
        r"\toprule",
        line(map(heading, table.columns)),
        r"\midrule",
        *(line(map(_latex_text, row)) for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        *(rf"\par {_latex_text(note)}" for note in table.notes),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_text(raw: str) -> str:
    """What pdflatex has no glyph for is written as its code point."""
    typeset = re.compile("[ -~ßøØæÆ]|[aeiouyAEIOUYnN][\u0300-\u0303\u0308]|[cC]\u0327")
    return "".join(
        LATEX.get(c, c)
        if c.isascii() or (c < "Ā" and typeset.fullmatch(unicodedata.normalize("NFD", c)))
        else f"U+{ord(c):04X}"
        for c in printable(raw)
    )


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
        row |= {name: estimate["value"], f"{name}_low": estimate["low"], f"{name}_high": estimate["high"]}
    rest = ("rank", "ahead_of", "chance", "above_chance", "items", "partial", "caveat", "origin", "signature", "notes")
    return row | {name: entry[name] for name in rest if name in entry} | entry.get("diagnosis", {}).get("faults", {})


def _csv_cell(value: Any) -> Any:
    value = "; ".join(value) if isinstance(value, list) else value
    # A spreadsheet runs a cell that starts like a formula, also where it splits the line at a semicolon.
    return re.sub(r"(^|;)\s*(?=[-=+@])", r"\g<0>'", printable(value)) if isinstance(value, str) else value
