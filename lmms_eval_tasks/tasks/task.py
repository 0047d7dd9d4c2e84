"""What all the tasks share: how clips become docs, with a signature, and how a doc's frames reach a model."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from lmms_eval_tasks.data.cache import cached, digest
from lmms_eval_tasks.data.clips import Clip, ClipSet, Picture
from lmms_eval_tasks.data.frames import as_jpeg, decode, encode
from lmms_eval_tasks.data.questions import rotated
from lmms_eval_tasks.motion.taxonomy import LETTERS, Labels, motion_line, ordered
from lmms_eval_tasks.replies import PARSER_VERSION
from lmms_eval_tasks.tasks.probes import PROBES, Frames
from lmms_eval_tasks.tasks.signature import Signature

Doc = dict[str, Any]


class Cues(NamedTuple):
    """The motion that a guided prompt states for each clip id."""

    source: str
    labels: Mapping[str, Labels]


@dataclass(frozen=True)
class Task:
    kind: str  # vqa or cls
    version: int
    prompt: Callable[[Doc], str]
    variant: str = ""

    @property
    def name(self) -> str:
        return f"cameramotion_{self.kind}_{self.variant}".rstrip("_")

    def vary(self, variant: str) -> "Task":
        return replace(self, variant=variant)

    def signature(self, data: ClipSet, form: str, cues: str = "") -> Signature:
        form = "none" if self.variant == "blind" else form
        template = self.prompt({"question": "{question}", "input": form, "cue": ["static"] if cues else None})
        parts = (self.name, self.version, data.source, data.split, data.hash, form, digest(template)[:8])
        return Signature(*map(str, (*parts, PARSER_VERSION, cues)))

    def docs(self, data: ClipSet, form: str, cues: Cues | None = None) -> list[Doc]:
        signature = self.signature(data, form, cues.source if cues else "")
        docs = [doc for clip in data.clips for doc in self._clip_docs(clip, cues)]
        shared = {"variant": self.variant, "input": signature.input, "signature": str(signature), "total": len(docs)}
        return [doc | shared for doc in docs]

    def _clip_docs(self, clip: Clip, cues: Cues | None) -> Iterator[Doc]:
        probe = PROBES.get(self.variant)
        labels = ordered(probe.labels(frozenset(clip.labels))) if probe else clip.labels
        for rotation in range(len(LETTERS) if self.variant == "circular" else 1):
            question, options, answer = rotated(clip, rotation)
            yield {
                "id": clip.id,
                "rotation": rotation,
                "scene": clip.scene,
                "labels": labels,
                "question": question if self.kind == "vqa" else "",
                "options": options if self.kind == "vqa" else [],
                "gold": answer if self.kind == "vqa" else ", ".join(labels),
                "cue": ordered(cues.labels[clip.id]) if cues else None,
                "content": clip.content,
                "pictures": json.dumps(clip.pictures),  # The harness reads each doc often, and text is read fastest.
            }


def preamble(doc: Doc) -> Iterator[str]:
    """The lines before a question: what the images are and, in a guided task, the measured motion."""
    if doc["input"] == "frames":
        yield "The 8 images are the frames of one video clip, in order."
    if doc["cue"] is not None:
        yield motion_line([doc["cue"]])


def frames(doc: Doc) -> Frames:
    """The doc's 8 frames, changed as its probe asks."""
    images = (decode(picture.read()) for picture in _pictures(doc))
    probe = PROBES.get(doc["variant"])
    return probe.frames(images, doc["id"]) if probe else list(images)


def visuals(doc: Doc, container: str = "") -> list[Any]:
    """What a backend is handed. A few take the 8 images only in a `container`: a nested `list`, or an `mp4`."""
    if doc["input"] == "none":
        return []
    if doc["input"] == "video" or container == "mp4":
        key = (doc["content"], doc["id"], doc["signature"] if doc["variant"] in PROBES else "")
        return [str(cached("videos", key, lambda path: _write_video(doc, path), ".mp4"))]
    return [frames(doc)] if container == "list" else frames(doc)


def _pictures(doc: Doc) -> Iterator[Picture]:
    return map(Picture._make, json.loads(doc["pictures"]))


def _write_video(doc: Doc, path: Path) -> None:
    from lmms_eval_tasks.data.video import write_video  # PyAV is slow to import.

    if doc["variant"] in PROBES:
        write_video(path, [encode(frame) for frame in frames(doc)])
    else:
        write_video(path, [as_jpeg(picture.read()) for picture in _pictures(doc)])
