"""A video file's frames, their times and their pixels, through PyAV. Other modules use `video.open_video`."""

import struct
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from threading import get_ident
from typing import NamedTuple

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import ColorRange, VideoReformatter

from lmms_eval_tasks.data.frames import check_size, clip_size
from lmms_eval_tasks.errors import InputError

USUAL_RATE = 25  # FFmpeg's own choice for a file that states none.
RESTART = Fraction(1, 2)  # Timestamps that go back by more seconds than this begin a recording joined to the last.
LAST_FRAME_SLACK = 1.5  # A video's last frame may be held this many times as long as any other.
SOUND_SLACK = 0.2  # Seconds that a muxer may add to a file's duration for the padding of its sound.
UNKNOWN_COUNT = 2**30  # What an AVI that was written to a pipe states as its number of frames.

# Colour matrices, by their codes in ITU-T H.273. BT.601 has two codes, and is FFmpeg's choice for untagged video.
BT601, BT601_PAL = 6, 5
OTHER_MATRICES = {1: "BT.709", 4: "FCC", 7: "SMPTE 240M", 9: "BT.2020", 10: "BT.2020, constant luminance"}

Stamps = tuple[int | None, int | None]  # When a frame is to be shown and when decoded, in its stream's ticks.


class Track(NamedTuple):
    """What a file's packets say of its video, without decoding."""

    stream: int
    rate: Fraction
    times: np.ndarray  # Of each frame, in seconds from the first.
    is_stamped: bool  # Whether each frame carries its display time. If not, the nth frame has the nth time.


