"""COLMAP's images.txt and images.bin (colmap.github.io/format.html)."""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.poses.path import CameraPath, Entries, in_picture_order, read_text

LAYOUT = "IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME"
COUNT = struct.Struct("<Q")
POSE = struct.Struct("<4x7d4x")  # Between the image's id and its camera's.
POINT = struct.Struct("<2dq")
LONGEST_NAME = 4096


class _Image(NamedTuple):
    place: str
    name: str
    pose: list[float]  # World to camera: a quaternion with w first, and a translation.


def read_colmap(file: Path) -> list[CameraPath]:
    images = list(_binary_images(file) if file.suffix.lower() == ".bin" else _text_images(file))
    if not images:
        raise InputError(f"{file} holds no poses")
    entries, rows = Entries(file, lambda index: images[index].place), np.array([image.pose for image in images])
    poses = np.linalg.inv(entries.from_quaternions(rows[:, [1, 2, 3, 0]], rows[:, 4:]))
    return in_picture_order(file, [image.name for image in images], poses)


def _text_images(file: Path) -> Iterator[_Image]:
    """Each image's line is followed by one of points, which may be empty or, after an editor has seen it, gone."""
    points_are_next = False
    for number, line in enumerate(read_text(file).split("\n"), 1):
        fields = line.split()
        if not fields or fields[0].startswith("#"):
            continue
        if points_are_next and len(fields) % 3 == 0 and fields[-1].lstrip("-").isdigit():  # Triples of X Y POINT3D_ID.
            points_are_next = False
            continue
        try:
            _, qw, qx, qy, qz, tx, ty, tz, camera, first_word, *words = fields
            int(camera)
            pose = list(map(float, (qw, qx, qy, qz, tx, ty, tz)))
        except ValueError as error:
            raise InputError(f"{file}, line {number}: expected {LAYOUT}, as in COLMAP's images.txt") from error
        yield _Image(f"line {number}", " ".join([first_word, *words]), pose)
        points_are_next = True


def _binary_images(file: Path) -> Iterator[_Image]:
    with file.open("rb") as stream:
        try:
            for _ in range(*COUNT.unpack(stream.read(COUNT.size))):
                pose, start = POSE.unpack(stream.read(POSE.size)), stream.tell()
                name = stream.read(LONGEST_NAME).partition(b"\0")[0]
                stream.seek(start + len(name) + 1)
                (points,) = COUNT.unpack(stream.read(COUNT.size))
                stream.seek(points * POINT.size, os.SEEK_CUR)
                yield _Image(os.fsdecode(name), os.fsdecode(name), list(pose))
            is_whole = stream.tell() == file.stat().st_size
        except (struct.error, ValueError, OSError):  # A read past the end, or a seek that no file could satisfy.
            is_whole = False
    if not is_whole:
        raise InputError(f"{file} is cut off, or is not COLMAP's images.bin")
