"""The `cameramotion` command. Each subcommand imports what it needs, so that help is instant."""

import logging
import sys

import typer

from lmms_eval_tasks.cli import importing, label, leaderboard, prepare, render, results, submissions
from lmms_eval_tasks.errors import InputError, printable

app = typer.Typer(
    help="Prepare camera-motion data, and score, compare and submit what models replied.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(prepare.prepare)
app.command()(render.render)
app.command()(results.score)
app.command()(results.compare)
app.command()(submissions.submit)
app.command()(submissions.verify)
app.command()(leaderboard.leaderboard)
app.command()(label.label)
app.command("import")(importing.import_)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    try:
        app(prog_name="cameramotion")
    except (InputError, OSError) as error:
        sys.exit("cameramotion: " + "\n".join(map(printable, str(error).split("\n"))))
