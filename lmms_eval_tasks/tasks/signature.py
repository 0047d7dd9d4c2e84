"""One line that is equal exactly when two scores are comparable."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

LINE = re.compile(
    r"(cameramotion_(?:vqa(?:_blind|_circular|_guided)?|cls(?:_mirror|_reverse|_freeze|_distractor|_guided)?)):(\d+)"
    r"\|data:([\w-]+)\|split:(\w+)\|hash:(\w+)\|input:(frames|video|none)\|prompt:(\w+)\|parser:(\d+)(?:\|cues:([\w-]+))?"
)
NOT_THE_RELEASE = {
    "release-part": "not the full release",
    "demo": "demo clips, not the release",
    "manifest": "own clips, not the release",
}


class Signature(NamedTuple):
    task: str
    version: str
    data: str
    split: str
    hash: str
    input: str
    prompt: str
    parser: str
    cues: str = ""

    def __str__(self) -> str:
        parts = (f"{name}:{value}" for name, value in zip(self._fields[2:], self[2:], strict=True) if value)
        return "|".join([f"{self.task}:{self.version}", *parts])

    @property
    def kind(self) -> str:
        """`vqa` or `cls`."""
        return self.task.split("_")[1]

    @property
    def variant(self) -> str:
        """A probe's name, `guided`, or nothing for a base task."""
        return "_".join(self.task.split("_")[2:])

    @property
    def caveat(self) -> str:
        """What must stand beside a score that is not the benchmark's."""
        return "" if self.data == "release" else NOT_THE_RELEASE.get(self.data, "not the release")

    def differences(self, other: Signature) -> list[str]:
        return [f"{name} ({a} against {b})" for name, a, b in zip(self._fields, self, other, strict=True) if a != b]


@lru_cache
def parse_signature(line: str) -> Signature:
    if not (match := LINE.fullmatch(line)):
        raise ValueError(f"{line[:200]!r} is no signature")
    return Signature(*match.groups(""))
