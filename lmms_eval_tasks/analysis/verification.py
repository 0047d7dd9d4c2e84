"""Check that all that a submission states follows from its replies. Nothing else lets one into a table."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from lmms_eval_tasks import settings
from lmms_eval_tasks.analysis.older import implausible, is_older
from lmms_eval_tasks.analysis.scores import Row
from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.errors import some
from lmms_eval_tasks.replies import PARSER_VERSION
from lmms_eval_tasks.runs.gold import Gold
from lmms_eval_tasks.runs.run import BackendCheck, Run, Submitted
from lmms_eval_tasks.runs.secrets import Secrets
from lmms_eval_tasks.runs.submission import UPGRADE, Rejection, Result, Submission, read_replies, read_submission
from lmms_eval_tasks.tasks.signature import Signature

COPIES = ("release", "release-part", "local-copy")  # One folder goes by any of these, before and after `prepare`.
TOLERANCES = {"value": 1e-12, "low": 1e-6, "high": 1e-6}  # Quantiles differ a little between SciPy's versions.


class Verdict(NamedTuple):
    path: Path
    runs: list[Run]  # Empty if it is rejected.
    reason: str = ""  # Why it is, with the way out.
    public_reason: str = ""  # The same without the path, and without any id or other text from the file.

    @classmethod
    def rejected(cls, path: Path, rejection: Rejection) -> "Verdict":
        return cls(path, [], str(rejection), rejection.public)


def verify(path: Path, gold: Gold) -> Verdict:
    """It raises InputError only if the verifier's own data cannot be loaded."""
    try:
        if not path.exists():
            raise Rejection(path, "there is no such file", "Check its name")
        return Verdict(path, verified_runs(path, gold))
    except Rejection as rejection:
        return Verdict.rejected(path, rejection)


def verified_runs(path: Path, gold: Gold) -> list[Run]:
    """Scored anew on the data that the verifier names, never on data that the submission names."""
    submission = read_submission(path)
    if len({slot(result.claimed) for result in submission.results}) < len(submission.results):
        raise Rejection(path, "it has two results for one task")
    return [_verified(path, submission, result, gold) for result in submission.results]


def slot(signature: Signature) -> Hashable:
    """A submission has one result for each task, and one for each of its ablations."""
    return signature if signature.ablation else signature.task


def on_these_clips(signature: Signature, clips: ClipSet) -> Signature:
    """A copy that has been checked since the run is the release, and one that has never been checked is not."""
    is_the_same_copy = signature.hash == clips.hash and signature.data in COPIES and clips.source in COPIES
    return signature._replace(data=clips.source) if is_the_same_copy else signature


def statements(run: Run) -> dict[str, Any]:
    """The fields of a result that follow from the rest."""
    signature = run.signature
    departure = signature.caveat if signature.ablation else _joined(signature.caveat, _own_name(run))
    return {
        "task": run.task,
        "official": not departure,
        "caveat": _joined(departure, run.caveat),
        "items": len(run.records),
        "backend_caveat": run.backend_check.caveat,
        "counted_as_wrong": run.tally.counted_as_wrong,
        "metrics": Row([run]).entry["metrics"],
    }


def _own_name(run: Run) -> str:
    """Such a YAML may set what no signature shows, such as a temperature."""
    return "" if run.task == run.signature.task else "own YAML"


def _joined(*caveats: str) -> str:
    return "; ".join(filter(None, caveats))


def _verified(path: Path, submission: Submission, result: Result, gold: Gold) -> Run:
    claimed, clips = result.claimed, _clips_for(path, result.claimed, gold)
    secrets = Secrets(submission.arguments if submission.version == 1 else {}, environment={})
    records = read_replies(path, result, gold.items(gold.task(claimed), clips), secrets)
    older = is_older(submission, result)
    run = Run(
        submission.identity,
        claimed,
        records,
        len(records),
        [path],
        result.origin,
        task=result.task,
        seed=result.seed,
        libraries=submission.libraries,
        revision=clips.revision and (result.revision or clips.revision),
        submitted=Submitted(result.date, result.history, result.metrics if older else {}),
        backend_check=gold.check_backend(submission.identity, claimed),
        # What an earlier parser took for no answer was counted as wrong then, and may be unfinished today.
        count_as_wrong=older or result.counted_as_wrong > 0,
    )
    if problem := run.backend_check.problem:
        raise Rejection(path, "its model did not get all the frames", "Run it again and submit that", problem)
    if run.tally.withheld:
        way_out = "Finish the run and submit it again, or submit it with --count-as-wrong"
        raise Rejection(path, f"it has no valid score, as {run.tally.withheld}", way_out)
    # A backend that was unchecked when the submission was made may have been checked since.
    found = statements(replace(run, backend_check=BackendCheck("", result.backend_caveat or run.backend_check.caveat)))
    if wrong := list(implausible(submission, result, run, found) if older else _mismatches(result, found)):
        raise Rejection(path, "what it states does not follow from its replies", detail=some(wrong, 3))
    run.signature = on_these_clips(claimed, clips)._replace(parser=str(PARSER_VERSION))
    return run


def _clips_for(path: Path, claimed: Signature, gold: Gold) -> ClipSet:
    if not claimed.parser.isdecimal() or int(claimed.parser) > PARSER_VERSION:
        raise Rejection(path, "its replies were read by a later parser than this one", UPGRADE)
    if claimed.data not in COPIES and not settings.data(gold.data):
        raise Rejection(path, f"it was made on {claimed.data_caveat}", "To verify it on those, name them with --data")
    clips = gold.chosen(claimed.split)
    today = gold.signature(claimed, clips)._replace(parser=claimed.parser)
    if differences := ", ".join(on_these_clips(claimed, clips).differences(today)):
        if (claimed.hash, claimed.split) != (clips.hash, clips.split):
            way_out = "Name its clips with --data and --split, or run the model again on these"
            raise Rejection(path, "it was made on other clips", way_out, f"it differs in {differences}")
        way_out = "Run the model again with this release, and submit that"
        raise Rejection(path, "its signature is not this task's", way_out, f"it differs in {differences}")
    return clips


def _mismatches(result: Result, found: dict[str, Any]) -> Iterator[str]:
    for name, value in found.items():
        if name != "metrics" and getattr(result, name) != value:
            yield f"{name} is {value!r}, not {getattr(result, name)!r}"
    for metric in found["metrics"] | result.metrics:
        for part, tolerance in TOLERANCES.items():
            real, stated = (metrics.get(metric, {}).get(part) for metrics in (found["metrics"], result.metrics))
            is_close = real is not None and stated is not None and abs(real - stated) <= tolerance
            if real != stated and not is_close:
                yield f"{result.task} {metric} {part} is {real}, not {stated}"
