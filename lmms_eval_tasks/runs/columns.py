"""What a predictions file says of each clip. It has `id`, and one of `reply`, `labels` and `vector`."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import compress, islice
from pathlib import Path

import numpy as np

from lmms_eval_tasks.data.rows import Row, as_list, plain_list
from lmms_eval_tasks.data.tables import column_name, read_rows
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES, Labels
from lmms_eval_tasks.replies import MOST_CHARACTERS, parse_labels
from lmms_eval_tasks.tasks.vectors import switched_on

Predictions = dict[str, str | Labels]

VECTOR_COLUMNS = [column_name(primitive) for primitive in PRIMITIVES]
OWN_COLUMNS = {"reply", "labels", "vector", *VECTOR_COLUMNS}
MISSING = ("nan", "NaN", "<NA>", "null")  # What pandas and JSON leave of a missing reply that is turned into text.
_NUMBERS = re.compile(r"[\s\[(]*-?\d[\d\s,.\])e-]*")

# Words in the name of a column. With a word of the second kind, as in `output_tokens`, it describes a prediction.
_PREDICTION = re.compile(r"pred|guess|output|response|completion|generat|hypothes|(?:^|_)y_?hat")
_MEASURE = re.compile(r"(?:^|_)(?:id|ms|s|seconds|time|at|tokens|length|count|confidence|path|file|config|kwargs)$")
_TRUTH = re.compile(r"gold|tru(?:e|th)|target|correct|expected|reference|(?:^|_)gt(?:_|$)")
_ABOUT_THE_CLIP = re.compile(
    r"(?:video|clip|file)?_?(?:id|name|path|file|url)?|scene|question|prompt|options|choices|(?:option_?)?[a-d]"
)
SAMPLE = 50  # Filled cells that are enough to tell what a column holds.


def read_columns(path: Path) -> Predictions:
    rows = read_rows(path)
    forms = {clip_id: _form(row) for clip_id, row in rows.items()}
    _check_no_rival(path, list(rows.values()), set(forms.values()))
    predictions: Predictions = {}
    vectors = {}
    for clip_id, row in rows.items():
        if forms[clip_id] == "vector":
            vectors[clip_id] = _vector(row)
        else:
            predictions[clip_id] = _reply(row) if forms[clip_id] == "reply" else row.labels()
    if not vectors and not any(predictions.values()):
        raise InputError(f"{path}: `{min(forms.values())}` is empty in every row. Was the right column saved?")
    numbers = [reply for reply in predictions.values() if isinstance(reply, str) and _NUMBERS.fullmatch(reply)]
    if len(numbers) > sum(map(bool, predictions.values())) / 2:
        raise InputError(
            f"{path}: the replies are numbers, such as {numbers[0][:40]!r}, not letters. "
            "Give an option as a letter from A to D, and probabilities in a column named `vector`"
        )
    return predictions | _label_sets(path, vectors)


def names_a_prediction(column: str) -> bool:
    return column in OWN_COLUMNS or (bool(_PREDICTION.search(column)) and not _MEASURE.search(column))


def _form(row: Row) -> str:
    forms = [name for name in ("reply", "labels", "vector") if name in row.cells]
    forms += ["vector"] * (not row.cells.keys().isdisjoint(VECTOR_COLUMNS))
    if len(forms) != 1:
        raise row.error(
            f"expected exactly one of `reply`, `labels` and `vector`. Keep only the prediction, under one of those "
            f"names. The row has: {some(filter(None, row.cells), 20)}"
        )
    return forms[0]


def _check_no_rival(path: Path, rows: Sequence[Row], forms: Collection[str]) -> None:
    """People save the gold beside the prediction, and often call the gold `labels`. Scored, it would be perfect."""
    columns = dict.fromkeys(column for row in rows for column in row.cells)
    # Beside a reply, and in a manifest, these hold the right answer.
    known = OWN_COLUMNS | ({"answer", "label"} if "reply" in forms or "video" in columns else set())
    for column in columns:
        if column in known or _TRUTH.search(column):
            continue
        cells = list(islice(filter(None, (row.optional(column) for row in rows)), SAMPLE))
        answers = sum(_could_be_an_answer(cell, in_prose="reply" not in forms) for cell in cells)
        is_full_of_answers = answers > len(cells) / 2 and not _ABOUT_THE_CLIP.fullmatch(column)
        if is_full_of_answers or (cells and names_a_prediction(column)):
            form = min(forms)
            raise InputError(
                f"{path}: either `{form}` or `{column}` could hold the prediction. "
                f"Delete the other column, or name it `gold`. The prediction's name is `reply`, `labels` or `vector`"
            )


def _could_be_an_answer(cell: str, in_prose: bool) -> bool:
    """Prose about motion is no rival to a reply, as it is then the reply's reasoning or its prompt."""
    text = plain_list(cell)
    is_vector = len(re.findall(r"(?<![^\s,;])[01](?:\.\d+)?(?![^\s,;])", text)) == len(PRIMITIVES)
    if is_vector or re.fullmatch(r"[A-D]\.?", text):
        return True
    named = parse_labels(text[:1000])
    return bool(named) and (in_prose or len(text.split()) <= 3 * len(named))


def _reply(row: Row) -> str:
    reply = row.cells["reply"]
    if len(str(reply)) > MOST_CHARACTERS:
        raise row.error(f"`reply` is past the limit of {MOST_CHARACTERS:,} characters")
    # `generate` and `batch_decode` return a list with one text for each prompt.
    while (listed := as_list(reply)) and len(listed) == 1 and isinstance(listed[0], str | list | None):
        reply = listed[0]
    if not isinstance(reply, str | None):
        raise row.error("`reply` must be one text. For a list of primitives, call it `labels`")
    return "" if reply is None or reply.strip() in MISSING else reply.strip()


def _vector(row: Row) -> list[float]:
    if "vector" in row.cells:
        cells = re.split(r"[\s,;]+", plain_list(row.cells["vector"]))
    else:
        cells = [str(row.cells.get(name, "")) for name in VECTOR_COLUMNS]
    if len(cells) != len(PRIMITIVES):
        raise row.error(f"`vector` must be {len(PRIMITIVES)} numbers, in the order of the primitives")
    return [_number(row, name, cell) for name, cell in zip(PRIMITIVES, cells, strict=True)]


def _number(row: Row, name: str, cell: str) -> float:
    text = cell.strip().lower().replace(",", ".")  # A probability has no thousands, so a comma is the decimal mark.
    try:
        number = float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise row.error(f"{name} is {cell!r}, which is not a number" if text else f"{name} is missing")
    return number


def _label_sets(path: Path, vectors: dict[str, list[float]]) -> dict[str, Labels]:
    try:
        switches = switched_on(np.array(list(vectors.values()))).tolist() if vectors else []
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    return {clip_id: frozenset(compress(PRIMITIVES, row)) for clip_id, row in zip(vectors, switches, strict=True)}
