"""Read a pose file of any format."""

from collections.abc import Callable
from pathlib import Path

from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.poses import PoseFormat, colmap, documents, tables
from lmms_eval_tasks.motion.poses.path import CameraPath

READERS: dict[PoseFormat, Callable[[Path], list[CameraPath]]] = {
    PoseFormat.matrix: tables.read_matrix,
    PoseFormat.kitti: tables.read_kitti,
    PoseFormat.tum: tables.read_tum,
    PoseFormat.colmap: colmap.read_colmap,
    PoseFormat.nerfstudio: documents.read_nerfstudio,
    PoseFormat.realestate10k: tables.read_realestate10k,
    PoseFormat.multicam: documents.read_multicam,
}

# Where projects keep the file in a folder of their own. Of two files, the first is the one that the project loads.
USUAL_PLACES = {
    PoseFormat.tum: ["groundtruth.txt"],
    PoseFormat.colmap: [
        f"{model}images.{form}" for model in ("", "0/", "sparse/", "sparse/0/") for form in ("bin", "txt")
    ],
    PoseFormat.nerfstudio: ["transforms.json"],
    PoseFormat.multicam: ["camera_extrinsics.json", "cameras/camera_extrinsics.json"],
}


def read_poses(path: Path, form: PoseFormat) -> list[CameraPath]:
    """The path of each camera in a file, or in the folder that the format's project saves."""
    file = usual_file(path, form) if path.is_dir() else path
    if file is None:
        places = f" with no {some(USUAL_PLACES[form])}" if form in USUAL_PLACES else ""
        raise InputError(f"{path} is a folder{places}. Name the file of poses")
    try:
        return READERS[form](file)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error


def usual_file(folder: Path, form: PoseFormat) -> Path | None:
    return next((folder / place for place in USUAL_PLACES.get(form, []) if (folder / place).is_file()), None)
