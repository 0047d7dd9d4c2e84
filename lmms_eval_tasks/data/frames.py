"""What a clip's frames are: 8 evenly spaced, upright RGB pictures with a shorter side of at most 336."""

import io
import re
from collections.abc import Sequence
from typing import TypeVar

from PIL import Image, ImageOps

from lmms_eval_tasks.errors import InputError

FRAMES = 8
SHORT_SIDE = 336
MOST_PIXELS = 8192 * 8192

T = TypeVar("T")


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts `2.jpg` before `10.jpg`."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name.casefold()))]


def evenly_spaced(frames: Sequence[T]) -> list[T]:
    """Eight of the frames, the first and last included. A shorter sequence repeats some."""
    return [frames[round(step * (len(frames) - 1) / (FRAMES - 1))] for step in range(FRAMES)]


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise InputError(f"a frame of {width} x {height} is past the limit of 8192 x 8192 pixels; scale it down")


def clip_size(width: float, height: float) -> tuple[int, int]:
    """The size at which a model sees a picture. Small pictures are not enlarged."""
    scale = min(1, SHORT_SIDE / min(width, height))
    return round(width * scale), round(height * scale)


def decode(picture: bytes) -> Image.Image:
    """A picture file's bytes as a frame. It is a plain `Image`, as some backends reject its subclasses."""
    image = Image.open(io.BytesIO(picture))
    check_size(*image.size)
    ImageOps.exif_transpose(image, in_place=True)
    return image.convert("RGB").resize(clip_size(*image.size), Image.Resampling.BICUBIC)
