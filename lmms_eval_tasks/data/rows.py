"""A row of a manifest or a predictions file, with its cells as people, spreadsheets and pandas write them."""

import math
import re
from ast import literal_eval
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.replies import read_label_names

# In 1,500 the comma may set off thousands, so that form is no number.
NUMBER = re.compile(r"(?![1-9]\d{0,2},\d{3}$)(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?")
# What Python prints round a value, as in np.str_('static'), np.True_, frozenset({...}) and array([...], dtype=float32).
TYPE_NAMES = re.compile(
    r"\bnp\.(?=True_|False_)|(?<=True)_|(?<=False)_|\b(?:np\.\w+|array|tensor|frozenset|set)(?=\()"
    r"|,\s*(?:dtype|device|grad_fn)=[^,)]+"
)
NUMPY_SEPARATOR = re.compile(r"""(?<=['"])\s+(?=['"])""")  # NumPy prints an array without commas.


class RowError(InputError):
    """An error that names its file and line."""


@dataclass(frozen=True)
class Row:
    path: Path
    place: str  # Such as "line 3".
    cells: dict[str, Any]  # By lower-case name, with `_` between words.

    def error(self, cause: object) -> RowError:
        return RowError(f"{self.path}, {self.place}: {cause}")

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
        text = plain_list(self.cells.get("labels"))
        try:
            return read_label_names(text) if text else frozenset()
        except ValueError as error:
            raise self.error(f"`labels`: {error}") from error


def plain_list(cell: object) -> str:
    """A collection of names or numbers as bare text, without the brackets, quotes and type names that Python prints."""
    text = ", ".join(map(str, cell)) if isinstance(cell, list) else TYPE_NAMES.sub("", str(cell or ""))
    return re.sub(r"""[][(){}'"‘’“”]""", " ", text).strip()


def as_list(cell: object) -> list[Any] | None:
    """The list that a cell holds, as itself or as Python prints one. None if it holds something else."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "(", "array(")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            cell = literal_eval(NUMPY_SEPARATOR.sub(",", TYPE_NAMES.sub("", cell.strip())))
    return list(cell) if isinstance(cell, list | tuple) else None
