"""The one reader of footage, be it a video file or a folder of frames, and the writers of a clip's video."""

import io
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice
from pathlib import Path

import av
import numpy as np
from PIL import Image

from lmms_eval_tasks.data.clips import Picture
from lmms_eval_tasks.data.decoding import Track, as_shown, decode_track, find_track
from lmms_eval_tasks.data.frames import FRAMES, check_pictures, decode, evenly_timed
from lmms_eval_tasks.data.order import frame_files
from lmms_eval_tasks.data.workers import with_progress
from lmms_eval_tasks.errors import InputError, printable

PREVIEW_SIDE = 224
RATE_TOLERANCE = 0.05  # People round 29.97 to 30, and a phone's rate drifts.


@dataclass(frozen=True)
class Frame:
    """Its pixels are converted only when asked for, upright and at a clip's size. Any thread may ask."""

    index: int
    time: float  # When it appears, in seconds from the first frame.
    until: float  # When it goes.
    _pixels: Callable[[bool], np.ndarray]

    def rgb(self) -> np.ndarray:
        return self._pixels(False)

    def grey(self) -> np.ndarray:
        return self._pixels(True)


@dataclass(frozen=True)
class Video:
    """Footage of 2 frames or more. Each loop over it reads it anew, one frame at a time.

    `times` is known without decoding. The frames' own differ if a file is interlaced or starts between key frames.
    """

    path: Path
    rate: float
    times: np.ndarray
    _frames: Callable[[], Iterator[Frame]]

    @property
    def duration(self) -> float:
        return float(self.times[-1]) + 1 / self.rate

    def __iter__(self) -> Iterator[Frame]:
        return self._frames()

    def pick(
        self, choose: Callable[[np.ndarray], list[list[int]]], keep: Callable[[Frame], object], end: float = math.inf
    ) -> list[list[int]]:
        """Cut clips in one pass, which stops at the time `end`. Returns the indexes of each clip's frames.

        `choose` gives those indexes from the frames' times, and `keep` is handed each frame that a clip needs.
        """
        expected, times = set().union(*choose(self.times)), []
        for frame in with_progress(self, f"Reading {printable(self.path.name)}", len(self.times), "frame"):
            times.append(frame.time)
            if frame.index in expected:
                keep(frame)
            if frame.time >= end:
                break
        chosen = choose(np.array(times))
        if missed := set().union(*chosen) - expected:
            for frame in islice(self, max(missed) + 1):
                if frame.index in missed:
                    keep(frame)
        return chosen


def open_video(path: Path, fps: float | None = None, threads: int = 1) -> Video:
    """A video file, or a folder of frames filmed at `fps`. Damage inside a frame shows only when that is read.

    More `threads` decode a file faster, but now and then lose a report of damage. Frames for a model are read on one.
    """
    if fps is not None and not 0 < fps < math.inf:
        raise InputError(f"the frame rate of {path} is given as {fps:g}. Give a number above 0")
    if path.is_dir():
        if fps is None:
            raise InputError(f"{path} is a folder of frames, which has no times. Give its frame rate (fps)")
        files = frame_files(path)
        return Video(path, fps, np.arange(len(files)) / fps, partial(_folder_frames, files, fps))
    track = find_track(path)
    _check_count(path, len(track.times))
    video = Video(path, float(track.rate), track.times, partial(_file_frames, path, track, threads))
    rates = (video.rate, len(track.times) / video.duration)
    if fps is not None and not any(math.isclose(fps, rate, rel_tol=RATE_TOLERANCE) for rate in rates):
        raise InputError(
            f"{path} has {video.rate:g} frames a second, not {fps:g}. Give fps only for a folder of frames"
        )
    return video


def _check_count(path: Path, count: int) -> None:
    if count < 2:
        raise InputError(f"{path} has fewer than 2 frames, so it shows no motion")


def _file_frames(path: Path, track: Track, threads: int) -> Iterator[Frame]:
    count = 0
    for time, until, frame, pixel_aspect in decode_track(path, track, threads):
        yield Frame(count, time, until, partial(as_shown, frame, pixel_aspect))
        count += 1
    _check_count(path, count)


def _folder_frames(files: list[Path], fps: float) -> Iterator[Frame]:
    def pixels(file: Path, grey: bool) -> np.ndarray:
        picture = Picture.of_file(file)
        check_pictures([Picture.of_file(files[0]), picture])
        frame = decode(picture.read())
        return np.asarray(frame.convert("L") if grey else frame)

    for index, file in enumerate(files):
        yield Frame(index, index / fps, (index + 1) / fps, partial(pixels, file))


def read_video(path: Path, count: int = FRAMES) -> list[Image.Image]:
    """That many frames, evenly spaced in time. No other frame is converted or kept, so the length costs no memory."""
    pictures: dict[int, np.ndarray] = {}
    [chosen] = open_video(path).pick(
        choose=lambda times: [evenly_timed(times, count)],
        keep=lambda frame: pictures.update({frame.index: frame.rgb()}),
    )
    return [Image.fromarray(pictures[index]) for index in chosen]


def write_video(path: Path, jpegs: Sequence[bytes]) -> None:
    """A one-second mp4 that holds the JPEGs as they are (Motion JPEG), so that no second encoding blurs them."""
    with av.open(str(path), "w", format="mp4") as container:
        stream = container.add_stream("mjpeg", rate=len(jpegs))
        stream.width, stream.height = Image.open(io.BytesIO(jpegs[0])).size
        stream.pix_fmt = "yuvj420p"  # JPEG planes are full-range; any other label shifts the colours.
        for index, jpeg in enumerate(jpegs):
            packet = av.Packet(jpeg)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, len(jpegs)), True
            packet.pts, packet.dts, packet.duration = index, index, 1
            container.mux(packet)


def write_preview(path: Path, frames: Sequence[Image.Image]) -> None:
    """A small H.264 copy for a web page, as browsers do not play Motion JPEG."""
    scale = min(1, PREVIEW_SIDE / max(frames[0].size))
    with av.open(str(path), "w", format="mp4") as container:
        stream = container.add_stream("libx264", rate=len(frames), options={"crf": "32", "preset": "veryfast"})
        stream.width, stream.height = (max(2, round(side * scale / 2) * 2) for side in frames[0].size)
        stream.pix_fmt, stream.thread_count = "yuv420p", 1
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(frame), "rgb24")))
        container.mux(stream.encode(None))
