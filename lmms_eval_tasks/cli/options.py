"""The arguments and options that several commands share."""

import atexit
import gc
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from lmms_eval_tasks.runs.gold import Gold


class Kind(str, Enum):
    vqa = "vqa"
    cls = "cls"


class Format(str, Enum):
    table = "table"
    markdown = "markdown"
    csv = "csv"
    latex = "latex"
    json = "json"


Paths = Annotated[list[Path], typer.Argument(help="Output folders of lmms-eval, samples, predictions or submissions.")]
Data = Annotated[str | None, typer.Option(help="`demo`, a copy of the release, or a manifest. As CAMERAMOTION_DATA.")]
Split = Annotated[str | None, typer.Option(help="test, val, train or all. As CAMERAMOTION_SPLIT.")]
TaskKind = Annotated[Kind | None, typer.Option(help="Only this task. It also says which one predictions answer.")]
Partial = Annotated[bool, typer.Option("--partial", help="Also take runs that lack items, and mark them as partial.")]
CountAsWrong = Annotated[
    bool, typer.Option("--count-as-wrong", help="Score failed and unfinished replies as wrong, and say how many.")
]
Form = Annotated[Format, typer.Option("--format")]


def load_gold(data: str | None, split: str | None) -> "Gold":
    from lmms_eval_tasks import api

    gc.set_threshold(100_000)  # Scoring makes millions of objects and no cycles, so collecting only costs time.
    atexit.register(gc.freeze)  # The same goes for the collections with which Python ends.
    return api.load_gold(data, split)
