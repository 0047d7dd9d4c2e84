"""The rows of a JSONL or CSV file, as people and spreadsheets save them."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.replies import read_label_names

LARGEST_FILE = 2**30
TABLES = (".jsonl", ".csv", ".tsv")
# In 1,500 the comma may set off thousands, so that form is no number.
NUMBER = re.compile(r"(?![1-9]\d{0,2},\d{3}$)(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?")


class RowError(InputError):
    """An error that names its file and line."""


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: dict[str, Any]  # By lower-case name, with `_` between words.

    def error(self, cause: object) -> RowError:
        return RowError(f"{self.path}, line {self.line}: {cause}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Errors raised inside name this row, unless they name one already."""
        try:
            yield
        except RowError:
            raise
        except InputError as error:
            raise self.error(error) from error

    def optional(self, name: str) -> str:
        """A cell that may be empty or absent."""
        return str(self.cells.get(name) or "").strip()

    def number(self, name: str) -> float | None:
        """A cell that is empty or holds a number of 0 or more, with a decimal point or comma."""
        if not (text := self.optional(name)):
            return None
        if not NUMBER.fullmatch(text) or not math.isfinite(number := float(text.replace(",", "."))):
            raise self.error(f"`{name}` is {text!r}. Give a plain number of 0 or more, such as 12.5")
        return number

    def text(self, name: str) -> str:
        """A cell that must be filled."""
        value = self.cells.get(name)
        if not isinstance(value, str) or not value.strip():
            raise self.error(f"`{name}` is missing or is not text. The row has: {some(self.cells)}")
        return value.strip()

    def labels(self) -> Labels:
        """The `labels` cell, a list or text. It is empty only if the cell is: an unknown name is an error."""
        value = self.cells.get("labels") or ""
        text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        try:
            return read_label_names(text) if text.strip("[] ") else frozenset()
        except ValueError as error:
            raise self.error(f"`labels`: {error}") from error


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is past the limit of 1 GiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8") from error


def json_object(text: str, path: Path, line: int = 1, decoder: json.JSONDecoder | None = None) -> dict[str, Any]:
    """The JSON object in `text`, which starts at that line of that file."""
    try:
        value = decoder.decode(text) if decoder else json.loads(text)
    except (ValueError, RecursionError) as error:
        where, cause = line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", error)
        raise InputError(
            f"{path}, line {where}: not JSON ({cause}). Is the file cut off, or of another format?"
        ) from error
    if not isinstance(value, dict):
        raise InputError(f"{path}, line {line}: expected a JSON object, such as {{...}}")
    return value


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    # Not `splitlines`: replies hold characters, such as U+2028, that it takes for line ends.
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def read_rows(path: Path) -> dict[str, Row]:
    """The rows by their `id`, which stays as it was typed: 007 is not 7."""
    rows: dict[str, Row] = {}
    repeats = []
    for row in _jsonl_rows(path) if path.suffix.lower() == ".jsonl" else _csv_rows(path):
        first = rows.setdefault(unicodedata.normalize("NFC", row.text("id")), row)  # macOS decomposes accents.
        if first is not row:
            repeats.append(f"{row.text('id')} (lines {first.line} and {row.line})")
    if repeats:
        raise InputError(f"{path}: duplicate ids: {some(repeats)}. Keep one row for each")
    if not rows:
        raise InputError(f"{path} has no rows")
    return rows


def column_name(typed: str) -> str:
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


def _jsonl_rows(path: Path) -> Iterator[Row]:
    numbers_as_typed = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    for number, line in numbered_lines(read_text(path)):
        cells = json_object(line, path, number, numbers_as_typed)
        yield Row(path, number, {column_name(name): value for name, value in cells.items()})


def _csv_rows(path: Path) -> Iterator[Row]:
    text = read_text(path)
    csv.field_size_limit(LARGEST_FILE)
    # The header is the first line with an `id` cell, and the character beside that cell is the separator.
    header = re.search(r'(?im)^(?:.*?([,;\t|]))?? *"? *id *"? *(?:([,;\t|])|$)', text[:100_000])
    if not header:
        raise InputError(f"{path}, line 1: expected a header with an `id` column")
    above = text.count("\n", 0, header.start())
    separator = header[2] or header[1] or ","
    reader = csv.reader(io.StringIO(text[header.start() :]), delimiter=separator, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        names = [column_name(name) for name in next(reader)]
        if repeated := {name for name in names if name and names.count(name) > 1}:
            raise csv.Error(f"two columns are named {some(sorted(repeated))}")
        line += reader.line_num
        for cells in reader:
            if "".join(cells[len(names) :]).strip():
                raise csv.Error(f"more cells than the header has. Put quotes round text that holds {separator!r}")
            if "".join(cells).strip():
                yield Row(path, line, dict(zip(names, cells, strict=False)))
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}") from error
