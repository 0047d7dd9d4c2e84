"""`render`: make clips whose labels are known."""

from pathlib import Path
from typing import Annotated

import typer


def render(
    out: Annotated[Path, typer.Argument(help="A new folder.")],
    clips: Annotated[int, typer.Option(min=1, max=100_000)] = 120,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    hard: Annotated[bool, typer.Option("--hard", help="Slow moves, a large subject, blur and noise.")] = False,
    multicam: Annotated[
        bool, typer.Option("--multicam", help="The lenses, distances and moves of the benchmark's source.")
    ] = False,
    frames: Annotated[int, typer.Option(min=2, max=64, help="Frames in each one-second clip.")] = 8,
) -> None:
    """Write a fresh synthetic set, with OUT/clips.jsonl as its manifest."""
    from lmms_eval_tasks.data.demo import render_set

    manifest = render_set(out, clips, seed, hard, multicam, frames)
    print(f"Rendered {clips} clips. Use them with CAMERAMOTION_DATA={manifest}")
