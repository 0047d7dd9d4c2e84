"""One line that is equal exactly when two scores are comparable."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.data.manifest import REFERENCE_MODEL
from lmms_eval_tasks.tasks.kinds import KINDS, Kind
from lmms_eval_tasks.tasks.variants import BUILT_IN, Variant, variant_named

NOT_THE_RELEASE = {
    "release-part": "not the full release",
    "local-copy": "an unchecked local copy",
    "demo": "demo clips, not the release",
    "manifest": "own clips, not the release",
    "model-labelled": "own clips, model-labelled, not the release",
}
INPUTS = ("frames", "video", "none")


class Signature(NamedTuple):
    task: str  # The definition's name, whatever a YAML calls the task.
    version: str
    data: str
    split: str
    hash: str
    input: str
    prompt: str  # A hash of the wording. Unless that is the stock one, `bare-` or `own-` stands before it.
    parser: str
    # These are left out of a stock run's line.
    cues: str = ""
    frames: str = ""
    pixels: str = ""  # A hash of the frames that a user's own code sent.

    def __str__(self) -> str:
        parts = (f"{name}:{value}" for name, value in zip(self._fields[2:], self[2:], strict=True) if value)
        return "|".join([f"{self.task}:{self.version}", *parts])

    @property
    def kind(self) -> Kind:
        return definition(self.task)[0]

    @property
    def variant(self) -> Variant:
        return definition(self.task)[1]

    @property
    def frame_count(self) -> int:
        return int(self.frames or FRAMES)

    @property
    def prompt_origin(self) -> str:
        """`bare`, `own`, or nothing for the stock prompt."""
        return self.prompt.rpartition("-")[0]

    @property
    def ablation(self) -> str:
        """How the run departs from the stock prompt and frames. Empty if it does not."""
        departures = {
            f"{self.frames} frame{'s' * (self.frames != '1')}": self.frames,
            "own frames": self.pixels and self.variant.name in BUILT_IN,
            "own probe": self.variant.name not in BUILT_IN,
            f"{self.prompt_origin} prompt": self.prompt_origin,
        }
        return ", ".join(words for words, departs in departures.items() if departs)

    @property
    def data_caveat(self) -> str:
        return "" if self.data == "release" else NOT_THE_RELEASE.get(self.data, "not the release")

    @property
    def caveat(self) -> str:
        """What must stand beside a score that is not the benchmark's."""
        return "; ".join(filter(None, [self.data_caveat, self.ablation]))

    def meaningless(self, backend: str) -> str:
        """What must stand beside the score of the model that made the labels. Empty for any other."""
        is_the_labeller = self.data == "model-labelled" and backend == REFERENCE_MODEL
        return "meaningless: this model made the labels" if is_the_labeller else ""

    def differences(self, other: Signature) -> list[str]:
        pairs = zip(self._fields, self, other, strict=True)
        return [f"{name} ({a or 'stock'} against {b or 'stock'})" for name, a, b in pairs if a != b]


def frames_part(count: int) -> str:
    return "" if count == FRAMES else str(count)


@lru_cache
def parse_signature(line: str) -> Signature:
    """Raises ValueError unless the line is just as a signature is written."""
    parts = re.findall(r"(\w+):([\w-]+)", line)
    try:
        signature = Signature(*parts[0], **dict(parts[1:]))
        if str(signature) == line and signature.kind and signature.input in INPUTS and signature.frame_count >= 0:
            return signature
    except (IndexError, TypeError, ValueError):
        pass
    raise ValueError(f"{line[:200]!r} is no signature")


@lru_cache
def definition(task: str) -> tuple[Kind, Variant]:
    """The kind and the variant behind a signature's task."""
    for kind in KINDS.values():
        if match := re.fullmatch(rf"{kind.task}(?:_(\w+))?", task):
            return kind, variant_named(match[1] or "")
    raise ValueError(f"{task} is no camera-motion task")
