"""Figures for one column of a paper, each as PDF and PNG, with its caveats and signature in small print."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

from lmms_eval_tasks.analysis.boards import Board, Entry
from lmms_eval_tasks.data.workers import with_progress
from lmms_eval_tasks.errors import printable
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES
from lmms_eval_tasks.report import cells, paper, tables

# Lengths are in points.
POINTS_PER_INCH = 72
WIDTH = 3.25 * POINTS_PER_INCH  # A column of CVPR, ICCV or ICML.
MARGIN = 2
TYPE, SMALL_TYPE, LEADING = 6, 5, 1.25
FONT = "DejaVu Sans"  # It comes with matplotlib, so a figure is the same on any machine.
LABEL_ROOM = 70  # For the longest primitive's name.
NAME_ROOM = 96
CELL = 10
BLUE, GREY, AMBER, RED, INK = "#1f5fc4", "#6b7787", "#b7862b", "#b0380a", "#17212f"
SHADES = LinearSegmentedColormap.from_list("shades", ["#f7f9fc", "#5b9bee"]).with_extremes(bad="white")
STYLE = {
    "font.family": FONT,
    "font.size": TYPE,
    "text.parse_math": False,  # A name may hold dollar signs.
    "text.hinting": "no_hinting",  # Hinted text is wider than it was measured.
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "savefig.dpi": 300,
    "axes.linewidth": 0.5,
    "xtick.major.pad": 2,
    "ytick.major.pad": 2,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


def write_figures(boards: list[Board], folder: Path) -> None:
    drawings = dict(_drawings(boards))
    folder.mkdir(parents=True, exist_ok=True)
    with matplotlib.style.context(STYLE, after_reset=True):
        for name, draw in with_progress(drawings.items(), "Drawing figures", len(drawings), "figure"):
            figure = draw()
            figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
            figure.savefig(folder / f"{name}.png")


def _drawings(boards: list[Board]) -> Iterator[tuple[str, Callable[[], Figure]]]:
    """Each figure's file name, which no other has, even where the file system ignores case."""
    taken: set[str] = set()

    def file_name(*parts: str) -> str:
        name = stem = "_".join(re.sub(r"[^a-z0-9.]+", "-", part.lower()).strip("-.")[:80] for part in parts)
        number = 1
        while name in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name)
        return name

    for board, task in cells.board_names(boards).items():
        yield file_name(task, "leaderboard"), partial(_leaderboard, board)
        if tables.diagnosed(board) and not paper.is_paired_probe(board):
            yield file_name(task, "heatmap"), partial(_heat_map, board)
            for entry in tables.diagnosed(board):
                yield file_name(task, "confusion", entry["model"]), partial(_confusion, board, entry)


def _leaderboard(board: Board) -> Figure:
    entries = [*board.entries, *board.reported]
    names = [_wrapped(cells.flagged(entry), NAME_ROOM) for entry in entries]
    notes = ["Bars are 95% intervals.", *[tables.REPORTED] * bool(board.reported)]
    if board.chance is not None:
        notes.append(f"The dashed line is {board.chance_name}: {cells.percent(board.chance)}.")
    size = (_widest(names) + 2 * MARGIN, _height(names), 3.5 * TYPE)
    figure, axes = _canvas(
        size, _small_print(board, board.entries, [*notes, *cells.seed_notes(entries)]), right=8 * TYPE
    )
    for row, entry in enumerate(entries):
        estimate = cells.primary(board, entry)
        colour = AMBER if entry["origin"] == "reported" else BLUE if entry.get("above_chance") else GREY
        label = f"{cells.percent(estimate['value'])} {cells.spread(estimate)}"
        axes.text(1.05, row, label, va="center", transform=axes.get_yaxis_transform())
        if estimate["low"] is not None:
            axes.hlines(row, 100 * estimate["low"], 100 * estimate["high"], colour, linewidth=1.2)
        if estimate["value"] is not None:
            axes.plot(100 * estimate["value"], row, "o", color=colour, markersize=2.6, clip_on=False)
    if board.chance is not None:
        axes.axvline(100 * board.chance, color=RED, linestyle="--", linewidth=0.6)
    axes.set(xlim=(0, 100), ylim=(len(entries) - 0.5, -0.5), xticks=range(0, 101, 25))
    axes.set_xlabel(f"{board.signature.kind.primary.heading} (%)", labelpad=2)
    axes.set_yticks(range(len(entries)), names)
    axes.grid(axis="x", color="#e3e8ef", linewidth=0.5)
    axes.set_axisbelow(True)
    return figure


