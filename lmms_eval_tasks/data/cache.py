"""Files that are made once and then shared between runs and processes."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from lmms_eval_tasks.errors import InputError

LAYOUT = 1  # Raise this when anything is stored differently: every entry is then made anew.


def digest(*parts: object) -> str:
    """A hash of JSON values that is the same on any machine."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def file_states(files: Iterable[Path]) -> list[tuple[str, int, int, int]]:
    """What changes when a file does, without reading it. The ctime catches copies that keep the mtime."""
    try:
        return [(str(file), (stat := file.stat()).st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file in files]
    except OSError as error:  # Such as a link to a file that has gone.
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from error


def file_hash(path: Path, hasher: "hashlib._Hash") -> str:
    with path.open("rb") as file:
        while block := file.read(2**20):
            hasher.update(block)
    return hasher.hexdigest()


def cache_root() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.environ.get("HF_HOME") or default, "cameramotion").expanduser().absolute()


def entry_path(kind: str, key: object, suffix: str = "") -> Path:
    return cache_root() / kind / (digest(LAYOUT, key)[:32] + suffix)


def cached(kind: str, key: object, build: Callable[[Path], object], suffix: str = "") -> Path:
    """The file or folder for `key`. If it is not there yet, `build` writes it to the path that it is given.

    The entry appears by a rename, so a kill or a full disk leaves nothing that a later run would trust.
    """
    entry = entry_path(kind, key, suffix)
    if entry.exists():
        return entry
    draft = entry.with_suffix(".draft")
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.with_suffix(".lock")):
            if not entry.exists():
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                try:
                    build(draft / entry.name)
                    (draft / entry.name).rename(entry)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise InputError(
            f"cannot write the cache in {cache_root()}: {error.strerror or error}. Free space, or set HF_HOME elsewhere"
        ) from error
    return entry
