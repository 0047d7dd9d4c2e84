"""`label`: name the camera's motion in any video or pose file."""

import json
from enum import Enum
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from lmms_eval_tasks.errors import InputError, printable
from lmms_eval_tasks.motion.poses import PoseFormat
from lmms_eval_tasks.motion.taxonomy import motion_line


class LabelFormat(str, Enum):
    text = "text"
    json = "json"
    prompt = "prompt"


def label(
    files: Annotated[list[Path], typer.Argument(help="Videos, folders of frames or, with --pose-format, pose files.")],
    form: Annotated[LabelFormat, typer.Option("--format")] = LabelFormat.text,
    whole: Annotated[bool, typer.Option("--whole", help="One verdict for each video, not one a second.")] = False,
    predictions: Annotated[
        Path | None, typer.Option(help="Also write the verdicts of --whole to this .csv or .jsonl file, for `score`.")
    ] = None,
    fps: Annotated[float | None, typer.Option(help="The frame rate of folders of frames, or of poses.")] = None,
    pose_format: Annotated[PoseFormat | None, typer.Option(help="The files hold camera poses in this format.")] = None,
    depth: Annotated[
        float | None, typer.Option(help="The scene's median depth, in the poses' unit of length (metres for multicam).")
    ] = None,
) -> None:
    """Print the camera's motion in each second of each video."""
    from lmms_eval_tasks.cli.verdicts import Job, check_predictions, label_all, write_predictions

    if depth is not None and pose_format is None:
        raise InputError("--depth is for pose files. Add --pose-format, or leave it out: a video shows its own depth")
    if whole and form == LabelFormat.prompt:
        raise InputError("--format prompt gives the motion of each second. Leave out --whole, or choose another format")
    if predictions and not whole:
        raise InputError("a predictions file has one row for each video. Add --whole")
    if predictions:
        check_predictions(predictions, files)

    kept, errors = [], []
    verdicts = label_all(files, Job(whole, fps, pose_format, depth))
    for (number, camera), group in groupby(verdicts, key=lambda verdict: (verdict.number, verdict.camera)):
        names = [str(files[number])] * (len(files) > 1) + ([camera] if camera else [])
        heading, seconds = "".join(f"{printable(name)}: " for name in names), []
        for verdict in group:
            if form == LabelFormat.json or predictions:
                kept.append(verdict)
            if verdict.error:
                errors.append(verdict.error)
            elif form == LabelFormat.text:
                print(heading + verdict.line(), flush=True)
            elif form == LabelFormat.prompt:
                seconds.append(verdict.labels)
        if seconds and not verdict.error:
            print(heading + motion_line(seconds), flush=True)

    if form == LabelFormat.json:
        print(json.dumps([verdict.as_json() for verdict in kept], indent=2))
    if predictions:
        write_predictions(predictions, kept)
    if errors:
        raise InputError("\n".join(dict.fromkeys(errors)))
