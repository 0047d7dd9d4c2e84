"""Video files to frames, and frames to a video file."""

import io
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from threading import get_ident

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import VideoReformatter
from PIL import Image

from lmms_eval_tasks.data.frames import FRAMES, check_size, clip_size
from lmms_eval_tasks.errors import InputError

PREVIEW_SIDE = 224
RESTART = Fraction(1, 2)  # Timestamps that go back by more seconds than this begin a recording joined to the last.


@contextmanager
def open_video(path: Path) -> Iterator[av.VideoStream]:
    """The file's video stream. Whatever goes wrong while it is read becomes an error that names the file."""
    try:
        # A file object and an empty protocol list keep a playlist from making FFmpeg open other files or URLs.
        with path.open("rb") as file, av.open(file, "r", container_options={"protocol_whitelist": "none"}) as container:
            if not container.streams.video:
                raise InputError(f"{path} holds no video")
            stream = container.streams.video[0]
            check_size(stream.width, stream.height)
            yield stream
    except (av.FFmpegError, OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a video: {getattr(error, 'strerror', error)}") from error


def packets(stream: av.VideoStream) -> Iterator[av.Packet]:
    """The stream's packets. A file that ends early must not pass for a short video."""
    container, stored, end = stream.container, 0, 0.0
    for packet in container.demux():
        end = max(end, ((packet.pts or 0) + (packet.duration or 0)) * float(packet.time_base or 0))
        if packet.stream.index == stream.index:
            stored += packet.size > 0
            yield packet
    if "matroska" in container.format.name:  # It states only its duration, sound included.
        is_cut_off = end < (container.duration or 0) / av.time_base - 0.2
    else:  # AVI also counts the empty packets that stand for dropped frames.
        is_cut_off = stored < stream.frames and container.format.name != "avi"
    if is_cut_off:
        raise ValueError(f"it is cut off after {stored} frames")


def timed_frames(stream: av.VideoStream) -> Iterator[tuple[Fraction, Fraction, av.VideoFrame]]:
    """Each frame, with the times at which it appears and goes, counted from the first."""
    tick, usual = stream.time_base or Fraction(1), 1 / Fraction(stream.guessed_rate or 25)
    time = until = shift = Fraction(0)
    for frame, ticks in _stamped(frame for packet in packets(stream) for frame in stream.decode(packet)):
        stamp = until if ticks is None else shift + ticks * tick  # Raw streams have no timestamps.
        if stamp < time - RESTART:
            shift, stamp = shift + until - stamp, until
        time = max(time, stamp)
        until = time + (frame.duration * tick if frame.duration else usual)
        yield time, until, frame


def _stamped(frames: Iterator[av.VideoFrame]) -> Iterator[tuple[av.VideoFrame, int | None]]:
    """Each frame with its display time or, in files that turn out to list those out of order, its decoding time."""
    first, latest, shuffled = None, (0, 0), False
    for frame in frames:
        if frame.pts is not None and frame.dts is not None:
            shuffled |= first is not None and frame.pts < latest[0] and frame.dts > latest[1]
            latest = frame.pts, frame.dts
        first = first or (frame.pts or 0, frame.dts or 0)
        ticks = (frame.pts, frame.dts)[shuffled]
        yield frame, None if ticks is None else ticks - first[shuffled]


@lru_cache(maxsize=64)
def _scaler(thread: int) -> VideoReformatter:
    """Setting one up costs more than using it, so each thread keeps its own."""
    return VideoReformatter()


def upright(frame: av.VideoFrame, stream: av.VideoStream, pixels: str = "rgb24") -> np.ndarray:
    """The frame as a player shows it, at a clip's size. `pixels` is `rgb24` or `gray`."""
    width, height = clip_size(float(frame.width * (stream.sample_aspect_ratio or Fraction(1))), frame.height)
    scaled = _scaler(get_ident()).reformat(frame, width, height, pixels, interpolation="AREA")
    picture = scaled.to_ndarray()[:: -1 if _is_mirrored(frame) else 1]
    return np.ascontiguousarray(np.rot90(picture, round(frame.rotation / 90)))


def _is_mirrored(frame: av.VideoFrame) -> bool:
    """A display matrix with a negative determinant flips the picture before it turns it."""
    with suppress(KeyError, ValueError):  # There is no matrix, or there is side data that PyAV does not know.
        # Not `frame.side_data`, whose reference cycle would keep each frame in memory.
        a, b, _, c, d, *_ = struct.unpack("9i", bytes(SideDataContainer(frame)["DISPLAYMATRIX"]))
        return bool(a * d < b * c)
    return False


def read_video(path: Path) -> list[Image.Image]:
    """8 frames, evenly spaced in time. No other frame is converted or kept, so the length costs no memory."""
    times = _frame_times(path)
    frames, count = _pick(path, times)
    if count < 2:
        raise InputError(f"{path} has fewer than 2 frames, so it shows no motion")
    if count != len(times):  # Interlaced streams, and those that start between key frames.
        frames, _ = _pick(path, range(count))
    return list(map(Image.fromarray, frames))


def _frame_times(path: Path) -> Sequence[int]:
    """Each frame's time, or its index where the file has no times, without decoding."""
    with open_video(path) as stream:
        times = [packet.pts for packet in packets(stream) if packet.size and not packet.is_discard]
    return range(len(times)) if None in times else sorted(times)


def _pick(path: Path, times: Sequence[int]) -> tuple[list[np.ndarray], int]:
    """The frames nearest to 8 evenly spaced times, and how many frames the video really has."""
    targets = np.linspace(times[0], times[-1], FRAMES).tolist() if times else []
    wanted, frames, count = [np.abs(np.subtract(times, target)).argmin() for target in targets], [], 0
    with open_video(path) as stream:
        for frame in stream.container.decode(stream):
            if frame.is_corrupt:
                raise InputError(f"{path} is damaged at frame {count}. Replace the file")
            if count in wanted:
                frames += [upright(frame, stream)] * wanted.count(count)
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
