"""The `cameramotion` command. Each subcommand imports what it needs, so that help is instant."""

import atexit
import gc
import json
import logging
import sys
from collections import Counter
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lmms_eval_tasks.errors import InputError, printable, some
from lmms_eval_tasks.taxonomy import PRIMITIVES, motion_line, ordered

if TYPE_CHECKING:
    from lmms_eval_tasks.report.gold import Gold

app = typer.Typer(
    help="Prepare camera-motion data, and score, compare and submit what models replied.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


class Kind(str, Enum):
    vqa = "vqa"
    cls = "cls"


class Format(str, Enum):
    table = "table"
    markdown = "markdown"
    csv = "csv"
    latex = "latex"
    json = "json"


class LabelFormat(str, Enum):
    text = "text"
    json = "json"
    prompt = "prompt"


Paths = Annotated[list[Path], typer.Argument(help="Output folders of lmms-eval, samples, predictions or submissions.")]
Data = Annotated[str | None, typer.Option(help="`demo`, a copy of the release, or a manifest. As CAMERAMOTION_DATA.")]
Split = Annotated[str | None, typer.Option(help="test, val, train or all. As CAMERAMOTION_SPLIT.")]
TaskKind = Annotated[Kind | None, typer.Option(help="Only this task. It also says which one predictions answer.")]
Partial = Annotated[bool, typer.Option("--partial", help="Also take runs that lack items, and mark them as partial.")]
Form = Annotated[Format, typer.Option("--format")]


@app.command()
def prepare(data: Data = None, split: Split = None) -> None:
    """Fetch, check and index the data, and count its clips."""
    from lmms_eval_tasks.data.sources import load_clips
    from lmms_eval_tasks.scoring.signature import NOT_THE_RELEASE

    whole = load_clips(data, split)
    by_split = whole.source.startswith("release") and whole.split == "all"
    parts = Counter(Path(clip.pictures[0].file).name.partition("-")[0] for clip in whole.clips if by_split)
    counts = Counter(label for clip in whole.clips for label in clip.labels)
    print(f"{len(whole.clips)} clips: {NOT_THE_RELEASE.get(whole.source, 'the release')}, hash {whole.hash}")
    for name, count in (parts or {whole.split: len(whole.clips)}).items():
        print(f"  {f'split {name}':<22}{count:>6}")
    for primitive in PRIMITIVES:
        print(f"  {primitive:<22}{counts[primitive]:>6}")


@app.command()
def render(
    out: Annotated[Path, typer.Argument(help="A new folder.")],
    clips: Annotated[int, typer.Option(min=1, max=100_000)] = 120,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    hard: Annotated[bool, typer.Option("--hard", help="Slow moves, a large subject, blur and noise.")] = False,
) -> None:
    """Write a fresh synthetic set, with OUT/clips.jsonl as its manifest."""
    from lmms_eval_tasks.data.demo import render_set

    print(f"Rendered {clips} clips. Use them with CAMERAMOTION_DATA={render_set(out, clips, seed, hard)}")


@app.command()
def score(
    paths: Paths,
    task: TaskKind = None,
    form: Form = Format.table,
    partial: Partial = False,
    data: Data = None,
    split: Split = None,
) -> None:
    """Score saved replies with today's parsers, without the model."""
    from lmms_eval_tasks.report import boards, finding, formats

    runs = finding.find_runs(paths, _gold(data, split), task and task.value, partial)
    print(formats.render(boards.score_boards(runs), form.value), end="")


@app.command()
def compare(
    paths: Paths,
    task: TaskKind = None,
    form: Form = Format.table,
    html: Annotated[Path | None, typer.Option(help="Also write one page that opens offline.")] = None,
    details: Annotated[bool, typer.Option("--details", help="Add each model's scores by primitive.")] = False,
    partial: Partial = False,
    data: Data = None,
    split: Split = None,
) -> None:
    """Rank models side by side, test their differences, and show why each one fails."""
    from lmms_eval_tasks.report import boards, finding, formats

    if html and html.is_file() and html.suffix.lower() not in (".html", ".htm"):  # As after `--html predictions/*`.
        raise InputError(f"--html would overwrite {html}. Give it the page's name, such as --html report.html")
    gold = _gold(data, split)
    compared = boards.compare_boards(finding.find_runs(paths, gold, task and task.value, partial))
    print(formats.render(compared, form.value, details), end="")
    if html:
        from lmms_eval_tasks.report.page import write_page

        write_page(compared, gold, html)


@app.command()
def submit(
    paths: Paths,
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    model: Annotated[str | None, typer.Option(help="Which of several models, as `score` names it.")] = None,
    name: Annotated[str | None, typer.Option(help="The name to publish, such as my-lab/my-model.")] = None,
    task: TaskKind = None,
    data: Data = None,
    split: Split = None,
) -> None:
    """Write a leaderboard submission. Nothing is uploaded."""
    from lmms_eval_tasks.report import exports, finding, submission

    gold = _gold(data, split)
    runs = finding.find_runs(paths, gold, task and task.value, model=model)
    made = submission.make_submission(runs, gold, name)
    files = exports.write_files(made, out)
    print(f"Wrote {', '.join(result.task for result in made.results)} to:", *files, sep="\n")
    for caveat in {result.caveat for result in made.results} - {""}:
        print(f"Marked as: {caveat}. Only results on the release get the Hub's .eval_results file.")


@app.command()
def verify(file: Path, data: Data = None, split: Split = None) -> None:
    """Recompute every number in a submission from its replies and the gold data."""
    from lmms_eval_tasks.report import submission

    for result in submission.verify(file / "submission.json" if file.is_dir() else file, _gold(data, split)).results:
        print(f"Verified {result.items} replies ({result.caveat or 'the release'}): {result.signature}")


@app.command()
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


def _gold(data: str | None, split: str | None) -> "Gold":
    from cameramotion_cls.utils import TASK as CLS
    from cameramotion_vqa.utils import TASK as VQA
    from lmms_eval_tasks.report.gold import Gold

    gc.set_threshold(100_000)  # Scoring makes millions of objects and no cycles, so collecting only costs time.
    atexit.register(gc.freeze)  # The same goes for the collections with which Python ends.
    return Gold({task.kind: task for task in (VQA, CLS)}, data, split)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    try:
        app(prog_name="cameramotion")
    except (InputError, OSError) as error:
        sys.exit("cameramotion: " + "\n".join(map(printable, str(error).split("\n"))))
