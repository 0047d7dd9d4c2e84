"""From the data settings to a set of clips. Nothing falls back from one source to another."""

from pathlib import Path

from lmms_eval_tasks import settings
from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.data.manifest import read_manifest
from lmms_eval_tasks.data.release import download, read_release
from lmms_eval_tasks.data.rows import TABLES
from lmms_eval_tasks.errors import InputError


def load_clips(data: str | None = None, split: str | None = None) -> ClipSet:
    """The clips that the arguments name or, without them, CAMERAMOTION_DATA and CAMERAMOTION_SPLIT."""
    data, split = settings.data(data), settings.split(split) or "test"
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
