"""How a doc's frames reach a model."""

import json
import zlib
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from lmms_eval_tasks.data.cache import cached
from lmms_eval_tasks.data.clips import Picture
from lmms_eval_tasks.data.frames import as_jpeg, decode, encode
from lmms_eval_tasks.tasks.probes import Frames
from lmms_eval_tasks.tasks.task import Doc
from lmms_eval_tasks.tasks.variants import Variant

# Most API backends send each image as a PNG, and making those is most of their work. Pillow takes these settings
# from the image. They halve the time, for slightly larger files with the same pixels.
FAST_PNG = {"compress_level": 1, "compress_type": zlib.Z_HUFFMAN_ONLY}


def frames(doc: Doc, variant: Variant) -> Frames:
    images = [decode(picture.read()) for picture in _pictures(doc)]
    shown = variant.frames(images, doc["id"]) if variant.frames else images
    for image in shown:
        image.encoderinfo = dict(FAST_PNG)
    return shown


def visuals(doc: Doc, variant: Variant, container: str = "") -> list[Any]:
    """What a backend is handed. A few take images only in a `container`: a nested `list`, or an `mp4`."""
    if variant.is_blind:
        return []
    if doc["input"] == "video" or container == "mp4":
        return [str(_video(doc, variant))]
    return [frames(doc, variant)] if container == "list" else frames(doc, variant)


def _pictures(doc: Doc) -> Iterator[Picture]:
    return map(Picture._make, json.loads(doc["pictures"]))


def _video(doc: Doc, variant: Variant) -> Path:
    """It is cached by its content, so that it follows any change to a probe's code."""
    from lmms_eval_tasks.data.video import write_video  # PyAV is slow to import.

    if variant.frames:
        jpegs = [encode(frame) for frame in frames(doc, variant)]
    else:
        jpegs = [as_jpeg(picture.read()) for picture in _pictures(doc)]
    return cached("videos", [sha256(jpeg).hexdigest() for jpeg in jpegs], lambda path: write_video(path, jpegs), ".mp4")
