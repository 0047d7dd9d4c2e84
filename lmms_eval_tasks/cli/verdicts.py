"""The work of `label`: a verdict on each span of each file, on every core, and the forms that it is written in."""

import csv
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lmms_eval_tasks.data.workers import in_processes
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.poses import PoseFormat
from lmms_eval_tasks.motion.taxonomy import STATIC, Labels, ordered
from lmms_eval_tasks.motion.trajectory import Motion

DIGITS = 3
COLUMNS = ("id", "labels", "zoom", "problem")


class Job(NamedTuple):
    whole: bool
    fps: float | None
    pose_format: PoseFormat | None
    depth: float | None


class Verdict(NamedTuple):
    number: int  # The file's place in the command.
    file: Path
    camera: str | None = None
    start: float | None = None
    end: float | None = None
    labels: Labels = frozenset()
    problem: str | None = None
    degrees: Motion | None = None
    zoom: float = 1.0
    error: str | None = None

    def line(self) -> str:
        moves = ordered(self.labels)
        if self.zoom != 1:
            moves = [*ordered(self.labels - STATIC), "zoom-in" if self.zoom > 1 else "zoom-out"]
        return f"{self.start:7.2f} - {self.end:7.2f}  {self.problem or ' and '.join(moves)}"

    def as_json(self) -> dict[str, Any]:
        # Adding zero turns -0.0 into 0.0.
        degrees = self.degrees and {move: round(size, DIGITS) + 0.0 for move, size in self.degrees._asdict().items()}
        return {
            "video": str(self.file),
            **({"camera": self.camera} if self.camera else {}),
            "start": self.start,
            "end": self.end,
            "labels": ordered(self.labels),
            "problem": self.problem,
            "degrees": degrees,
            "zoom": round(self.zoom, DIGITS),
        }


def label_all(files: Sequence[Path], job: Job) -> Iterator[Verdict]:
    """The verdicts in order. A file that cannot be read ends with one that has an `error`."""
    if len(files) == 1 or job.pose_format:
        for number, file in enumerate(files):
            yield from _verdicts(number, file, job)
        return
    # Processes, as the fit is many small NumPy calls, which threads would take in turns.
    for verdicts in in_processes(partial(_listed, job), list(enumerate(files)), most=len(files)):
        yield from verdicts


def _listed(job: Job, numbered: tuple[int, Path]) -> list[Verdict]:
    return list(_verdicts(*numbered, job))


def _verdicts(number: int, file: Path, job: Job) -> Iterator[Verdict]:
    try:
        if job.pose_format:
            from lmms_eval_tasks.motion.poses.seconds import label_poses

            for span in label_poses(file, job.pose_format, job.fps, job.depth, job.whole):
                named = span.start, span.end, span.labels, span.problem, span.motion, span.zoom
                yield Verdict(number, file, span.camera, *named)
        else:
            from lmms_eval_tasks.geometry import label_video

            if job.fps is None and file.is_dir():
                raise InputError(f"{file} is a folder. If it holds frames, add --fps. If it holds videos, name them")
            for second in label_video(file, job.fps, job.whole):
                yield Verdict(number, file, None, *second)
    except InputError as error:
        yield Verdict(number, file, problem="unreadable", error=str(error))


def check_predictions(path: Path, files: Sequence[Path]) -> None:
    """Refuse before the work what could not be written after it."""
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise InputError(f"--predictions {path}: name a .csv or .jsonl file")
    if path.exists() and not all(column.encode() in path.read_bytes().partition(b"\n")[0] for column in COLUMNS):
        raise InputError(f"{path} exists, and is no predictions file of this command. Name another file")
    if repeated := [name for name, count in Counter(map(_id, files)).items() if count > 1]:
        raise InputError(f"a video's name is its id, and these are repeated: {some(repeated)}. Label each set apart")
    path.parent.mkdir(parents=True, exist_ok=True)


def write_predictions(path: Path, verdicts: Sequence[Verdict]) -> None:
    """An unreadable video gets no row, so that `score` asks for it and does not count it against its maker."""
    rows = []
    for verdict in verdicts:
        if not verdict.error:
            clip_id = "-".join(filter(None, [_id(verdict.file), verdict.camera]))
            cells = clip_id, ", ".join(ordered(verdict.labels)), round(verdict.zoom, DIGITS), verdict.problem
            rows.append(dict(zip(COLUMNS, cells, strict=True)))
    if not rows:
        return
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        if path.suffix.lower() == ".csv":
            writer = csv.DictWriter(file, COLUMNS)
            writer.writeheader()
            writer.writerows(rows)
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)


def _id(file: Path) -> str:
    return file.resolve().name if file.is_dir() else file.stem
