"""A task's definition, and how it turns clips into docs: the rows that the harness asks a model about."""

import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lmms_eval_tasks.data.cache import digest
from lmms_eval_tasks.data.clips import Clip, ClipSet
from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.taxonomy import STATIC, Labels, ordered
from lmms_eval_tasks.replies import PARSER_VERSION
from lmms_eval_tasks.tasks.kinds import Kind
from lmms_eval_tasks.tasks.prompts import Prompt, prompt_text, stock_template
from lmms_eval_tasks.tasks.signature import Signature, frames_part
from lmms_eval_tasks.tasks.variants import BASE, Variant

Doc = dict[str, Any]
SEALED = ("id", "labels", "question", "options", "gold", "cue", "pictures", "input", "template", "instruction")


class Cues(NamedTuple):
    """The motion that a guided prompt states for each clip id."""

    source: str
    labels: Mapping[str, Labels]


@dataclass(frozen=True)
class Task:
    kind: Kind
    version: int
    instruction: str  # The prompt's last line.
    question: str = ""  # For every clip. Without one, each clip's own is asked.
    variant: Variant = BASE

    @property
    def name(self) -> str:
        return "_".join(filter(None, [self.kind.task, self.variant.name]))

    def vary(self, variant: Variant) -> "Task":
        return replace(self, variant=variant)

    def signature(
        self, data: ClipSet, form: str = "frames", cues: str = "", frames: int = FRAMES, prompt: Prompt | None = None
    ) -> Signature:
        if self.variant.is_blind:
            form, frames = "none", FRAMES  # It is the same task at any count.
        blanks = {
            "question": self.question or "{question}",
            "option_lines": "{options}",
            "cue": STATIC if cues else None,
        }
        wording = digest(prompt_text(self._wording(form, frames, prompt) | blanks, {}))[:8]
        return Signature(
            task=self.name,
            version=str(self.version),
            data=data.source,
            split=data.split,
            hash=data.hash,
            input=form,
            prompt=f"{prompt.origin}-{wording}" if prompt else wording,
            parser=str(PARSER_VERSION),
            cues=cues,
            frames=frames_part(frames),
        )

    def docs(
        self, data: ClipSet, form: str = "frames", cues: Cues | None = None, prompt: Prompt | None = None
    ) -> list[Doc]:
        frames = len(data.clips[0].pictures)
        if frames == 1 and self.variant.frames:
            raise InputError(f"{self.name} changes what moves, so it needs CAMERAMOTION_FRAMES to be 2 or more")
        if prompt and self.kind.has_options and not prompt.shows_options:
            raise InputError("the CAMERAMOTION_PROMPT file needs {question} or {options}, or no options are shown")
        signature = self.signature(data, form, cues.source if cues else "", frames, prompt)
        docs = [doc for clip in data.clips for doc in self._clip_docs(clip, cues)]
        shared = {"input": signature.input, "signature": str(signature), "total": len(docs), "revision": data.revision}
        shared |= self._wording(signature.input, signature.frame_count, prompt)
        docs = [doc | shared for doc in docs]
        return [doc | {"seal": _seal(doc)} for doc in docs]

    def _wording(self, form: str, frames: int, prompt: Prompt | None) -> Doc:
        return {
            "template": prompt.template if prompt else stock_template(form, frames),
            "instruction": "" if prompt else f"\n{self.instruction}",
            "frame_count": frames,
        }

    def _clip_docs(self, clip: Clip, cues: Cues | None) -> Iterator[Doc]:
        labels = self.variant.labels(frozenset(clip.labels))
        for rotation in range(self.variant.rotations):
            question, options, gold = self.kind.pose(clip, labels, rotation)
            yield {
                "id": clip.id,
                "rotation": rotation,
                "scene": clip.scene,
                "labels": ordered(labels),
                "question": self.question or question,
                "options": options,
                "option_lines": self.kind.option_lines(options),
                "gold": gold,
                "cue": ordered(cues.labels[clip.id]) if cues else None,
                "content": clip.content,
                "pictures": json.dumps(clip.pictures),  # The harness reads each doc often, and text is read fastest.
            }


def is_intact(doc: Doc) -> bool:
    """Whether a doc that went through a user's `process_docs` still asks and expects the same."""
    return doc.get("seal") == _seal(doc)


def _seal(doc: Doc) -> int:
    return zlib.crc32(repr([doc.get(key) for key in SEALED]).encode())
