"""`render`: make clips whose labels are known."""

from pathlib import Path
from typing import Annotated

import typer


def render(
    out: Annotated[Path, typer.Argument(help="A new folder.")],
    clips: Annotated[int, typer.Option(min=1, max=100_000)] = 120,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    hard: Annotated[bool, typer.Option("--hard", help="Slow moves, a large subject, blur and noise.")] = False,
) -> None:
    """Write a fresh synthetic set, with OUT/clips.jsonl as its manifest."""
    from lmms_eval_tasks.data.demo import render_set

    print(f"Rendered {clips} clips. Use them with CAMERAMOTION_DATA={render_set(out, clips, seed, hard)}")
