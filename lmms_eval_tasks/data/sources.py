"""From the data settings to a set of clips. Nothing falls back from one source to another."""

from pathlib import Path

from lmms_eval_tasks import settings
from lmms_eval_tasks.data import hub
from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.data.manifest import read_manifest
from lmms_eval_tasks.data.release import read_release
from lmms_eval_tasks.data.tables import TABLES
from lmms_eval_tasks.errors import InputError


def load_clips(data: str | None = None, split: str | None = None, frames: int = FRAMES) -> ClipSet:
    """The clips that the arguments name or, without them, CAMERAMOTION_DATA and CAMERAMOTION_SPLIT.

    Each has `frames` pictures. The hashes do not depend on that number, so that runs at several can be paired.
    """
    data, split = settings.data(data), settings.split(split)
    if not 1 <= frames <= settings.MOST_FRAMES:
        raise InputError(f"a clip cannot be shown in {frames} frames. Ask for 1 to {settings.MOST_FRAMES}")
    if data == "demo":
        return _demo(split, frames)
    path = Path(data)
    if not data or path.is_dir():
        split = split or "test"
        folder = path if data else hub.download(split)
        revision = hub.checked_revision(folder, split) if data else folder.name
        return read_release(folder, split, frames, revision)
    if path.is_file() and path.suffix.lower() in TABLES:
        return read_manifest(path, split, frames)
    raise InputError(
        f"{path} {'is no CSV or JSON file' if path.exists() else 'does not exist'}. "
        "Set CAMERAMOTION_DATA (or --data) to a copy of the release, a manifest, or `demo`"
    )


def _demo(split: str | None, frames: int) -> ClipSet:
    from lmms_eval_tasks.data.demo import read_demo  # Only the renderer needs OpenCV.

    if split not in (None, "all"):
        raise InputError(f"the demo has no `{split}` split. Leave out --split and CAMERAMOTION_SPLIT, or give `all`")
    if frames > FRAMES:
        raise InputError(
            f"the demo's clips hold {FRAMES} frames, fewer than the {frames} asked for. "
            f"Make longer ones with `cameramotion render FOLDER --frames {frames}`"
        )
    return read_demo(frames)
