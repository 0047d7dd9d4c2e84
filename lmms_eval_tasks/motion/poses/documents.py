"""The formats that are JSON documents: nerfstudio's and MultiCamVideo's."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.poses.path import CameraPath, Entries, in_picture_order, read_text

# Each column is one of our camera axes (right, down, forward) in the format's own.
OPENGL_AXES = np.diag([1, -1, -1, 1])  # Right, up, back.
UNREAL_AXES = np.array([[0, 0, 1, 0], [1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])  # Forward, right, up.
CENTIMETRE = 0.01
MULTICAM_SENSOR = 23.76  # Millimetres across. The data set's folders, such as f18_aperture10, name the lens.


def read_nerfstudio(file: Path) -> list[CameraPath]:
    document = _read_json(file)
    frames = document.get("frames")
    if not isinstance(frames, list) or not frames:
        raise InputError(f"{file} has no list of `frames`, as nerfstudio's transforms.json does")
    pictures, matrices = [], []
    for index, frame in enumerate(frames):
        try:
            pictures.append(frame["file_path"].strip())
            matrices.append(_square(frame["transform_matrix"]))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"{file}, frames[{index}]: expected a `file_path`, and a `transform_matrix` of 4 x 4 numbers"
            ) from error
    entries = Entries(file, lambda index: f"frames[{index}] ({pictures[index]})")
    poses = entries.from_matrices(np.array(matrices)) @ OPENGL_AXES
    focals = np.array([_focal(document | frame) for frame in frames])
    return in_picture_order(file, pictures, poses, focals if (focals > 0).all() else None)


def read_multicam(file: Path) -> list[CameraPath]:
    frames = _read_json(file)
    keys = [f"frame{number}" for number in range(len(frames) or 1)]
    for key in keys:
        if not isinstance(frames.get(key), dict) or not frames[key]:
            raise InputError(f"{file} has no cameras under `{key}`, as MultiCamVideo's camera_extrinsics.json does")
    cameras = sorted({camera for frame in frames.values() for camera in frame})
    paths = [_multicam_path(file, camera, [frames[key].get(camera) for key in keys]) for camera in cameras]
    if lens := re.search(r"/f([1-9]\d*)_aperture[\d.]+/", file.resolve().as_posix()):
        return [replace(path, focals=np.full(len(keys), int(lens[1]) / MULTICAM_SENSOR)) for path in paths]
    return paths


def _multicam_path(file: Path, camera: str, texts: list[Any]) -> CameraPath:
    entries, matrices = Entries(file, lambda index: f"frame{index}, {camera}"), []
    for index, text in enumerate(texts):
        try:
            matrices.append(np.array(re.findall(r"[^][\s]+", text), float).reshape(4, 4).T)
        except (TypeError, ValueError) as error:
            example = "[1 0 0 0] [0 1 0 0] [0 0 1 0] [x y z 1]"
            raise InputError(f'{file}, {entries.place(index)}: expected 16 numbers, as in "{example}"') from error
    poses = entries.from_matrices(np.array(matrices)) @ UNREAL_AXES
    poses[:, :3, 3] *= CENTIMETRE
    return CameraPath(file, poses, camera=camera)


def _square(rows: Any) -> np.ndarray:
    matrix = np.array(rows, float)
    if matrix.shape not in ((3, 4), (4, 4)):
        raise ValueError
    return np.vstack([matrix, (0, 0, 0, 1)])[:4]


def _focal(lens: dict[str, Any]) -> float:
    """The focal length as a share of the picture's width, or 0 if it is not given."""
    try:
        return float(lens["fl_x"]) / float(lens["w"])
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return 0


def _read_json(file: Path) -> dict[str, Any]:
    try:
        document = json.loads(read_text(file))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: not JSON ({error.msg}). Is it of another format?") from error
    return document if isinstance(document, dict) else {}
