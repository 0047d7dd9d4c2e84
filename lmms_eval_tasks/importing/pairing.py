"""Find each frame's pose: by the picture's name, by its place in the order, or by its time."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from lmms_eval_tasks.data.order import frame_files
from lmms_eval_tasks.data.video import Video
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.poses.path import CameraPath, rigid_motions

LONGEST_GAP = 0.5  # Seconds between two poses, past which the frames between them have none.
OVERHANG = 0.02  # Seconds by which a frame may lie before the first pose or after the last, as clocks are rounded.
NAME_UNITS = (1, 1e-6)  # TUM names its pictures by their times in seconds, and RealEstate10K in microseconds.


@dataclass(frozen=True)
class FramePoses:
    path: CameraPath
    places: np.ndarray  # Each frame's place among the poses: 2.5 is half way from the third to the fourth. Or NaN.

    def poses(self, frames: slice) -> np.ndarray | None:
        """The poses of these frames, if all have one. Between two poses, the camera moves and turns steadily."""
        places = self.places[frames]
        if np.isnan(places).any():
            return None
        before = places.astype(int).clip(max=len(self.path.poses) - 2)
        share, start = (places - before)[:, None], self.path.poses[before]
        step = np.linalg.inv(start) @ self.path.poses[before + 1]
        turn = Rotation.from_rotvec(share * Rotation.from_matrix(step[:, :3, :3]).as_rotvec())
        return start @ rigid_motions(turn.as_matrix(), share * step[:, :3, 3])

    def focals(self, frames: list[int]) -> np.ndarray | None:
        return None if self.path.focals is None else self.path.focals[self.places[frames].round().astype(int)]


def pair(path: CameraPath, video: Video) -> FramePoses:
    names = [file.stem for file in frame_files(video.path)] if video.path.is_dir() else []
    count = len(video.times)
    if path.images and names and (shared := _shared_frames(path.images, names, path.file, video.path)):
        posed_frames, poses = np.array(shared).T
        return FramePoses(path, _places(video.times, video.times[posed_frames], poses))
    if path.times is not None and (stamps := _stamps(names, path.times)) is not None:
        return FramePoses(path, _places(stamps, path.times))
    if len(path.poses) == count:
        return FramePoses(path, np.arange(count, dtype=float))
    if path.times is not None:
        return FramePoses(path, _places(video.times, _on_video_clock(path.times, video)))
    if (numbers := path.frame_numbers())[-1] == count - 1:
        return FramePoses(path, _places(video.times, video.times[numbers]))
    raise InputError(
        f"{path} has {len(path.poses)} poses, but {video.path} has {count} frames. Give one pose for each frame"
        + (", or import the folder of pictures that the poses name" if path.images else "")
    )


def _shared_frames(images: list[str], names: list[str], file: Path, folder: Path) -> list[tuple[int, int]]:
    """The index of each frame that a pose names, with that pose's. A reconstruction often leaves some frames out."""
    poses = {image: index for index, image in enumerate(images)}
    shared = [(frame, poses[name]) for frame, name in enumerate(names) if name in poses]
    if shared and len(shared) < min(len(images), len(names)):  # Numbering from 0 against from 1 would shift them all.
        stray = next(image for image in images if image not in set(names))
        raise InputError(f"{file} names pictures that {folder} lacks, such as {stray}. Give the pictures that it names")
    return shared


def _stamps(names: list[str], clock: np.ndarray) -> np.ndarray | None:
    """The frames' times, if their names are times on the poses' clock and not a counter."""
    try:
        numbers = np.array(names, float)
    except ValueError:
        return None
    for unit in NAME_UNITS if names else ():
        stamps = numbers * unit
        is_filmed = 1e-3 <= np.median(np.diff(stamps)) < 1
        if is_filmed and stamps[0] < clock[-1] and stamps[-1] > clock[0]:
            return stamps
    return None


def _on_video_clock(times: np.ndarray, video: Video) -> np.ndarray:
    """Times that make sense as seconds of the video are taken so. On any other clock, the two start together."""
    is_within = times[-1] <= video.duration + LONGEST_GAP
    return times if times[0] <= 0 < times[-1] or (times[0] > 0 and is_within) else times - times[0]


def _places(frames: np.ndarray, times: np.ndarray, poses: np.ndarray | None = None) -> np.ndarray:
    """Where the frames' times fall among the poses' times. `poses` is their indexes, if not all are used."""
    places = np.interp(frames, times, np.arange(len(times)) if poses is None else poses)
    after = times.searchsorted(frames).clip(1, len(times) - 1)
    since, until = frames - times[after - 1], times[after] - frames
    is_at_pose = np.minimum(abs(since), abs(until)) <= OVERHANG
    is_between = (since >= 0) & (until >= 0) & (since + until <= LONGEST_GAP + OVERHANG)
    return np.where(is_at_pose | is_between, places, np.nan)
