"""The CAMERAMOTION_* variables. No other module reads them. A `given` value, from an option, takes their place."""

import os
from collections.abc import Sequence
from pathlib import Path

from lmms_eval_tasks.errors import InputError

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


def cues() -> Path | None:
    return _path("CUES")


def resume() -> Path | None:
    return _path("RESUME")


def _text(name: str) -> str:
    return os.environ.get(f"CAMERAMOTION_{name}", "").strip()


def _path(name: str) -> Path | None:
    return Path(_text(name)).expanduser() if _text(name) else None


def _choice(name: str, allowed: Sequence[str], given: str | None = None) -> str | None:
    value = (given or _text(name)).strip().lower()
    if value and value not in allowed:
        raise InputError(f"CAMERAMOTION_{name} is {value!r}. Use one of: {', '.join(allowed)}")
    return value or None
