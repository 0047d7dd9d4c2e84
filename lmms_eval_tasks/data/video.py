"""Video files to frames, and frames to a video file."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

from lmms_eval_tasks.data.frames import FRAMES, check_size, clip_size, evenly_spaced
from lmms_eval_tasks.errors import InputError

PREVIEW_SIDE = 224


@contextmanager
def open_video(path: Path) -> Iterator[av.VideoStream]:
    """The file's video stream. Whatever goes wrong while it is read becomes an error that names the file."""
    try:
        # A file object and an empty protocol list keep a playlist from making FFmpeg open other files or URLs.
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            if not container.streams.video:
                raise InputError(f"{path} holds no video")
            stream = container.streams.video[0]
            check_size(stream.width, stream.height)
            yield stream
    except (av.FFmpegError, OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a video: {getattr(error, 'strerror', error)}") from error


def upright(frame: av.VideoFrame, stream: av.VideoStream, pixels: str = "rgb24") -> np.ndarray:
    """The frame as a player shows it, at a clip's size. `pixels` is `rgb24` or `gray`."""
    width, height = clip_size(float(frame.width * (stream.sample_aspect_ratio or Fraction(1))), frame.height)
    scaled = frame.reformat(width, height, pixels, interpolation="AREA")
    return np.ascontiguousarray(np.rot90(scaled.to_ndarray(), round(frame.rotation / 90)))


def read_video(path: Path) -> list[Image.Image]:
    """The 8 frames of the whole video. No other frame is converted or kept, so its length costs no memory."""
    with open_video(path) as stream:
        shown = [not packet.is_discard for packet in stream.container.demux(stream) if packet.size]
        # AVI also counts the empty packets that stand for dropped frames.
        if len(shown) < stream.frames and stream.container.format.name != "avi":
            raise InputError(f"{path} is cut off after {len(shown)} of its {stream.frames} frames. Copy it again")
    frames, count = _pick(path, sum(shown))
    if count < 2:
        raise InputError(f"{path} has fewer than 2 frames, so it shows no motion")
    if count != sum(shown):  # Interlaced streams, and those that start between key frames.
        frames, _ = _pick(path, count)
    return [Image.fromarray(frames[index]) for index in evenly_spaced(range(count))]


def _pick(path: Path, expected: int) -> tuple[dict[int, np.ndarray], int]:
    """The evenly spaced frames of a video of the expected length, by index, and its true length."""
    wanted, frames, count = evenly_spaced(range(max(expected, 1))), {}, 0
    with open_video(path) as stream:
        for frame in stream.container.decode(stream):
            if frame.is_corrupt:
                raise InputError(f"{path} is damaged at frame {count}. Replace the file")
            if count in wanted:
                frames[count] = upright(frame, stream)
            count += 1
    return frames, count


def write_video(path: Path, jpegs: Sequence[bytes]) -> None:
    """A one-second mp4 that holds the JPEGs as they are (Motion JPEG), so that no second encoding blurs them."""
    with av.open(str(path), "w", format="mp4") as container:
        stream = container.add_stream("mjpeg", rate=FRAMES)
        stream.width, stream.height = Image.open(io.BytesIO(jpegs[0])).size
        stream.pix_fmt = "yuvj420p"  # JPEG planes are full-range; any other label shifts the colours.
        for index, jpeg in enumerate(jpegs):
            packet = av.Packet(jpeg)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, FRAMES), True
            packet.pts, packet.dts, packet.duration = index, index, 1
            container.mux(packet)


def write_preview(path: Path, frames: Sequence[Image.Image]) -> None:
    """A small H.264 copy for a web page, as browsers do not play Motion JPEG."""
    scale = min(1, PREVIEW_SIDE / max(frames[0].size))
    with av.open(str(path), "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate=FRAMES, options={"crf": "32", "preset": "veryfast"})
        stream.width, stream.height = (max(2, round(side * scale / 2) * 2) for side in frames[0].size)
        stream.pix_fmt, stream.thread_count = "yuv420p", 1
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(frame), "rgb24")))
        container.mux(stream.encode(None))
