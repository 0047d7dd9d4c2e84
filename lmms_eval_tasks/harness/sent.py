"""The signature of what a task really sends. A user's YAML may replace any of our hooks."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lmms_eval_tasks.data.cache import digest
from lmms_eval_tasks.data.workers import for_each
from lmms_eval_tasks.harness import hooks
from lmms_eval_tasks.tasks.signature import Signature, frames_part, parse_signature
from lmms_eval_tasks.tasks.task import Doc, is_intact
from lmms_eval_tasks.tasks.variants import BUILT_IN
from lmms_eval_tasks.tasks.visuals import visuals


class Sent(NamedTuple):
    text: str
    media: list[str]  # A hash of each image or video.
    frames: int


def signature_of(task: Any, docs: list[Doc], is_chat: bool, system_instruction: str | None) -> Signature:
    """The docs' own signature, with a prompt and pixels of its own wherever the model is sent something else."""
    signature, config = parse_signature(docs[0]["signature"]), task.config
    docs = sorted(docs, key=lambda doc: (doc["id"], doc["rotation"]))
    is_edited = not isinstance(config.process_docs, hooks.Docs) and not all(map(is_intact, docs))
    own_messages = is_chat and config.doc_to_messages not in (None, hooks.doc_to_messages)
    own_frames = is_edited or signature.variant.name not in BUILT_IN

    def text(doc: Doc) -> str:
        return task.doc_to_text(doc) if is_chat else task.fewshot_context(doc, 0, system_instruction)

    def send(doc: Doc) -> Sent:
        return _from_messages(task.doc_to_messages(doc)) if own_messages else _sent(text(doc), task.doc_to_visual(doc))

    def is_stock(doc: Doc, sent: Sent) -> bool:
        return sent.media == _sent("", visuals(doc, signature.variant)).media

    if own_frames or own_messages or config.doc_to_visual is not hooks.doc_to_visual:
        sends = for_each(send, docs, "Checking what the task sends")
        texts = [sent.text for sent in sends]
        if own_frames or not all(map(is_stock, docs, sends)):
            count = max(sent.frames for sent in sends)
            pixels = digest([sent.media for sent in sends])[:8]
            signature = signature._replace(frames=frames_part(count), pixels=pixels)
    else:  # Stock frames need not be decoded to be known.
        texts = list(map(text, docs))
    if is_edited or texts != list(map(hooks.doc_to_text, docs)):
        signature = signature._replace(prompt=f"own-{digest(texts)[:8]}")
    return signature


def _from_messages(messages: list[dict[str, Any]]) -> Sent:
    parts = [(message["role"], part) for message in messages for part in message["content"]]
    media = [part["url"] for _, part in parts if part["type"] != "text"]
    layout = [(role, part.get("text")) for role, part in parts]
    is_usual = len(messages) == 1 and layout[:-1] == [("user", None)] * len(media)  # One turn: frames, then text.
    return _sent(layout[-1][1] if is_usual else json.dumps(layout), media)


def _sent(text: str, media: list[Any] | None) -> Sent:
    described = [_describe(each) for each in media or []]
    return Sent(text, [content for content, _ in described], sum(frames for _, frames in described))


def _describe(medium: Any) -> tuple[str, int]:
    """A hash of an image or of a file, and how many frames it holds."""
    if not isinstance(medium, str):
        pixels = np.asarray(medium)
        return hashlib.sha256(f"{pixels.shape}".encode() + pixels.tobytes()).hexdigest(), 1
    import av

    with av.open(medium) as container:
        frames = sum(packet.size > 0 for packet in container.demux(video=0))
    return hashlib.sha256(Path(medium).read_bytes()).hexdigest(), frames
