"""Tables for pdflatex, with no package but booktabs. A name cannot become a command."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby

from lmms_eval_tasks.errors import printable
from lmms_eval_tasks.report.cells import Cell, Number, Table

ESCAPES = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar\allowbreak{}",
    "±": r"$\pm$",
    "[": "{[}",  # These two would extend the \\ before them.
    "*": "{*}",
}
ACCENTED = re.compile("[ßøØæÆ]|[aeiouyAEIOUYnN][\u0300-\u0303\u0308]|[cC]\u0327")  # What the default fonts can set.
FLOATS_AT_ONCE = 12  # LaTeX stops when too many wait for a place.

# Widths in points, to foresee whether a table fits the narrowest common page, which is that of `article`.
PAGE = 345
CHARACTER, SMALL_CHARACTER, GAP = 4.5, 3.4, 6
TEXT_COLUMN = 70  # Names and words are wrapped, but no narrower than this.


def as_latex(tables: Iterable[Table]) -> str:
    parts = []
    for number, table in enumerate(tables):
        if number and number % FLOATS_AT_ONCE == 0:
            parts.append("\\clearpage\n")
        parts.append("\n".join(_lines(table)) + "\n")
    return "\n".join(parts)


class _Column:
    def __init__(self, table: Table, index: int) -> None:
        cells = table.cells(index)
        numbers = [cell for cell in cells if isinstance(cell, Number)]
        self.heading = re.findall(r"\S.{0,8}(?= |$)|\S+", table.columns[index])  # Its lines.
        self.digits = max((len(number.text) for number in numbers), default=0)
        self.detail = SMALL_CHARACTER * max((len(number.detail) for number in numbers), default=0)
        self.words = CHARACTER * max(len(text) for text in (*self.heading, *cells) if isinstance(text, str))
        self.can_wrap = self.words > TEXT_COLUMN and not numbers
        self.wraps = self.stacks = False

    @property
    def width(self) -> float:
        number = CHARACTER * self.digits
        return max(self.words, max(number, self.detail) if self.stacks else number + self.detail) + GAP

    def cell(self, cell: Cell) -> str:
        if isinstance(cell, str) and self.wraps:
            # Ragged, but not by \raggedright, which would take over the \\ that ends the row.
            return r"\rightskip=0pt plus 1fil\relax " + re.sub(r"/|\\_", r"\g<0>\\allowbreak{}", _text(cell))
        if isinstance(cell, str):
            return _text(cell)
        number = rf"\textbf{{{_number(cell.text)}}}" if cell.best else _number(cell.text)
        if len(cell.text) < self.digits:
            number = rf"\phantom{{{'0' * (self.digits - len(cell.text))}}}{number}"
        if not cell.detail:
            return number
        detail = rf"{{\tiny {_number(cell.detail)}}}"
        return rf"\vtop{{\hbox{{{number}}}\hbox{{\strut{detail}}}}}" if self.stacks else f"{number} {detail}"


def _fit(columns: list[_Column]) -> str:
    """The tabular's column types. If it is too wide, text wraps, and then intervals move below their numbers."""
    texts = [column for column in columns if column.can_wrap]
    if sum(column.width for column in columns) <= PAGE:
        return "l" * len(columns)

    def taken() -> float:
        return sum(column.width for column in columns if not column.can_wrap) + GAP * (len(texts) - 1)

    stacks = taken() + TEXT_COLUMN * len(texts) > PAGE
    for column in columns:
        column.wraps, column.stacks = column.can_wrap, stacks
    rest = rf"\linewidth-{min(taken(), PAGE - TEXT_COLUMN):.0f}pt"
    wrapped = rf"p{{\dimexpr({rest})/{len(texts)}}}" if len(texts) > 1 else rf"p{{\dimexpr{rest}}}"
    return "".join(wrapped if column.wraps else "l" for column in columns)


def _lines(table: Table) -> Iterator[str]:
    columns = [_Column(table, index) for index in range(len(table.columns))]
    yield r"\begin{table*}[htbp] % Needs \usepackage{booktabs}."
    yield r"\centering\footnotesize\setlength{\tabcolsep}{3pt}"
    yield rf"\caption{{{_text(table.title)}}}"
    yield rf"\begin{{tabular}}{{@{{}}{_fit(columns)}@{{}}}}"
    yield r"\toprule"
    if table.groups:
        yield _group_line(table)
    yield _line(_stacked(column.heading) for column in columns)
    yield r"\midrule"
    for place, row in enumerate(table.rows):
        if len(row) > 1:
            yield _line(map(_Column.cell, columns, row))
        else:  # A heading takes no width, so that it cannot stretch a column.
            yield from [r"\midrule"] * bool(place)
            heading = rf"\parbox[t]{{0.9\linewidth}}{{\raggedright\emph{{{_text(str(row[0]))}}}\strut}}"
            yield _line([rf"\multicolumn{{{len(columns)}}}{{@{{}}l}}{{\rlap{{{heading}}}}}"])
    yield r"\bottomrule"
    yield r"\end{tabular}"
    yield r"\par\smallskip\raggedright\scriptsize"
    yield from (rf"{_text(note)}\par" for note in table.notes)
    yield from (rf"{{\tiny {_text(signature)}\par}}" for signature in table.signatures)
    yield r"\end{table*}"


def _group_line(table: Table) -> str:
    headings, rules, start = [], [], 1
    for group, members in groupby(table.groups):
        span = len(list(members))
        headings.append(rf"\multicolumn{{{span}}}{{c}}{{{_text(group)}}}")
        if group:
            rules.append(rf"\cmidrule(lr){{{start}-{start + span - 1}}}")
        start += span
    return f"{_line(headings)} {''.join(rules)}"


def _stacked(lines: list[str]) -> str:
    return r"\shortstack[l]{" + r"\\".join(map(_text, lines)) + "}" if len(lines) > 1 else _text(lines[0])


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _number(text: str) -> str:
    return _text(text).replace("{[}", "[").replace("-", "$-$")


def _text(raw: str) -> str:
    """What pdflatex has no glyph for is written as its code point. Two hyphens stay two."""

    def escaped(character: str) -> str:
        is_accented = character < "Ā" and ACCENTED.fullmatch(unicodedata.normalize("NFD", character))
        plain = character if character.isascii() or is_accented else f"U+{ord(character):04X}"
        return ESCAPES.get(character, plain)

    return re.sub("-(?=-)", "-{}", "".join(map(escaped, printable(raw))))
