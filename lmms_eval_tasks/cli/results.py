"""`score` and `compare`: tables from saved replies."""

from pathlib import Path
from typing import Annotated

import typer

from lmms_eval_tasks.cli.options import CountAsWrong, Data, Form, Format, Partial, Paths, Split, TaskKind, load_gold
from lmms_eval_tasks.errors import InputError


def score(
    paths: Paths,
    task: TaskKind = None,
    form: Form = Format.table,
    partial: Partial = False,
    count_as_wrong: CountAsWrong = False,
    data: Data = None,
    split: Split = None,
) -> None:
    """Score saved replies with today's parsers, without the model."""
    from lmms_eval_tasks.analysis import boards
    from lmms_eval_tasks.report import formats
    from lmms_eval_tasks.runs import finding

    runs = finding.find_runs(paths, load_gold(data, split), task and task.value, partial, count_as_wrong=count_as_wrong)
    print(formats.render(boards.score_boards(runs), form.value), end="")


def compare(
    paths: Paths,
    task: TaskKind = None,
    form: Form = Format.table,
    html: Annotated[Path | None, typer.Option(help="Also write one page that opens offline.")] = None,
    figures: Annotated[Path | None, typer.Option(help="Also write figures to this folder, as PDF and PNG.")] = None,
    against: Annotated[str | None, typer.Option(help="Test every other model against this one.")] = None,
    details: Annotated[bool, typer.Option("--details", help="Add the tables of faults and of primitives.")] = False,
    partial: Partial = False,
    count_as_wrong: CountAsWrong = False,
    data: Data = None,
    split: Split = None,
) -> None:
    """Rank models side by side, test their differences, and show why each one fails."""
    from lmms_eval_tasks.analysis import boards
    from lmms_eval_tasks.report import formats
    from lmms_eval_tasks.runs import finding

    if html and html.is_file() and html.suffix.lower() not in (".html", ".htm"):  # As after `--html predictions/*`.
        raise InputError(f"--html would overwrite {html}. Give it the page's name, such as --html report.html")
    if html and html.is_dir():
        raise InputError(f"--html names the folder {html}. Give it the page's name, such as --html report.html")
    if figures and figures.is_file():
        raise InputError(f"--figures names the file {figures}. Give it a folder, such as --figures figures")
    gold = load_gold(data, split)
    runs = finding.find_runs(paths, gold, task and task.value, partial, count_as_wrong=count_as_wrong)
    compared = boards.compare_boards(runs, against)
    print(formats.render(compared, form.value, details), end="")
    if html:
        from lmms_eval_tasks.report.page import write_page

        write_page(compared, gold, html)
    if figures:
        from lmms_eval_tasks.report.figures import write_figures

        write_figures(compared, figures)
