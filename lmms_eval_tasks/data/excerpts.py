"""The frames of a manifest's clips, each of which is a stretch of a video file or of a folder of frames."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from stat import S_ISDIR
from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.data.cache import cached, digest, file_hash, file_states
from lmms_eval_tasks.data.clips import Picture
from lmms_eval_tasks.data.frames import FRAMES, check_count, check_pictures, encode, evenly_timed
from lmms_eval_tasks.data.order import frame_files
from lmms_eval_tasks.data.rows import Row
from lmms_eval_tasks.data.workers import for_each

ROUNDING = 1e-6  # Seconds. A start worked out as 3 * 0.1 must still take the frame at 0.3.
END_SLACK = 0.25  # Seconds by which `end` may pass the video's, as the duration that a player shows includes sound.


class Frames(NamedTuple):
    content: str  # A hash of the source, which is the same for any number of frames.
    pictures: list[Picture]


class Excerpt(NamedTuple):
    """The frames of `path` with start <= time < end. Without a start or an end, it is the whole of it."""

    row: Row
    path: Path
    fps: float | None
    start: float | None
    end: float | None

    @property
    def is_whole(self) -> bool:
        return self.start is None and self.end is None

    def choose(self, times: np.ndarray, rate: float, count: int) -> list[int]:
        """Which of the frames at these times the clip shows."""
        start, end, duration = self.start or 0, self.end or math.inf, times[-1] + 1 / rate
        if start >= duration or duration + END_SLACK < end < math.inf:
            raise self.row.error(f"{self.path} ends at {duration:.3f} s. Give `start` and `end` in seconds, within it")
        first, after = np.searchsorted(times, [start - ROUNDING, end - ROUNDING]).tolist()
        try:
            check_count(after - first, count)
        except ValueError as error:
            raise self.row.error(f"the clip {error}") from error
        return [first + index for index in evenly_timed(times[first:after], count)]

    def content(self, of_source: str) -> str:
        return of_source if self.is_whole else digest(of_source, self.start or 0.0, self.end)


class Footage:
    """Where the rows' frames lie. Finding that out is quick, and reads no picture."""

    def __init__(self, rows: Mapping[str, Row], count: int) -> None:
        self._count = count
        self._jobs: list[Callable[[], dict[str, Frames]]] = []
        self.files: list[Path] = []  # All that the frames depend on.
        videos: dict[tuple[Path, float | None], dict[str, Excerpt]] = defaultdict(dict)
        listed = cache(frame_files)  # Many rows may share one long folder.
        for clip_id, row in rows.items():
            excerpt = _excerpt(row)
            if _is_folder(excerpt):
                with row.blamed():
                    files = listed(excerpt.path)
                self._add_folder(clip_id, excerpt, files)
            else:
                videos[excerpt.path, excerpt.fps][clip_id] = excerpt
        for (path, _), excerpts in videos.items():
            self.files.append(path)
            self._jobs.append(partial(_from_video, excerpts, count))

    def _add_folder(self, clip_id: str, excerpt: Excerpt, files: list[Path]) -> None:
        if excerpt.fps is None and not excerpt.is_whole:
            raise excerpt.row.error(f"{excerpt.path} is a folder of frames, so `start` and `end` need an `fps` column")
        rate = excerpt.fps or 1
        times = np.arange(len(files)) / rate
        chosen = {count: [files[at] for at in excerpt.choose(times, rate, count)] for count in (self._count, FRAMES)}
        self.files += [file for some_files in chosen.values() for file in some_files]
        self._jobs.append(lambda: {clip_id: _from_folder(excerpt, chosen[FRAMES], chosen[self._count])})

    def read(self) -> dict[str, Frames]:
        """Each clip's frames, checked for damage."""
        done = for_each(lambda job: job(), self._jobs, "Checking clips")
        return {clip_id: frames for clips in done for clip_id, frames in clips.items()}


def _excerpt(row: Row) -> Excerpt:
    path = row.path.parent / Path(row.text("video").replace("\\", "/")).expanduser()
    fps, start, end = row.number("fps"), row.number("start"), row.number("end")
    if fps == 0:
        raise row.error("`fps` is 0. Give the number of frames a second")
    if end is not None and end <= (start or 0):
        raise row.error(f"`end` is {end:g}, which is not after `start`. Give both in seconds from the video's start")
    return Excerpt(row, path, fps, start, end)


def _is_folder(excerpt: Excerpt) -> bool:
    try:
        return S_ISDIR(excerpt.path.stat().st_mode)
    except OSError as error:
        cause = f"{excerpt.path}: {error.strerror}. `video` is a file or folder, relative to the manifest"
        raise excerpt.row.error(cause) from error


def _from_folder(excerpt: Excerpt, usual: list[Path], shown: list[Path]) -> Frames:
    """The frames stay where they are. The hash is that of the usual 8, whichever are shown."""
    with excerpt.row.blamed():
        pictures = list(map(Picture.of_file, shown))
        content = check_pictures(list(map(Picture.of_file, usual)), also=pictures)
    return Frames(excerpt.content(content), pictures)


def _from_video(excerpts: dict[str, Excerpt], count: int) -> dict[str, Frames]:
    """All the clips of one video, whose frames are decoded once and kept in the cache."""
    listed = list(excerpts.values())
    key = (file_states([listed[0].path]), listed[0].fps, [(excerpt.start, excerpt.end) for excerpt in listed], count)
    with listed[0].row.blamed():
        folder = cached("frames", key, partial(_unpack, listed, count))
    content, chosen = json.loads((folder / "clips.json").read_bytes())
    return {
        clip_id: Frames(excerpt.content(content), [Picture.of_file(folder / f"{index}.jpg") for index in indexes])
        for (clip_id, excerpt), indexes in zip(excerpts.items(), chosen, strict=True)
    }


def _unpack(excerpts: list[Excerpt], count: int, folder: Path) -> None:
    from lmms_eval_tasks.data.video import open_video  # PyAV is slow to import, and a warm cache never needs it.

    folder.mkdir()
    video = open_video(excerpts[0].path, excerpts[0].fps)
    chosen = video.pick(
        choose=lambda times: [excerpt.choose(times, video.rate, count) for excerpt in excerpts],
        keep=lambda frame: (folder / f"{frame.index}.jpg").write_bytes(encode(frame.rgb())),
        end=max(excerpt.end or math.inf for excerpt in excerpts),
    )
    (folder / "clips.json").write_text(json.dumps([file_hash(video.path, hashlib.sha256()), chosen]))
