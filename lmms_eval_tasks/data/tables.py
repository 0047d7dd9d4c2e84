"""CSV and JSON files as rows, in the forms in which people, spreadsheets and pandas save them."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lmms_eval_tasks.data.rows import Row
from lmms_eval_tasks.data.text import LARGEST_FILE, not_json, numbered_lines, read_text
from lmms_eval_tasks.errors import InputError, some

JSON_TABLES = (".jsonl", ".json")
TABLES = (*JSON_TABLES, ".csv", ".tsv", ".txt")  # Excel names its tab-separated files .txt.

# Numbers stay as they were typed, so that the id 1e3 is not 1000.0. pandas writes NaN for an empty cell.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)


def read_rows(path: Path) -> dict[str, Row]:
    """The rows by their `id`, which stays as it was typed: 007 is not 7."""
    rows: dict[str, Row] = {}
    repeats = []
    for row in each_row(path):
        first = rows.setdefault(unicodedata.normalize("NFC", row.text("id")), row)  # macOS decomposes accents.
        if first is not row:
            repeats.append(f"{row.text('id')} ({first.place} and {row.place})")
    if repeats:
        raise InputError(f"{path}: duplicate ids: {some(repeats)}. Keep one row for each")
    if not rows:
        raise InputError(f"{path} has no rows")
    return rows


def each_row(path: Path) -> Iterator[Row]:
    return _json_rows(path) if path.suffix.lower() in JSON_TABLES else _csv_rows(path)


def column_name(typed: str) -> str:
    return re.sub(r"[\s-]+", "_", typed.strip().lower())


def _json_rows(path: Path) -> Iterator[Row]:
    for place, record in _json_records(path):
        if not isinstance(record, dict):
            raise InputError(f'{path}, {place}: expected a JSON object, such as {{"id": ...}}')
        yield Row(path, place, {column_name(name): value for name, value in record.items()})


def _json_records(path: Path) -> Iterator[tuple[str, object]]:
    """A file holds either one value with all the records, or a record on each line, whatever its suffix."""
    text = read_text(path)
    try:
        records = _records(_DECODER.decode(text))
    except (ValueError, RecursionError) as error:
        if re.match(r"\s*(?:\[|\{\s*\n)", text):  # No file of lines starts like this.
            raise not_json(error, path) from error
        return _json_lines(path, text)
    return ((f"record {number}" if len(records) > 1 else "line 1", record) for number, record in enumerate(records, 1))


def _json_lines(path: Path, text: str) -> Iterator[tuple[str, object]]:
    for number, line in numbered_lines(text):
        try:
            yield f"line {number}", _DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            raise not_json(error, path, number) from error


def _records(table: Any) -> list[Any]:
    """The records of a table in any layout of pandas' `to_json`. Any other value is a record by itself."""
    match table:
        case list():
            return table
        case {"columns": list(names), "data": list(rows)} if all(isinstance(row, list) for row in rows):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
        case {"schema": _, "data": list(records)}:
            return records
        case dict() if all(isinstance(part, dict) for part in table.values()):
            if "id" not in map(column_name, table):
                return list(table.values())
            indexes = next(iter(table.values()))
            return [{name: column.get(index) for name, column in table.items()} for index in indexes]
    return [table]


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
                yield Row(path, f"line {line}", dict(zip(names, cells, strict=False)))
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}") from error
