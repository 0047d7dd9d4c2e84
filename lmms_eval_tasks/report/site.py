"""The public leaderboard. The data has no licence, so the site holds no gold, clip, id or reply."""

import json
from collections.abc import Mapping
from pathlib import Path

from lmms_eval_tasks import __version__
from lmms_eval_tasks.analysis.boards import Entry, compare_boards
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.report import page, paper
from lmms_eval_tasks.report.cells import Row, Table
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.naming import name_runs
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.runs.secrets import hide

PAGE, RESULTS = "index.html", "results.json"


def check_folder(folder: Path) -> None:
    """An earlier leaderboard may be replaced, but nobody's own page."""
    is_ours = (folder / PAGE).is_file() and b"<title>Camera motion: " in (folder / PAGE).read_bytes()
    for name in (PAGE, RESULTS):
        if (folder / name).exists() and not is_ours:
            raise InputError(f"{folder / name} is not part of a leaderboard, and would be lost. Name another --out")


def write_site(runs: list[Run], refusals: Mapping[str, str], folder: Path) -> None:
    """`refusals` has, for the name of each submission that did not pass, a reason that is fit to publish."""
    for run in runs:
        run.model = _without_reply(run.model)
    name_runs(runs)
    boards = compare_boards(runs)
    entries = [entry for board in boards for entry in board.entries]
    overview = paper.paper_table(boards) if boards else None
    refused = Table("Not ranked", ["submission", "reason"], [[name, why] for name, why in refusals.items()], [], [])
    files = {
        PAGE: page.render("site.html", boards, overview=overview, records=[_origins(entries), refused]),
        RESULTS: (json.dumps(list(map(_public, entries)), indent=2) + "\n").encode(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _without_reply(model: Model) -> Model:
    """The harness's `dummy` model takes its reply as an argument."""
    arguments = ((name, hide(value) if name == "response" else value) for name, value in model.arguments)
    return model._replace(arguments=tuple(arguments))


def _public(entry: Entry) -> Entry:
    """A diagnosis counts the gold's primitives and letters."""
    return {name: value for name, value in entry.items() if name != "diagnosis"}


def _origins(entries: list[Entry]) -> Table:
    def row(entry: Entry) -> Row:
        versions = ", ".join(f"{library} {version}" for library, version in entry["libraries"].items())
        return [entry["model"], entry["date"] or "not stated", versions, entry["signature"], entry["caveat"]]

    note = (
        f"cameramotion-vqa-eval {__version__} recomputed each score from the submitted replies. "
        "It cannot show that they came from the model named, nor check the date and versions."
    )
    columns = ["model", "date", "versions", "signature", "caveat"]
    return Table("Entries", columns, list(map(row, entries)), [note], [])
