"""Reading text files, and JSON in them, with errors that name the file and the line."""

import io
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from lmms_eval_tasks.errors import InputError

LARGEST_FILE = 2**30
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # By preference. Excel saves in each of them.
MOST_CHAOS = 0.2  # The usual limit on charset-normalizer's measure of how garbled a text looks.


def read_text(path: Path) -> str:
    """The file's text, with `\\n` for every kind of line end."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is past the limit of 1 GiB")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    # Left to choose, it would take the tidiest reading, and a model's replies can look garbled in the right one.
    readings = from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    reading = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if reading is None or (reading.encoding == "cp1252" and reading.chaos > MOST_CHAOS):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8")
    return io.StringIO(str(reading), newline=None).read()


def json_object(text: str, path: Path, line: int = 1) -> dict[str, Any]:
    """The JSON object in `text`, which starts at that line of that file."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise not_json(error, path, line) from error
    if not isinstance(value, dict):
        raise InputError(f"{path}, line {line}: expected a JSON object, such as {{...}}")
    return value


def not_json(error: Exception, path: Path, first_line: int = 1) -> InputError:
    line, cause = first_line + getattr(error, "lineno", 1) - 1, getattr(error, "msg", error)
    return InputError(f"{path}, line {line}: not JSON ({cause}). Is the file cut off, or of another format?")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    # Not `splitlines`: replies hold characters, such as U+2028, that it takes for line ends.
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())
