"""The release on the Hugging Face Hub: fetching it, and checking a local copy against it."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from lmms_eval_tasks.data.cache import cached, entry_path, file_hash, file_states
from lmms_eval_tasks.data.release import PARTS, QUESTIONS, REPOSITORY, find_shards, shard_patterns, split_files
from lmms_eval_tasks.data.workers import for_each
from lmms_eval_tasks.errors import InputError, some

if TYPE_CHECKING:
    from huggingface_hub.hf_api import RepoFile

TIMEOUT = 10  # Seconds.
LOG_IN = f"Accept its terms at https://huggingface.co/datasets/{REPOSITORY}, then log in: `hf auth login`"


@cache  # Each task of a run asks, and all must get one revision.
def download(split: str) -> Path:
    """The folder of the Hub's cache that holds the split, which is named after its revision."""
    try:
        return _snapshot(split)
    except Exception as error:  # The client passes on those of its HTTP library, which changes between versions.
        # Offline, the client looks only in the last revision that it saw, which may hold another split.
        for revision in _cached_revisions(split):
            with suppress(Exception):
                return _snapshot(split, revision)
        raise InputError(
            f"cannot fetch {REPOSITORY} from the Hugging Face Hub: {_cause(error)}\n"
            "Set CAMERAMOTION_DATA to a local copy, or try the built-in clips with CAMERAMOTION_DATA=demo"
        ) from error


def _snapshot(split: str, cached_revision: str | None = None) -> Path:
    from huggingface_hub import snapshot_download

    folder = snapshot_download(
        REPOSITORY,
        repo_type="dataset",
        allow_patterns=[QUESTIONS, *shard_patterns(split)],
        revision=cached_revision,
        local_files_only=cached_revision is not None,
    )
    split_files(Path(folder), split)  # Older clients return a cached folder whatever it lacks.
    return Path(folder)


def _cached_revisions(split: str) -> list[str]:
    """Those with the most of the split's shards come first, and of those the newest."""
    from huggingface_hub.constants import HF_HUB_CACHE

    folders = Path(HF_HUB_CACHE, f"datasets--{REPOSITORY.replace('/', '--')}").glob("snapshots/*")
    ranked = sorted(folders, key=lambda folder: (len(find_shards(folder, split)), folder.stat().st_mtime), reverse=True)
    return [folder.name for folder in ranked]


def _cause(error: BaseException) -> str:
    responses = (getattr(raised, "response", None) for raised in (error, error.__cause__))
    if any(getattr(response, "status_code", None) in (401, 403) for response in responses):
        return f"it is gated or private. {LOG_IN}"
    return str(error).strip().partition("\n")[0]


def checked_revision(folder: Path, split: str) -> str:
    """The revision that the split's files were found to match. Empty if they were not, or have changed since."""
    record = entry_path("checked", file_states(split_files(folder, split)))
    return record.read_text() if record.exists() else ""


def remember_check(folder: Path, split: str, revision: str) -> None:
    for part in (split, *PARTS) if split == "all" else (split,):
        if find_shards(folder, part):
            cached("checked", file_states(split_files(folder, part)), lambda record: record.write_text(revision))


def check_copy(folder: Path, split: str) -> str:
    """Compare the split's files with the Hub's checksums, and remember a match. Returns why there is none, if so."""
    from huggingface_hub.hf_api import HfApi, RepoFile

    files, api = split_files(folder, split), HfApi()
    try:
        repository = api.dataset_info(REPOSITORY, timeout=TIMEOUT)
        listing = api.list_repo_tree(REPOSITORY, repo_type="dataset", revision=repository.sha)
        on_hub = {entry.path: entry for entry in listing if isinstance(entry, RepoFile)}
    except Exception as error:
        return f"the Hub's checksums cannot be fetched: {_cause(error)}"
    matches = for_each(lambda file: _matches(file, on_hub.get(file.name)), files, "Comparing with the Hub", "file")
    if differing := [file.name for file, is_same in zip(files, matches, strict=True) if not is_same]:
        hidden = f". The Hub hides the checksums of a gated repository. {LOG_IN}" if repository.gated else ""
        return f"these files do not match the Hub's: {some(differing)}{hidden}"
    remember_check(folder, split, str(repository.sha))
    return ""


def _matches(file: Path, on_hub: "RepoFile | None") -> bool:
    if on_hub is None or on_hub.size != file.stat().st_size:
        return False
    if on_hub.lfs:
        return file_hash(file, hashlib.sha256()) == on_hub.lfs.sha256
    return file_hash(file, hashlib.sha1(b"blob %d\0" % on_hub.size)) == on_hub.blob_id  # Git's id of a small file.