def _heat_map(board: Board) -> Figure:
    entries = tables.diagnosed(board)
    shares = np.array(
        [[entry["diagnosis"]["primitives"][name]["f1"] for name in PRIMITIVES] for entry in entries], float
    )
    texts = [["" if np.isnan(share) else cells.percent(share, decimals=0) for share in row] for row in shares]
    names = [_wrapped(cells.flagged(entry), LABEL_ROOM) for entry in entries]
    notes = ["F1 by primitive, in percent."]
    return _matrix(names, PRIMITIVES, shares, texts, _small_print(board, entries, notes))


def _confusion(board: Board, entry: Entry) -> Figure:
    diagnosis, columns = entry["diagnosis"], [*PRIMITIVES, "nothing"]
    counts, shares = [], []
    for truth, scores in diagnosis["primitives"].items():
        named = diagnosis["mistaken_for"].get(truth, {}) | {truth: scores["hits"]}
        counts.append([str(named.get(name) or "") for name in columns])
        shares.append([named.get(name, 0) / (scores["support"] or 1) for name in columns])
    notes = [
        "Rows are the truth. The diagonal counts hits, and the other cells count what was "
        "named when the row was missed. Shades are shares of the row's clips.",
    ]
    figure = _matrix(PRIMITIVES, columns, np.array(shares), counts, _small_print(board, [entry], notes))
    name = _wrapped(cells.flagged(entry), LABEL_ROOM - TYPE)  # It goes in the empty corner.
    figure.axes[0].annotate(name, (0, 0), (-LABEL_ROOM, -2 * TYPE), "axes fraction", "offset points", va="top")
    return figure


def _matrix(
    rows: Sequence[str], columns: Sequence[str], shares: np.ndarray, texts: list[list[str]], small_print: str
) -> Figure:
    figure, axes = _canvas((LABEL_ROOM + 2 * MARGIN, _height(rows), LABEL_ROOM), small_print)
    axes.pcolormesh(shares, cmap=SHADES, vmin=0, vmax=1, edgecolors="white", linewidth=0.4)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.invert_yaxis()
    for (row, column), text in np.ndenumerate(np.array(texts)):
        if text:
            size = min(TYPE, 0.9 * CELL * TYPE / _width(text))
            axes.text(column + 0.5, row + 0.55, text, ha="center", va="center", size=size, color=INK)
    return figure


def _canvas(size: tuple[float, float, float], small_print: str, right: float = MARGIN) -> tuple[Figure, Axes]:
    """`size` is the room left of the plot, the plot's height, and the room between it and the small print."""
    left, height, below = size
    bottom = MARGIN + len(small_print.splitlines()) * SMALL_TYPE * LEADING + below
    total = bottom + height + MARGIN
    figure = Figure((WIDTH / POINTS_PER_INCH, total / POINTS_PER_INCH))
    figure.text(MARGIN / WIDTH, (bottom - below) / total, small_print, size=SMALL_TYPE, va="top", color=INK)
    axes = figure.add_axes((left / WIDTH, bottom / total, (WIDTH - left - right) / WIDTH, height / total))
    axes.spines[:].set_visible(False)
    return figure, axes


def _small_print(board: Board, entries: list[Entry], notes: list[str]) -> str:
    room = (WIDTH - 2 * MARGIN) * TYPE / SMALL_TYPE
    paragraphs = [f"{cells.title(board)}. {' '.join(notes)}", *cells.flags(entries), str(board.signature)]
    return "\n".join(_wrapped(paragraph, room) for paragraph in paragraphs)


def _wrapped(text: str, room: float) -> str:
    """In lines of at most this width. What the font has no glyph for is written as its code point."""
    font = get_font(findfont(FONT))
    drawable = "".join(c if font.get_char_index(ord(c)) else f"U+{ord(c):04X}" for c in printable(text))
    lines = [""]
    for word in re.split(r"(?<=[ /|_-])", drawable):
        for piece in [word] if _width(word) <= room else word:
            if _width(lines[-1] + piece.rstrip()) > room:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


def _width(line: str) -> float:
    return text_to_path.get_text_width_height_descent(line, FontProperties(family=FONT, size=TYPE), ismath=False)[0]


def _widest(labels: Sequence[str]) -> float:
    return max(_width(line) for label in labels for line in label.split("\n"))


def _height(labels: Sequence[str]) -> float:
    """Of rows of one height, in which the label with most lines fits."""
    return len(labels) * max(CELL, max(len(label.splitlines()) for label in labels) * TYPE * LEADING)
