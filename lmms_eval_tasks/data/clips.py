"""The one clip type that every source yields."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from lmms_eval_tasks.data.cache import cached, digest
from lmms_eval_tasks.errors import InputError


class Picture(NamedTuple):
    """Where a frame's bytes lie: a whole file, or a member inside a tar shard."""

    file: str
    offset: int
    size: int
    name: str

    @classmethod
    def of_file(cls, file: Path) -> "Picture":
        try:
            return cls(str(file), 0, file.stat().st_size, str(file))
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror}") from error

    def read(self) -> bytes:
        try:
            with open(self.file, "rb", buffering=0) as file:
                file.seek(self.offset)
                return file.read(self.size)
        except OSError as error:
            raise InputError(f"cannot read {self.file}: {error.strerror}") from error


class Clip(NamedTuple):
    id: str
    labels: list[str]
    question: str  # The whole text, with its option lines.
    options: list[str]
    answer: str
    scene: str | None
    content: str  # A hash of the source's own bytes, which no decoder's rounding can change.
    pictures: list[Picture]
    split: str = ""  # Empty where the data has no splits.


@dataclass(frozen=True)
class ClipSet:
    source: str  # release, release-part, local-copy, demo, manifest or model-labelled
    split: str
    clips: list[Clip]
    revision: str = ""  # The Hub's commit, where the files are known to be that commit's.

    @cached_property
    def hash(self) -> str:
        """Of all that a score depends on, which leaves out the order of the clips and where their files lie."""
        rows = [(c.id, c.labels, c.question, c.answer, c.scene, c.content) for c in self.clips]
        return digest(sorted(rows))[:12]


def indexed(key: object, read: Callable[[], list[Clip]]) -> list[Clip]:
    """The clips that `read` finds and checks, remembered until `key` changes."""
    return _read_index(cached("index", key, lambda path: path.write_text(json.dumps(read())), ".json"))


@lru_cache(maxsize=2)  # Each task of a run asks, and an entry never changes.
def _read_index(index: Path) -> list[Clip]:
    clips = map(Clip._make, json.loads(index.read_bytes()))
    return [clip._replace(pictures=list(map(Picture._make, clip.pictures))) for clip in clips]
