"""What a clip's frames are: evenly spaced, upright RGB pictures with a shorter side of at most 336."""

import hashlib
import io
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import simplejpeg
from PIL import ExifTags, Image, ImageOps

from lmms_eval_tasks.data.clips import Picture
from lmms_eval_tasks.errors import InputError

FRAMES = 8  # As in the benchmark, and unless the user asks for another number.
SHORT_SIDE = 336
LONGEST_SIDE = 8192

T = TypeVar("T")


def evenly_timed(times: Sequence[float] | np.ndarray, count: int = FRAMES) -> list[int]:
    """Which frames are nearest to `count` evenly spaced times, from the first to the last. Some may be repeated."""
    places = np.interp(np.linspace(times[0], times[-1], count), times, np.arange(len(times)))
    return [round(place) for place in places.round(6).tolist()]  # The floats' own error must not settle a tie.


def evenly_spaced(frames: Sequence[T], count: int = FRAMES) -> list[T]:
    return [frames[index] for index in evenly_timed(range(len(frames)), count)]


def check_count(held: int, asked: int) -> None:
    """A short clip repeats frames to make up the usual 8. In a study of their number, that would mislead."""
    if held < 2:
        raise ValueError("has fewer than 2 frames, so it shows no motion")
    if held < asked and asked != FRAMES:
        raise ValueError(f"has {held} frames, fewer than the {asked} asked for. Lower CAMERAMOTION_FRAMES")


def check_size(width: int, height: int) -> None:
    if max(width, height) > LONGEST_SIDE:
        raise ValueError(f"{width} x {height} is past the limit of {LONGEST_SIDE} pixels a side")


def clip_size(width: float, height: float) -> tuple[int, int]:
    """The size at which a model sees a picture. Small pictures are not enlarged."""
    scale = min(1, SHORT_SIDE / min(width, height))
    return round(width * scale), round(height * scale)


def is_finished(image: Image.Image) -> bool:
    """Whether an opened file is a colour JPEG that needs no turning or scaling, as the release's are."""
    upright = "exif" not in image.info or image.getexif().get(ExifTags.Base.Orientation, 1) == 1
    return image.format == "JPEG" and image.mode == "RGB" and upright and image.size == clip_size(*image.size)


def decode(picture: bytes) -> Image.Image:
    """A picture file's bytes as a frame. It is a plain `Image`, as some backends reject its subclasses."""
    image: Image.Image = Image.open(io.BytesIO(picture))
    if is_finished(image):
        return Image.fromarray(simplejpeg.decode_jpeg(picture))
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image.convert("RGB").resize(clip_size(*image.size), Image.Resampling.BICUBIC)


def encode(frame: Image.Image | np.ndarray, quality: int = 95) -> bytes:
    return simplejpeg.encode_jpeg(np.ascontiguousarray(frame), quality, colorsubsampling="420")


def as_jpeg(picture: bytes) -> bytes:
    """The frame as a JPEG, which is the file itself where it can be."""
    return picture if is_finished(Image.open(io.BytesIO(picture))) else encode(decode(picture))


def check_pictures(pictures: Sequence[Picture], also: Sequence[Picture] = ()) -> str:
    """Decode a clip's frames, so that damage shows before any inference. Returns a hash of the bytes of `pictures`."""
    content, sizes = hashlib.sha256(), set()
    for picture in [*pictures, *(other for other in also if other not in pictures)]:
        data = picture.read()
        if picture in pictures:
            content.update(data)
        try:
            sizes.add(_checked_size(data))
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            cause = "it is no picture" if isinstance(error, Image.UnidentifiedImageError) else error
            raise InputError(f"{picture.name} cannot be used as a frame: {cause}. Replace the file") from error
        if len(sizes) > 1:
            raise InputError(f"{picture.name} differs in shape from the frames before it. Give a clip one frame size")
    return content.hexdigest()


def _checked_size(data: bytes) -> tuple[int, int]:
    image = Image.open(io.BytesIO(data))
    check_size(*image.size)
    # The harness tells Pillow to load truncated files, and Pillow paints over damage inside a JPEG in any case.
    if image.format in ("JPEG", "MPO"):
        simplejpeg.decode_jpeg(data, min_height=1, min_width=1, strict=True)
    else:
        image.verify()
    return image.size if is_finished(image) else decode(data).size
