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
    details: Annotated[bool, typer.Option("--details", help="Add each model's scores by primitive.")] = False,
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
    gold = load_gold(data, split)
    compared = boards.compare_boards(
        finding.find_runs(paths, gold, task and task.value, partial, count_as_wrong=count_as_wrong)
    )
    print(formats.render(compared, form.value, details), end="")
    if html:
        from lmms_eval_tasks.report.page import write_page

        write_page(compared, gold, html)
