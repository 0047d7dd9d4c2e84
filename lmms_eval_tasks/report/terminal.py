"""A table as aligned text, within 100 columns. Control characters in a name are spelled out."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from lmms_eval_tasks.errors import printable
from lmms_eval_tasks.report.cells import Cell, Number, Table

MOST_COLUMNS = 100
FEWEST_COLUMNS = 60
TEXT_WIDTH = 32  # A column of names or words keeps this width, even if other columns must then continue below.
GROUPED_TEXT_WIDTH = 20  # Columns under shared headings belong together, so their names give up more.
HEADING_WIDTH = 9  # Longer headings wrap, unless their cells are as wide.
HEADING_LINES = 3  # About as many as a heading wraps to when room is short.
GAP = "  "
BOLD, PLAIN = "\x1b[1m", "\x1b[0m"


def as_terminal(table: Table) -> str:
    room = MOST_COLUMNS
    if sys.stdout.isatty():
        room = max(FEWEST_COLUMNS, min(room, shutil.get_terminal_size().columns))
    columns = [_Column(table, index) for index in range(len(table.columns))]
    names = columns[: 2 if table.columns[0] == "#" else 1]
    filled = [column for column in columns[len(names) :] if any(table.cells(column.index))]
    grids = ["\n".join(_grid(table, names, panel, room)) for panel in _panels(names, filled, room)]
    lines = [*map(_bold, _wrapped(table.title, room)), "\n\n".join(grids)]
    lines += [line for note in table.notes for line in _wrapped(note, room)]
    lines += [line for signature in table.signatures for line in _signature_lines(signature, room)]
    return "\n".join(lines) + "\n"


class _Column:
    """Numbers are aligned to the right, and their details to the left."""

    def __init__(self, table: Table, index: int) -> None:
        self.index, self.heading = index, table.columns[index]
        self.group = table.groups[index] if table.groups else ""
        cells = table.cells(index)
        self._digits = max((len(cell.text) for cell in cells if isinstance(cell, Number)), default=0)
        widest = max((_width(self.text(cell)) for cell in cells), default=0)
        heading = max(*map(len, self.heading.split()), len(self.heading) // HEADING_LINES)
        self.widest = max(widest, heading, min(len(self.heading), HEADING_WIDTH))
        text_width = GROUPED_TEXT_WIDTH if table.groups else TEXT_WIDTH
        self.narrowest = max(widest if self._digits else min(widest, text_width), heading)

    def text(self, cell: Cell) -> str:
        if isinstance(cell, str):
            return printable(cell)
        number = cell.text.rjust(self._digits)
        return f"{_bold(number) if cell.best else number} {cell.detail}".rstrip()


def _panels(names: list[_Column], others: list[_Column], room: int) -> list[list[_Column]]:
    """The other columns in groups, each of which fits beside those that name a row."""
    panels: list[list[_Column]] = [[]]
    for column in others:
        if panels[-1] and _total([member.narrowest for member in (*names, *panels[-1], column)]) > room:
            panels.append([])
        panels[-1].append(column)
    return panels


def _grid(table: Table, names: list[_Column], panel: list[_Column], room: int) -> Iterator[str]:
    columns = names + panel
    widths = [column.narrowest for column in columns]
    for place, column in enumerate(columns):
        widths[place] = min(column.widest, widths[place] + max(0, room - _total(widths)))

    def line(texts: Sequence[str]) -> str:
        return GAP.join(map(_padded, texts, widths)).rstrip()

    if table.groups:
        groups = ""
        for place, column in enumerate(columns):
            if column.group not in groups:
                groups = groups.ljust(_total(widths[:place]) + len(GAP)) + column.group
        yield groups
    headings = [_wrapped(column.heading, width)[::-1] for column, width in zip(columns, widths, strict=True)]
    yield from map(line, reversed(list(zip_longest(*headings, fillvalue=""))))
    yield "-" * _total(widths)
    for row in table.rows:
        if len(row) == 1:
            yield from [""] * (row is not table.rows[0]) + list(map(_bold, _wrapped(str(row[0]), room)))
            continue
        if not any(row[column.index] for column in panel):
            continue
        texts, name = [column.text(row[column.index]) for column in columns], len(names) - 1
        if cell_len(texts[name]) > widths[name]:  # It gets a line of its own, where it can still be searched for.
            yield from chop_cells(line(texts[: len(names)]), room)
            texts[: len(names)] = [""] * len(names)
        stacks = [
            _wrapped(text, width) if isinstance(row[column.index], str) else [text]
            for column, text, width in zip(columns, texts, widths, strict=True)
        ]
        yield from filter(None, map(line, zip_longest(*stacks, fillvalue="")))


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _width(text: str) -> int:
    return cell_len(text.replace(BOLD, "").replace(PLAIN, ""))


def _total(widths: list[int]) -> int:
    return sum(widths) + len(GAP) * (len(widths) - 1)


def _wrapped(text: str, width: int) -> list[str]:
    lines = textwrap.wrap(printable(text), width, break_on_hyphens=False)
    return [part for line in lines for part in chop_cells(line, width)]  # Some characters take two columns.


def _signature_lines(signature: str, room: int) -> list[str]:
    """One that is too long breaks after a part."""
    return re.findall(rf".{{1,{room}}}$|.{{1,{room - 1}}}\||.{{{room}}}", signature)


def _bold(text: str) -> str:
    return BOLD + text + PLAIN if sys.stdout.isatty() else text
