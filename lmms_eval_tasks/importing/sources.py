"""Turn the command's arguments into videos, each with a name, a scene and its pose file."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from lmms_eval_tasks.data.order import PICTURES, natural_order
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.poses import PoseFormat
from lmms_eval_tasks.motion.poses.files import read_poses, usual_file
from lmms_eval_tasks.motion.poses.path import CameraPath

VIDEOS = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ts", ".mts", ".wmv", ".flv", ".ogv")
MULTICAM_POSES = Path("cameras/camera_extrinsics.json")
POSE_SUFFIXES = {PoseFormat.nerfstudio: (".json",), PoseFormat.multicam: (".json",)}
TABLE_SUFFIXES = (".txt", ".csv", ".npy", ".bin", ".tum", ".kitti", "")


class Source(NamedTuple):
    video: Path  # A file, or a folder of frames.
    name: str  # No other video of the import has it.
    scene: str
    fps: float | None


def find_videos(arguments: Sequence[Path]) -> list[Path]:
    """The videos that these files and folders stand for, each once."""
    videos = (video for argument in arguments for video in _videos(Path(os.path.abspath(argument))))
    return list({video.resolve(): video for video in videos}.values())


def is_multicam(video: Path) -> bool:
    return video.parent.name == "videos" and (video.parent.parent / MULTICAM_POSES).is_file()


def name_sources(videos: Sequence[Path], form: PoseFormat | None, fps: float | None) -> list[Source]:
    """A video is a scene of its own, except that MultiCamVideo's cameras share the scene of their folder."""
    twins = Counter(video.with_name(_stem(video)) for video in videos)  # As walk.mp4 and walk.mov would be.
    bare = [video.with_name(_stem(video)) if twins[video.with_name(_stem(video))] == 1 else video for video in videos]
    if form == PoseFormat.multicam:
        takes = [video.parent.parent if video.parent.name == "videos" else video.parent for video in videos]
        scenes = _short_names(takes)
        names = [f"{scene}/{place.name}" for scene, place in zip(scenes, bare, strict=True)]
    else:
        scenes = names = _short_names(bare)
    # A video file has its own rate. If there are only files, the option is checked against theirs.
    has_folders = any(video.is_dir() for video in videos)
    rates = [fps if video.is_dir() or not has_folders else None for video in videos]
    return list(map(Source, videos, names, scenes, rates))


def _short_names(paths: Sequence[Path]) -> list[str]:
    """Each path's last part, with as many folders before it as tell it from the others."""
    names: dict[Path, str] = {}
    unnamed, length = set(paths), 0
    while unnamed:
        length += 1
        tails = {path: "/".join(path.parts[-length:]) for path in unnamed}
        uses = Counter(tails.values())
        names |= {path: tail for path, tail in tails.items() if uses[tail] == 1}
        unnamed -= names.keys()
    return [names[path] for path in paths]


class PoseFinder:
    """Finds each video's camera path in what `--poses` names or, without it, where MultiCamVideo keeps it."""

    def __init__(self, source: Path | None, form: PoseFormat, videos: Sequence[Path]) -> None:
        if source and not source.exists():
            raise InputError(f"--poses: there is no {source}")
        self.source, self.form, self.stems = source, form, Counter(map(_stem, videos))
        self._read = lru_cache(maxsize=4)(read_poses)  # The cameras of one file come one after another.
        self._listing = cache(self._list)

    def path_of(self, video: Path) -> CameraPath:
        file, is_its_own = self._file(video)
        cameras = self._read(file, self.form)
        for camera in cameras:
            if camera.camera and Path(camera.camera).name == _stem(video):
                return camera
        if len(cameras) > 1:
            names = some(str(camera.camera) for camera in cameras)
            raise InputError(f"{file} holds the cameras {names}. Name {video} after its own")
        if not is_its_own and self.stems.total() > 1:
            raise InputError(f"{file} holds one camera's poses. For {video}, give a folder with a file of its name")
        return cameras[0]

    def _file(self, video: Path) -> tuple[Path, bool]:
        """The pose file, and whether it is this video's alone."""
        if self.source and not self.source.is_dir():
            return self.source, False
        if is_multicam(video) and (not self.source or self.source.resolve() in video.resolve().parents):
            return video.parent.parent / MULTICAM_POSES, True
        if not self.source:
            raise InputError(f"{video} is in no MultiCamVideo scene, with videos/ and {MULTICAM_POSES}. Give --poses")
        named = self._listing(self.source).get(_stem(video), [])
        if len(named) > 1:
            raise InputError(f"{video} has several pose files: {some(map(str, named))}. Keep one")
        if named and self.stems[_stem(video)] > 1:
            raise InputError(f"{named[0]} could be the poses of {video} or of another of that name. Rename one")
        if named:
            return named[0], True
        if project_file := usual_file(self.source, self.form):
            return project_file, False
        raise InputError(f"{self.source} has no {self.form.value} file or folder named like {video}")

    def _list(self, folder: Path) -> dict[str, list[Path]]:
        listing: dict[str, list[Path]] = {}
        for entry in sorted(folder.iterdir()):
            is_pose_file = entry.is_file() and entry.suffix.lower() in POSE_SUFFIXES.get(self.form, TABLE_SUFFIXES)
            if is_pose_file or usual_file(entry, self.form):
                listing.setdefault(_stem(entry), []).append(entry)
        return listing


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else path.stem


def _videos(argument: Path) -> list[Path]:
    """A folder is MultiCamVideo's or a part of it, a folder of videos, or a folder of frames."""
    if not argument.is_dir():
        return [argument]
    if _files(argument, PICTURES)[1:]:
        if _files(argument, VIDEOS):
            raise InputError(f"{argument} holds both videos and pictures. Name the videos, or move the frames apart")
        return [argument]
    return list(_multicam_videos(argument)) or _files(argument, VIDEOS) or [argument]


def _multicam_videos(root: Path) -> Iterator[Path]:
    for folder, inner, _ in os.walk(root, followlinks=True):
        inner.sort(key=natural_order)
        if Path(folder, MULTICAM_POSES).is_file() and "videos" in inner:
            inner.clear()
            yield from _files(Path(folder, "videos"), VIDEOS)


def _files(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    files = (file for file in folder.iterdir() if file.suffix.lower() in suffixes and not file.name.startswith("."))
    return sorted(files, key=lambda file: natural_order(file.name))
