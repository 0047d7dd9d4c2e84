"""Pose files. The user names the format, as files of one shape follow different conventions."""

from enum import Enum


class PoseFormat(str, Enum):
    """It stands apart from the readers, so that the command's help need not import NumPy."""

    matrix = "matrix"
    kitti = "kitti"
    tum = "tum"
    colmap = "colmap"
    nerfstudio = "nerfstudio"
    realestate10k = "realestate10k"
    multicam = "multicam"
