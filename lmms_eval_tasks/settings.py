"""The CAMERAMOTION_* variables. No other module reads them. A `given` value, from an option, takes their place."""

import os
from collections.abc import Sequence
from pathlib import Path

from lmms_eval_tasks.errors import InputError, some

NAMES = ("DATA", "SPLIT", "INPUT", "FRAMES", "PROMPT", "CUES", "RESUME", "COUNT_AS_WRONG")
MOST_FRAMES = 64
SPLITS = ("test", "val", "train", "all")


def data(given: str | None = None) -> str:
    """Empty for the Hub, `demo`, or an absolute path."""
    value = _text("DATA") if given is None else given.strip()
    return value.lower() if value.lower() in ("", "demo") else str(Path(value).expanduser().absolute())


def split(given: str | None = None) -> str | None:
    """None where the user names no split."""
    return _choice("SPLIT", SPLITS, given)


def input_form() -> str:
    return _choice("INPUT", ("frames", "video")) or "frames"


def frames() -> int | None:
    """None where the user names no count."""
    value = _text("FRAMES")
    if value and not (value.isdecimal() and 1 <= int(value) <= MOST_FRAMES):
        raise InputError(f"CAMERAMOTION_FRAMES is {value!r}. Use a whole number from 1 to {MOST_FRAMES}")
    return int(value) if value else None


def prompt() -> str:
    return _text("PROMPT")


def count_as_wrong(given: bool = False) -> bool:
    return given or _choice("COUNT_AS_WRONG", ("1", "true", "yes", "0", "false", "no")) in ("1", "true", "yes")


def cues() -> Path | None:
    return _path("CUES")


def resume() -> Path | None:
    return _path("RESUME")


def check_names() -> None:
    """A misspelt variable would leave its setting at the default, unnoticed."""
    known = [f"CAMERAMOTION_{name}" for name in NAMES]
    if unknown := [name for name in os.environ if name.upper().startswith("CAMERAMOTION_") and name not in known]:
        raise InputError(f"{some(unknown)} is no setting. The settings are {', '.join(known)}")


def _text(name: str) -> str:
    return os.environ.get(f"CAMERAMOTION_{name}", "").strip()


def _path(name: str) -> Path | None:
    return Path(_text(name)).expanduser() if _text(name) else None


def _choice(name: str, allowed: Sequence[str], given: str | None = None) -> str | None:
    value = (given or _text(name)).strip().lower()
    if value and value not in allowed:
        raise InputError(f"CAMERAMOTION_{name} is {value!r}. Use one of: {', '.join(allowed)}")
    return value or None
