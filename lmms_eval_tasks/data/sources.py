"""From the data settings to a set of clips. Nothing falls back from one source to another."""

import os
from pathlib import Path

from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.data.manifest import read_manifest
from lmms_eval_tasks.data.release import OFFICIAL_SIZES, download, read_release
from lmms_eval_tasks.data.rows import TABLES
from lmms_eval_tasks.errors import InputError


def choice(variable: str, allowed: list[str], given: str | None = None) -> str:
    """A setting with a few values, of which the first is the default."""
    value = (given or os.environ.get(variable, "")).strip().lower() or allowed[0]
    if value not in allowed:
        raise InputError(f"{variable} is {value!r}. Use one of: {', '.join(allowed)}")
    return value


def data_setting(given: str | None = None) -> str:
    """Empty for the Hub, `demo`, or an absolute path."""
    value = (os.environ.get("CAMERAMOTION_DATA", "") if given is None else given).strip()
    return value.lower() if value.lower() in ("", "demo") else str(Path(value).expanduser().absolute())


def load_clips(data: str | None = None, split: str | None = None) -> ClipSet:
    """The clips that the arguments name or, without them, CAMERAMOTION_DATA and CAMERAMOTION_SPLIT."""
    data, split = data_setting(data), choice("CAMERAMOTION_SPLIT", list(OFFICIAL_SIZES), split)
    if not data:
        return read_release(download(split), split)
    if data == "demo":
        from lmms_eval_tasks.data.demo import read_demo  # Only the renderer needs OpenCV.

        return read_demo()
    path = Path(data)
    if path.is_dir():
        return read_release(path, split)
    if path.is_file() and path.suffix.lower() in TABLES:
        return ClipSet("manifest", "all", read_manifest(path))
    raise InputError(
        f"{path} {'is no .jsonl or .csv file' if path.exists() else 'does not exist'}. "
        "Set CAMERAMOTION_DATA (or --data) to a copy of the release, a manifest, or `demo`"
    )
