"""`submit` and `verify`: results that others can check."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lmms_eval_tasks.cli.options import CountAsWrong, Data, Paths, Split, TaskKind, load_gold
from lmms_eval_tasks.errors import InputError, printable

if TYPE_CHECKING:
    from lmms_eval_tasks.runs.run import Run


def submit(
    paths: Paths,
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    model: Annotated[str | None, typer.Option(help="Which of several models or seeds, as `score` names it.")] = None,
    name: Annotated[str | None, typer.Option(help="The name to publish, such as my-lab/my-model.")] = None,
    task: TaskKind = None,
    count_as_wrong: CountAsWrong = False,
    data: Data = None,
    split: Split = None,
) -> None:
    """Write a leaderboard submission. Nothing is uploaded."""
    from lmms_eval_tasks.analysis.submitting import make_submission
    from lmms_eval_tasks.report import exports
    from lmms_eval_tasks.runs import finding

    gold = load_gold(data, split)
    runs = finding.find_runs(paths, gold, task and task.value, model=model, count_as_wrong=count_as_wrong)
    made = make_submission(runs, gold, name)
    files = exports.write_files(made, out)
    print(f"Wrote {printable(', '.join(result.task for result in made.results))} to:", *files, sep="\n")
    for caveat in dict.fromkeys(result.caveat for result in made.results if result.caveat):
        print(f"Marked as: {caveat}.")
    if not all(result.official for result in made.results):
        print("Only stock tasks on the release are official, and go into the Hub's .eval_results file.")
    if any(result.claimed.data == "local-copy" for result in made.results):
        print("If your copy is the release, check it with `cameramotion prepare`, and submit to a new folder.")


def verify(
    paths: Annotated[list[Path], typer.Argument(help="Submissions, or their folders to check the exports as well.")],
    data: Data = None,
    split: Split = None,
) -> None:
    """Recompute every number in each submission from its replies and the gold data."""
    from lmms_eval_tasks import settings
    from lmms_eval_tasks.analysis import verification
    from lmms_eval_tasks.report.exports import verify_folder

    settings.check_names()
    gold, reasons = load_gold(data, split), []
    for path in paths:
        verdict = verify_folder(path, gold) if path.is_dir() else verification.verify(path, gold)
        reasons += [verdict.reason] if verdict.reason else []
        print(printable(f"{verdict.path}: {'rejected' if verdict.reason else 'passed'}"))
        for run in verdict.runs:
            print(*(f"  {printable(line)}" for line in _confirmation(run)), sep="\n")
    if reasons:
        summary = [f"{len(reasons)} of {len(paths)} submissions are rejected"] if len(paths) > 1 else []
        raise InputError("\n".join(summary + reasons))


def _confirmation(run: "Run") -> list[str]:
    from lmms_eval_tasks.analysis.verification import statements

    found, older = statements(run), run.submitted.older_metrics if run.submitted else {}
    caveat = "; ".join(filter(None, ["" if run.signature.data_caveat else "the release", found["caveat"]]))
    lines = [f"Verified {len(run.records)} replies ({caveat}): {run.signature}"]
    if older:
        lines.append("An earlier release made it, so it is scored anew. Tables use the new figures.")
    return lines + [
        f"  {name}: {_shown(found['metrics'][name])} now, {_shown(old)} as submitted" for name, old in older.items()
    ]


def _shown(estimate: Mapping[str, float | None]) -> str:
    bounds = "" if estimate.get("low") is None else f" [{estimate['low']:.3f}, {estimate['high']:.3f}]"
    return f"{estimate['value']:.3f}{bounds}"
