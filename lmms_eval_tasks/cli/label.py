"""`label`: name the camera's motion in any video."""

import json
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from lmms_eval_tasks.errors import InputError, printable, some
from lmms_eval_tasks.motion.taxonomy import motion_line, ordered


class LabelFormat(str, Enum):
    text = "text"
    json = "json"
    prompt = "prompt"


def label(videos: list[Path], form: Annotated[LabelFormat, typer.Option("--format")] = LabelFormat.text) -> None:
    """Print the camera's motion in each second of each video."""
    from lmms_eval_tasks.geometry import label_video

    if missing := [str(video) for video in videos if not video.is_file()]:
        raise InputError(f"no such video file: {some(missing)}")
    listed = []
    for video in videos:
        heading = f"{printable(str(video))}: " * (len(videos) > 1)
        if form == LabelFormat.prompt:
            print(heading + motion_line(second.labels for second in label_video(video)))
            continue
        for second in label_video(video):
            if form == LabelFormat.json:
                listed.append({"video": str(video), **second._asdict(), "labels": ordered(second.labels)})
            else:
                motion = second.problem or " and ".join(ordered(second.labels))
                print(f"{heading}{second.start:7.2f} - {second.end:7.2f}  {motion}", flush=True)
    if form == LabelFormat.json:
        print(json.dumps(listed, indent=2))
