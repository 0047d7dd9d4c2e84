"""What tables are made of, and the words that must stand beside any score. All text is plain: the formats escape it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lmms_eval_tasks.analysis.boards import Board, Entry
from lmms_eval_tasks.tasks.signature import Signature

# The parts of a signature, those that say most to a reader first.
TELLING_PARTS = ("data", "split", "input", "cues", "frames", "hash", "prompt", "pixels", "version", "parser")


class Number(NamedTuple):
    text: str
    detail: str = ""  # Such as its interval, which is set in smaller type.
    best: bool = False


Cell = str | Number
Row = list[Cell]  # One with a single cell is the heading of the rows below it.


class Table(NamedTuple):
    title: str
    columns: list[str]
    rows: list[Row]
    notes: list[str]
    signatures: list[str]
    groups: Sequence[str] = ()  # A heading above each column's own, which neighbours share.

    def cells(self, column: int) -> list[Cell]:
        return [row[column] for row in self.rows if len(row) > 1]

    @property
    def full_headings(self) -> list[str]:
        """For the formats in which no heading can span columns."""
        groups = self.groups or [""] * len(self.columns)
        return [f"{group} {column}".strip() for group, column in zip(groups, self.columns, strict=True)]


class Result(NamedTuple):
    """A row of a board, for the tables that draw on several boards."""

    board: Board
    entry: Entry

    @property
    def change(self) -> str:
        return self.entry["ablation"]["change"] if "ablation" in self.entry else "stock"


def percent(share: float | None, sign: str = "", decimals: int = 1) -> str:
    return "n/a" if share is None else f"{100 * share:{sign}.{decimals}f}"


def interval(estimate: Mapping[str, Any], sign: str = "") -> str:
    return "" if estimate["low"] is None else f"[{percent(estimate['low'], sign)}, {percent(estimate['high'], sign)}]"


def spread(estimate: Mapping[str, Any]) -> str:
    """The standard deviation over seeds, where there are several."""
    return f"± {percent(estimate['sd'])}" if estimate.get("sd") is not None else ""


def score(estimate: Mapping[str, Any]) -> Number:
    decimals = estimate.get("digits", 3) - 2  # The paper gives its F1 scores in whole percent.
    return Number(percent(estimate["value"], decimals=decimals), f"{spread(estimate)} {interval(estimate)}".strip())


def difference(paired: Mapping[str, Any]) -> Number:
    return Number(percent(paired["difference"], "+"), interval(paired, "+"))


def p_value(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "<0.001"


def primary(board: Board, entry: Entry) -> dict[str, Any]:
    return entry["metrics"][board.signature.kind.primary.name]


def has_standing(board: Board, entry: Entry) -> bool:
    """Whether its score may be set against the others': it is neither withheld nor meaningless."""
    return primary(board, entry)["value"] is not None and not entry.get("meaningless")


def scope(board: Board) -> str:
    """What was asked, as in `120 items, demo clips, not the release; 4 frames`."""
    first, signature = board.entries[0], board.signature
    size = f"partial: {first['items']} of {first['total']}" if first["partial"] else str(first["items"])
    data = signature.data_caveat or f"{signature.split} split"
    return "; ".join(filter(None, [f"{size} items, {data}", signature.ablation]))


def signatures(boards: Iterable[Board]) -> list[str]:
    return list(dict.fromkeys(str(board.signature) for board in boards))


def title(board: Board) -> str:
    return f"{board.signature.task}: {scope(board)}"


def flagged(entry: Entry, name: str = "") -> str:
    """The row's name, with a star if `flags` has something to say of it."""
    return (name or entry["model"]) + " *" * bool(entry.get("notes"))


def flags(entries: Iterable[Entry]) -> list[str]:
    """Each note once, with the models that it is about, and with the tasks unless it holds for all of a model's."""
    rows = Counter[str]()
    tasks: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        rows[entry["model"]] += 1
        for note in entry.get("notes", []):
            change = f" with {entry['ablation']['change']}" if "ablation" in entry else ""
            tasks[note][entry["model"]].append(entry["task"] + change)

    def subject(model: str, own: list[str]) -> str:
        return model if len(own) == rows[model] else f"{model} on {' and '.join(dict.fromkeys(own))}"

    return [f"* {', '.join(map(subject, about, about.values()))}: {note}." for note, about in tasks.items()]


def seed_notes(entries: Iterable[Entry]) -> list[str]:
    return ["± gives the standard deviation over seeds."] * any("seeds" in entry for entry in entries)


def board_names(boards: Iterable[Board]) -> dict[Board, str]:
    """A short name for each board's tab and files."""

    def name(signature: Signature) -> str:
        task = f"{signature.kind.name} {signature.variant.name}".strip()
        return ", ".join(filter(None, [task, signature.ablation]))

    return told_apart({board: name(board.signature) for board in boards})


def told_apart(names: dict[Board, str]) -> dict[Board, str]:
    """Boards of one name get the first part of the signature in which they differ, then the next, and so on."""

    def part(field: str) -> Callable[[Board], str]:
        return lambda board: f"{field}:{getattr(board.signature, field) or 'stock'}"

    def size(board: Board) -> str:
        return f"{board.entries[0]['items']} items"

    def number(board: Board) -> str:
        return f"set {list(names).index(board) + 1}"

    for describe in (*map(part, TELLING_PARTS), size, number):
        found = defaultdict(set)
        for board, name in names.items():
            found[name].add(describe(board))
        names = {board: name + f", {describe(board)}" * (len(found[name]) > 1) for board, name in names.items()}
    return names
