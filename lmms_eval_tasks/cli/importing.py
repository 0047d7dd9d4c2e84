"""`import`: turn videos, with or without their camera poses, into a benchmark."""

from pathlib import Path
from typing import Annotated

import typer

from lmms_eval_tasks.errors import InputError, printable
from lmms_eval_tasks.motion.poses import PoseFormat

VIDEOS = "Video files, folders of videos or of frames, or a MultiCamVideo folder."
POSES = "A pose file, or a folder with one named after each video. Without it, the reference model makes the labels."
DEPTH = "The scene's median depth, in the poses' unit of length (metres for multicam). By default it is measured."


def import_(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO", help=VIDEOS)],
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="The folder for clips.jsonl.")],
    poses: Annotated[Path | None, typer.Option(help=POSES)] = None,
    pose_format: Annotated[PoseFormat | None, typer.Option(help="The convention of the pose files.")] = None,
    fps: Annotated[float | None, typer.Option(help="The frame rate of folders of frames.")] = None,
    depth: Annotated[float | None, typer.Option(help=DEPTH)] = None,
) -> None:
    """Cut videos into labelled one-second clips, and list them in DIR/clips.jsonl. No video is copied."""
    from lmms_eval_tasks.importing.manifest import import_videos

    manifest, count, failed, tally, is_model_labelled = import_videos(videos, out, poses, pose_format, fps, depth)
    if failed < count:
        clips = tally.kept + tally.left_out.total()
        print(f"Kept {tally.kept} of {clips} clips from {count - failed} video{'s' * (count - failed > 1)}.")
    for doubt, number in tally.left_out.most_common():
        print(f"{number:8} left out: {doubt.value}")
    if not manifest:
        raise InputError("no clip was kept, so no manifest was written")
    if tally.off_depth:
        print(f"The depth that the pixels show gives {tally.off_depth} of the kept clips other labels. Check --depth.")
    if is_model_labelled:
        print("The set is model-labelled: its labels are the reference model's, and some will be wrong.")
    print(f"Use the clips with CAMERAMOTION_DATA={printable(str(manifest))}")
    if failed:
        raise InputError(f"{failed} of {count} videos could not be imported, for the reasons above")
