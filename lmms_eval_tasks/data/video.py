"""Video files to frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

from lmms_eval_tasks.data.frames import check_size, clip_size, evenly_spaced
from lmms_eval_tasks.errors import InputError


@contextmanager
def open_video(path: Path) -> Iterator[av.VideoStream]:
    """The file's video stream. Whatever goes wrong while it is read becomes an error that names the file."""
    try:
        with path.open("rb") as file, av.open(file, mode="r") as container:
            if not container.streams.video:
                raise InputError(f"{path} holds no video")
            stream = container.streams.video[0]
            check_size(stream.width, stream.height)
            yield stream
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"{path} cannot be read as a video: {error.strerror}") from error


def upright(frame: av.VideoFrame, stream: av.VideoStream, pixels: str = "rgb24") -> np.ndarray:
    """The frame as a player shows it, at a clip's size. `pixels` is `rgb24` or `gray`."""
    width, height = clip_size(float(frame.width * (stream.sample_aspect_ratio or Fraction(1))), frame.height)
    scaled = frame.reformat(width, height, pixels, interpolation="AREA")
    return np.ascontiguousarray(np.rot90(scaled.to_ndarray(), round(frame.rotation / 90)))


def read_video(path: Path) -> list[Image.Image]:
    """The 8 frames of the whole video."""
    with open_video(path) as stream:
        frames = [upright(frame, stream) for frame in stream.container.decode(stream)]
    return [Image.fromarray(frame) for frame in evenly_spaced(frames)]
