"""`submit` and `verify`: results that others can check."""

from pathlib import Path
from typing import Annotated

import typer

from lmms_eval_tasks.cli.options import Data, Paths, Split, TaskKind, load_gold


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
    from lmms_eval_tasks.analysis import verification
    from lmms_eval_tasks.report import exports
    from lmms_eval_tasks.runs import finding

    gold = load_gold(data, split)
    runs = finding.find_runs(paths, gold, task and task.value, model=model)
    made = verification.make_submission(runs, gold, name)
    files = exports.write_files(made, out)
    print(f"Wrote {', '.join(result.task for result in made.results)} to:", *files, sep="\n")
    for caveat in {result.caveat for result in made.results} - {""}:
        print(f"Marked as: {caveat}. Only results on the release get the Hub's .eval_results file.")


def verify(file: Path, data: Data = None, split: Split = None) -> None:
    """Recompute every number in a submission from its replies and the gold data."""
    from lmms_eval_tasks.analysis import verification

    for result in verification.verify(
        file / "submission.json" if file.is_dir() else file, load_gold(data, split)
    ).results:
        print(f"Verified {result.items} replies ({result.caveat or 'the release'}): {result.signature}")
