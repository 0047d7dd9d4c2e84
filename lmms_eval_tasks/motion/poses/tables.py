"""The formats that hold a row of numbers for each pose."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.poses.path import CameraPath, Entries, read_text

COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]).*")  # A spreadsheet's error, such as #DIV/0!, must not hide its row.
SEPARATORS = str.maketrans(',;"', "   ")
MICROSECOND = 1e-6
SHORTEST_FRAME = 1e-3  # Seconds.


def read_matrix(file: Path) -> list[CameraPath]:
    if file.suffix.lower() == ".npy":
        rows, entries = _read_array(file)
    else:
        rows, entries = _read_table(file, (12, 16), "a 3 x 4 or 4 x 4 matrix, row by row")
    return [CameraPath(file, entries.from_matrices(rows.reshape(len(rows), -1, 4)))]


def read_kitti(file: Path) -> list[CameraPath]:
    rows, entries = _read_table(file, (12,), "a 3 x 4 matrix, row by row")
    return [CameraPath(file, entries.from_matrices(rows.reshape(-1, 3, 4)))]


def read_tum(file: Path) -> list[CameraPath]:
    rows, entries = _read_table(file, (8,), "timestamp tx ty tz qx qy qz qw")
    poses, times = entries.from_quaternions(rows[:, 4:], rows[:, 1:4]), rows[:, 0]
    steps = np.diff(times, prepend=-np.inf)
    entries.refuse(steps < 0, "the time is earlier than that of the pose before. Sort the poses by time")
    return [CameraPath(file, poses[steps > 0], times[steps > 0])]  # TUM's own files repeat a timestamp now and then.


def read_realestate10k(file: Path) -> list[CameraPath]:
    layout = "timestamp fx fy cx cy 0 0, and a 3 x 4 matrix"
    rows, entries = _read_table(file, (19,), layout, titled=True)
    poses = np.linalg.inv(entries.from_matrices(rows[:, 7:].reshape(-1, 3, 4)))
    entries.refuse(rows[:, 1] <= 0, "the focal length is not positive")
    times = rows[:, 0] * MICROSECOND
    steps = np.diff(times)
    is_timed = (steps >= SHORTEST_FRAME).all()  # Video generators fill the column with a constant or a counter.
    return [CameraPath(file, poses, times if is_timed else None, focals=rows[:, 1])]


def _read_table(file: Path, widths: Sequence[int], layout: str, titled: bool = False) -> tuple[np.ndarray, Entries]:
    """The rows of numbers. If the file is `titled`, its first line may hold a video's address."""
    lines = COMMENT.sub("", read_text(file)).translate(SEPARATORS).split("\n")
    if titled and len(lines[0].split()) not in widths:
        lines[0] = ""
    numbers = [number for number, line in enumerate(lines, 1) if line.strip()]
    if not numbers:
        raise InputError(f"{file} holds no poses")
    entries = Entries(file, lambda index: f"line {numbers[index]}")
    with suppress(ValueError):
        rows = np.loadtxt(lines, ndmin=2, comments=None)
        if rows.shape[1] in widths:
            entries.check_finite(rows)
            return rows, entries

    # NumPy reads quickly, but its errors name neither the line nor the format.
    for number in numbers:
        fields = lines[number - 1].split()
        if cause := _misfit(fields, widths):
            expected = " or ".join(map(str, widths))
            raise InputError(
                f"{file}, line {number}: {cause}. Expected {expected} numbers: {layout}. "
                "Correct the line, start it with #, or name another --pose-format"
            )
        widths = [len(fields)]
    raise InputError(f"{file} holds numbers that cannot be read. Write them like -1.5 or 2e-3")


def _misfit(fields: list[str], widths: Sequence[int]) -> str:
    for field in fields:
        try:
            float(field)
        except ValueError:
            return f"{field[:40]!r} is not a number"
    return "" if len(fields) in widths else f"it has {len(fields)} numbers"


def _read_array(file: Path) -> tuple[np.ndarray, Entries]:
    try:
        array = np.lib.format.open_memmap(file, "r")  # Unlike `np.load`, it never takes the file for a pickle.
    except ValueError as error:
        raise InputError(f"{file} cannot be read as a NumPy array of numbers: {error}") from error
    if array.dtype.kind not in "fiu" or not array.size or array.shape[1:] not in ((3, 4), (4, 4), (12,), (16,)):
        raise InputError(
            f"{file} holds {array.dtype} of shape {array.shape}. Expected N x 4 x 4, N x 3 x 4, N x 16 or N x 12"
        )
    return np.array(array, float), Entries(file, lambda index: f"index {index}")
