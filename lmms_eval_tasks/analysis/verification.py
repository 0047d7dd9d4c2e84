"""Make a submission from runs, and check that all that one states follows from its replies."""

import math
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lmms_eval_tasks import __version__, settings
from lmms_eval_tasks.analysis.scores import Row
from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.taxonomy import ordered
from lmms_eval_tasks.runs.gold import Gold
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.runs.secrets import is_hidden
from lmms_eval_tasks.runs.submission import Reply, Result, Submission, read_submission, rescore
from lmms_eval_tasks.tasks.signature import parse_signature


def make_submission(runs: list[Run], gold: Gold, name: str | None = None) -> Submission:
    """From one model's runs, with one complete run of each task. It is verified against the data before it is used."""
    if len({run.model for run in runs}) > 1 or len({run.signature.task for run in runs}) < len(runs):
        listed = some(dict.fromkeys(repr(run.name) for run in runs))
        raise InputError(
            f"a submission has one model's runs, one for each task. Use --model with a whole name: {listed}"
        )
    for run in runs:
        if run.tally.withheld:
            raise InputError(f"{run.files[0]} cannot be submitted, as {run.tally.withheld}. {run.remedy}")
        if problem := run.backend_check.problem:
            raise InputError(f"{run.files[0]} cannot be submitted: {problem}")
    model, scorer = runs[0].model, {"cameramotion-vqa-eval": __version__, "numpy": version("numpy")}
    if is_hidden(name or model.public_name):
        raise InputError("the model's name looks like a key or an address. Give one to publish with --name")
    submission = Submission(
        format="cameramotion-submission",
        version=1,
        model=name or model.public_name,
        backend=model.backend,
        arguments=model.public_arguments(),
        libraries={library: number for run in runs for library, number in run.libraries.items()} | scorer,
        results=[_result(run) for run in runs],
    )
    for run, result in zip(runs, submission.results, strict=True):
        _check(run.files[0], submission, result, gold, gold.behind(run.signature, run.data))
    return submission


def _result(run: Run) -> Result:
    replies = [
        Reply(
            id=item.id,
            rotation=item.rotation,
            reply=reply if isinstance(reply, str) else ordered(reply),
            cue=None if item.cue is None else ordered(item.cue),
        )
        for item, reply, *_ in (run.records[key] for key in sorted(run.records))
    ]
    signature = run.signature
    return Result.model_validate(
        {
            "task": signature.task,
            "signature": str(signature),
            "official": not signature.caveat,
            "caveat": signature.caveat,
            "origin": run.origin,
            "items": len(replies),
            "metrics": Row([run]).entry["metrics"],
            "replies": replies,
        }
    )


def verify(path: Path, gold: Gold) -> Submission:
    """Check a submission against the data that the verifier names, never against data that it names itself."""
    submission = read_submission(path)
    if len({result.task for result in submission.results}) < len(submission.results):
        raise InputError(f"{path} has two results for one task")
    for result in submission.results:
        if (caveat := parse_signature(result.signature).data_caveat) and not settings.data(gold.data):
            raise InputError(f"{path} was made on {caveat}. To verify it on those, name them with --data")
        _check(path, submission, result, gold, gold.chosen())
    return submission


def _check(path: Path, submission: Submission, result: Result, gold: Gold, clips: ClipSet) -> None:
    """All that the result states must follow from its replies and these clips."""
    claimed = parse_signature(result.signature)
    if differences := claimed.differences(gold.signature(claimed, clips)):
        raise InputError(f"{path}: the signature of {result.task} differs in {', '.join(differences)}")
    run = rescore(path, submission, result, gold, clips)
    if problem := run.tally.withheld or gold.check_backend(run.model, claimed).problem:
        raise InputError(f"{path}: {result.task} has no valid score: {problem}")
    stated, found = _statements(result), _statements(_result(run))
    if wrong := [name for name in stated | found if not _same(stated.get(name), found.get(name))]:
        listed = some((f"{name} is {found.get(name)}, not {stated.get(name)}" for name in wrong), 3)
        raise InputError(f"{path}: mismatch in {result.task}: {listed}")


def _statements(result: Result) -> dict[str, Any]:
    numbers = {f"{metric} {part}": value for metric, parts in result.metrics.items() for part, value in parts.items()}
    return result.model_dump(exclude={"replies", "metrics"}) | numbers


def _same(stated: Any, found: Any) -> bool:
    both_numbers = isinstance(stated, float) and isinstance(found, float)
    return math.isclose(stated, found, rel_tol=0, abs_tol=1e-12) if both_numbers else stated == found
