"""What every pose format is read into, and the checks that all of them share."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np
from natsort import index_natsorted, ns
from scipy.spatial.transform import Rotation

from lmms_eval_tasks.errors import InputError

ROUNDING = 0.02  # How far a rotation may be from exact. It lets in numbers that were saved with two decimals.
LARGEST_FILE = 2**30
LARGEST_NUMBER = 1e19  # Beyond any clock in nanoseconds, and small enough to be squared.
NO_TRAVEL = 1e-9  # In any unit of length, less than this is a rounding error.
USUAL_STEPS = 5  # A step in time is a gap only if it is this many times as long as the usual one.


@dataclass(frozen=True, eq=False)
class CameraPath:
    """One camera's poses. With their times and the scene's depth, they make a `Trajectory`."""

    file: Path
    poses: np.ndarray  # N x 4 x 4, camera to world, with camera axes x right, y down and z forward.
    times: np.ndarray | None = None  # Seconds on the file's own clock.
    images: list[str] | None = None  # The name of each pose's picture, without its folder and extension.
    focals: np.ndarray | None = None  # As a share of the picture's width.
    camera: str | None = None  # Its name, in formats that hold several.

    def __post_init__(self) -> None:
        if len(self.poses) < 2:
            raise InputError(f"{self} has fewer than 2 poses, so it shows no motion")

    def __str__(self) -> str:
        return f"{self.file} ({self.camera})" if self.camera else str(self.file)

    @property
    def travels(self) -> bool:
        return bool(np.ptp(self.poses[:, :3, 3], axis=0).max() > NO_TRAVEL)

    def frame_numbers(self) -> np.ndarray:
        """Each pose's frame, from 0. Where the pictures are numbered, those that have no pose leave gaps."""
        counters = [re.findall(r"\d{1,18}", image)[-1:] for image in self.images or []]
        if counters and all(counters):
            numbers = np.array(counters, np.int64).ravel()
            stride = np.diff(numbers).min()
            if stride > 0 and not (np.diff(numbers) % stride).any():  # Times in the names are not so regular.
                return (numbers - numbers[0]) // stride
        return np.arange(len(self.poses))


@dataclass(frozen=True)
class Entries:
    """Where a file's poses stand in it, so that a bad one can be named."""

    file: Path
    place: Callable[[int], str]  # From an entry's index to words such as `line 7`.

    def refuse(self, bad: np.ndarray, cause: str) -> None:
        if bad.any():
            raise InputError(f"{self.file}, {self.place(int(bad.argmax()))}: {cause}")

    def check_finite(self, numbers: np.ndarray) -> None:
        finite = abs(numbers).reshape(len(numbers), -1).max(axis=1) < LARGEST_NUMBER
        self.refuse(~finite, "a number is not finite, as when tracking was lost. Remove the pose, and its frame")

    def from_matrices(self, matrices: np.ndarray) -> np.ndarray:
        """N x 3 x 4 or N x 4 x 4 matrices as 4 x 4 rigid motions."""
        self.check_finite(matrices)
        if matrices.shape[1] == 4:
            strays = (abs(matrices[:, 3] - (0, 0, 0, 1)) > ROUNDING).any(axis=1)
            self.refuse(strays, "the matrix is no rigid motion: its last row is not 0 0 0 1. Is it transposed?")
        axes = matrices[:, :3, :3]
        skewed = (abs(axes.swapaxes(1, 2) @ axes - np.eye(3)) > ROUNDING).any(axis=(1, 2))
        self.refuse(skewed, "the matrix is no rigid motion: it scales or shears. Is the file of another format?")
        # A world may be left-handed, which cancels between two poses, but then it is so throughout.
        handed = np.linalg.det(axes) > 0
        self.refuse(handed != handed[:1], "the matrix is no rigid motion: it is a mirror image of the first")
        return rigid_motions(axes, matrices[:, :3, 3])

    def from_quaternions(self, xyzw: np.ndarray, translations: np.ndarray) -> np.ndarray:
        self.check_finite(np.hstack([xyzw, translations]))
        stretched = abs(np.linalg.norm(xyzw, axis=1) - 1) > ROUNDING
        self.refuse(stretched, "the quaternion's length is not 1, so it is no rotation. Is the file of another format?")
        return rigid_motions(Rotation.from_quat(xyzw).as_matrix(), translations)


def rigid_motions(rotations: np.ndarray, translations: np.ndarray) -> np.ndarray:
    motions = np.tile(np.eye(4), (len(rotations), 1, 1))
    motions[:, :3, :3], motions[:, :3, 3] = rotations, translations
    return motions


def in_picture_order(
    file: Path, pictures: Sequence[str], poses: np.ndarray, focals: np.ndarray | None = None
) -> list[CameraPath]:
    """Poses that are listed in any order, sorted by their pictures' names. Each folder of a rig is a camera."""
    folders: dict[str, dict[str, int]] = {}
    for index in index_natsorted(pictures, alg=ns.IGNORECASE):
        picture = PureWindowsPath(pictures[index])  # It takes either kind of slash.
        name = picture.stem if picture.suffix[1:2].isalpha() else picture.name
        if folders.setdefault(picture.parent.as_posix(), {}).setdefault(name, index) != index:
            raise InputError(f"{file} has two poses for {pictures[index]}. Keep one")
    paths = []
    for folder, listed in folders.items():
        order = list(listed.values())
        path = CameraPath(file, poses[order], images=list(listed), focals=None if focals is None else focals[order])
        paths.append(replace(path, camera=folder) if len(folders) > 1 else path)
    return paths


def gaps(times: np.ndarray, longest: float) -> np.ndarray:
    """The start and end of each stretch in which poses are missing for over `longest` seconds."""
    steps = np.diff(times)
    before = np.flatnonzero(steps > max(longest, USUAL_STEPS * np.median(steps)))
    return np.column_stack([times[before], times[before + 1]])


def read_text(file: Path) -> str:
    if file.stat().st_size > LARGEST_FILE:
        raise InputError(f"{file} is past the limit of 1 GiB")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8, or name its own --pose-format") from error