@contextmanager
def _opened(path: Path) -> Iterator[av.container.InputContainer]:
    """Whatever goes wrong while the file is open becomes an error that names it."""
    # A file object and an empty protocol list keep a playlist from making FFmpeg open other files or URLs.
    options = {"protocol_whitelist": "none"}
    try:
        with path.open("rb") as file, av.open(file, "r", container_options=options, metadata_errors="ignore") as opened:
            yield opened
    except (av.FFmpegError, OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a video: {getattr(error, 'strerror', error)}") from error


def find_track(path: Path) -> Track:
    """The file's first track of moving pictures, which passes over cover art. A cut-off file is refused."""
    with _opened(path) as container:
        if not container.streams.video:
            raise ValueError("it holds no video")
        stamps: dict[int, list[Stamps]] = defaultdict(list)  # Of each video stream's frames, as stored.
        ends: dict[int, float] = defaultdict(float)  # Of each stream, in seconds.
        stored: Counter[int] = Counter()
        is_torn = False
        for packet in container.demux():
            if packet.size:
                index, is_torn = packet.stream.index, packet.is_corrupt
                stored[index] += 1
                ticks = (packet.pts or packet.dts or 0) + (packet.duration or 0)
                ends[index] = max(ends[index], ticks * float(packet.time_base or 0))
                if packet.stream.type == "video" and not packet.is_discard:
                    stamps[index].append((packet.pts, packet.dts))
        stream = max(container.streams.video, key=lambda stream: len(stamps[stream.index]) > 1)
        track = _track(stream, stamps[stream.index])
        if is_torn or _ends_early(stream, track, stored[stream.index], ends):
            raise ValueError(f"it is cut off after {len(track.times)} frames. Copy or download it again")
        return track


def _track(stream: av.VideoStream, stamps: list[Stamps]) -> Track:
    if stream.codec_context is None:
        raise ValueError("FFmpeg has no decoder for it. Convert it to H.264")
    check_size(stream.width, stream.height)
    rate, tick = Fraction(stream.guessed_rate or USUAL_RATE), stream.time_base
    shown, decoded = np.array(stamps, float).reshape(-1, 2).T
    if not stamps or np.isnan(shown).any():
        return Track(stream.index, rate, np.arange(len(stamps)) * rate.denominator / rate.numerator, False)
    # A stream with B-frames is not stored in the order shown, so stamps that only rise are not its display times.
    is_stamped = not (stream.codec_context.has_b_frames and (np.diff(shown) >= 0).all())
    recordings, start = [], 0.0
    for ticks in np.split(shown, np.flatnonzero(np.diff(decoded) < -float(RESTART / tick)) + 1):
        recordings.append(start + np.sort(ticks) - ticks.min())
        start = recordings[-1][-1] + float(1 / rate / tick)
    return Track(stream.index, rate, np.concatenate(recordings) * tick.numerator / tick.denominator, is_stamped)


def _ends_early(stream: av.VideoStream, track: Track, stored: int, ends: dict[int, float]) -> bool:
    """Whether the packets stop before the end that the header states, by more than the last frame could be held."""
    container = stream.container
    slack = LAST_FRAME_SLACK * float(np.diff(track.times).max(initial=1 / float(track.rate)))
    if container.format.name in ("matroska,webm", "flv"):  # These state one duration, sound included.
        slack = max(slack, SOUND_SLACK) if len(ends) > 1 else slack
        return bool(max(ends.values(), default=0) + slack < (container.duration or 0) / av.time_base)
    if stored >= stream.frames or stream.frames >= UNKNOWN_COUNT:
        return False
    if container.format.name == "avi":  # Its count includes dropped frames, which are not stored.
        return bool(ends[stream.index] + slack < stream.frames * stream.time_base)
    # FFmpeg skips the frames that lie outside an MP4's edit list, so a trimmed file is judged by its duration.
    start, duration = ((ticks or 0) * stream.time_base for ticks in (stream.start_time, stream.duration))
    is_trimmed = round(duration * (stream.average_rate or 0)) < stream.frames
    return not is_trimmed or bool(ends[stream.index] + slack < start + duration)


def decode_track(path: Path, track: Track, threads: int) -> Iterator[tuple[float, float, av.VideoFrame, float]]:
    """For each frame: when it appears, when it goes, the frame, and the aspect ratio of its pixels."""
    with _opened(path) as container:
        stream = container.streams[track.stream]
        # Not PyAV's default, slice threads, on which the H.264 decoder leaves much damage unreported.
        stream.thread_type, stream.thread_count = "FRAME", threads
        tick, pixel_aspect = stream.time_base, float(stream.sample_aspect_ratio or 1)
        time = until = shift = Fraction(0)
        for index, frame in enumerate(container.decode(stream)):
            if track.is_stamped and frame.pts is not None:
                stamp, duration = shift + frame.pts * tick, frame.duration * tick
                if index == 0 or stamp < time - RESTART:
                    shift, stamp = shift + until - stamp, until
            else:
                stamp = Fraction(track.times[index]).limit_denominator() if index < len(track.times) else until
                duration = 0
            time = max(time, stamp)
            until = time + (duration or 1 / track.rate)
            if frame.is_corrupt:
                raise ValueError(f"it is damaged at {float(time):.2f} s. Replace the file")
            yield float(time), float(until), frame, pixel_aspect


def as_shown(frame: av.VideoFrame, pixel_aspect: float, grey: bool) -> np.ndarray:
    """The frame as a player shows it, at a clip's size."""
    has_own_matrix = frame.colorspace in OTHER_MATRICES and not (grey or frame.format.is_rgb)
    scaled = _scaler(get_ident()).reformat(
        frame,
        *clip_size(frame.width * pixel_aspect, frame.height),
        "gray" if grey else "rgb24",
        interpolation="AREA",
        # PyAV applies the source's matrix and range only if the target's differ, so the target gets the spare code.
        src_colorspace=frame.colorspace if has_own_matrix else BT601,
        dst_colorspace=BT601_PAL,
        src_color_range=frame.color_range,
        dst_color_range=ColorRange.JPEG,
    )
    picture = scaled.to_ndarray()[:: -1 if _is_mirrored(frame) else 1]
    return np.ascontiguousarray(np.rot90(picture, round(frame.rotation / 90)))


@lru_cache(maxsize=64)
def _scaler(thread: int) -> VideoReformatter:
    """Setting one up costs more than using it, so each thread keeps its own."""
    return VideoReformatter()


def _is_mirrored(frame: av.VideoFrame) -> bool:
    """A display matrix with a negative determinant flips the picture before it turns it."""
    with suppress(KeyError, ValueError):  # There is no matrix, or there is side data that PyAV does not know.
        # Not `frame.side_data`, whose reference cycle would keep each frame in memory.
        a, b, _, c, d, *_ = struct.unpack("9i", bytes(SideDataContainer(frame)["DISPLAYMATRIX"]))
        return bool(a * d < b * c)
    return False
