"""`leaderboard`: a static site from a folder of submissions."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from lmms_eval_tasks.cli.options import Data, Split, load_gold
from lmms_eval_tasks.errors import InputError, printable

logger = logging.getLogger("cameramotion")


def leaderboard(
    folder: Annotated[Path, typer.Argument(help="Holds submissions, or the folders that `submit` wrote.")],
    out: Annotated[Path, typer.Option(help="The folder for index.html and results.json.")],
    data: Data = None,
    split: Split = None,
) -> None:
    """Verify every submission in a folder, and write a site that ranks those that pass."""
    from lmms_eval_tasks import settings
    from lmms_eval_tasks.analysis.verification import verify
    from lmms_eval_tasks.report import exports, site

    settings.check_names()
    if not folder.is_dir():
        raise InputError(f"{folder} is no folder. Name the one that holds the submissions")
    if folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"--out {out} holds the submissions, whose replies would be published. Name another folder")
    if out.is_file():
        raise InputError(f"--out names the file {out}. Give it a folder, such as --out site")
    site.check_folder(out)
    files = list(_submissions(folder, out))
    if not files:
        raise InputError(f"found no submissions in {folder}. Add one with `cameramotion submit`")

    gold = load_gold(data, split)
    verdicts = {
        file.relative_to(folder).as_posix(): (
            exports.verify_folder(file.parent, gold) if file.name == exports.MAIN else verify(file, gold)
        )
        for file in files
    }
    # What is printed may end in a public CI log, so it too has only the reasons that are fit to publish.
    refusals = {name: verdict.public_reason for name, verdict in verdicts.items() if verdict.reason}
    site.write_site([run for verdict in verdicts.values() for run in verdict.runs], refusals, out)
    print(f"Wrote {out / site.PAGE}: {len(files) - len(refusals)} of {len(files)} submissions passed.")
    if refusals:
        reasons = (f"{printable(name)}: {reason}" for name, reason in refusals.items())
        raise InputError("\n".join(["these are not ranked. `cameramotion verify` gives the details", *reasons]))


def _submissions(folder: Path, out: Path) -> Iterator[Path]:
    """Every JSON file counts, so that a damaged submission is refused and not overlooked."""
    from lmms_eval_tasks.report import exports

    # The first level is listed by itself, as `rglob` does not follow a link to a folder.
    for file in sorted(file for child in folder.iterdir() for file in (child, *child.rglob("*"))):
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.is_dir() or is_hidden or file.match(exports.RECORDS) or file.resolve().is_relative_to(out.resolve()):
            continue
        if file.suffix.lower() == ".json":
            yield file
        elif file.suffix.lower() != ".md":
            logger.warning("Left out %s: a submission is a .json file", printable(str(file.relative_to(folder))))
