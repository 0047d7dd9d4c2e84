"""The submission file. It holds replies and no gold, as the release has no licence to pass on."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from lmms_eval_tasks import __version__, settings
from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.data.rows import json_object, read_text
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.harness.backends import frame_problem
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES, ordered
from lmms_eval_tasks.replies import PARSER_VERSION
from lmms_eval_tasks.runs.gold import Gold, check_ids
from lmms_eval_tasks.runs.models import REMOVED, Model
from lmms_eval_tasks.runs.run import Run, metrics_of
from lmms_eval_tasks.tasks.records import describe, judge
from lmms_eval_tasks.tasks.signature import parse_signature

logger = logging.getLogger("cameramotion")

FORMAT = "cameramotion-submission"


def _primitives(labels: list[str]) -> list[str]:
    if unknown := set(labels) - set(PRIMITIVES):
        raise ValueError(f"unknown primitives: {some(sorted(unknown))}")
    return labels


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Reply(Strict):
    id: str
    rotation: int = 0
    reply: str | Annotated[list[str], AfterValidator(_primitives)]
    cue: Annotated[list[str], AfterValidator(_primitives)] | None = None


class Result(Strict):
    task: str
    signature: Annotated[str, AfterValidator(lambda line: str(parse_signature(line)))]
    official: bool  # Whether the data is a complete split of the release.
    caveat: str
    origin: Literal["harness", "predictions"]
    items: int
    metrics: dict[str, dict[str, float | None]]
    replies: list[Reply]


class Submission(Strict):
    format: Literal["cameramotion-submission"]
    version: Literal[1]
    model: str
    backend: str
    arguments: dict[str, str]
    libraries: dict[str, str]
    results: list[Result] = Field(min_length=1)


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
        if doubt := run.doubt:
            logger.warning("%s: %s", run.files[0], doubt)
        if problem := frame_problem(run.model, run.signature.input):
            raise InputError(f"{run.files[0]} cannot be submitted: {problem}")
    model, scorer = runs[0].model, {"cameramotion-vqa-eval": __version__, "numpy": version("numpy")}
    if (name or model.public_name) == REMOVED:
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
            "metrics": metrics_of([run])[0],
            "replies": replies,
        }
    )


def read_submission(path: Path) -> Submission:
    content = json_object(read_text(path), path)
    if content.get("format") != FORMAT:
        raise InputError(f"{path}, line 1: not a submission. For the harness's results, name their folder")
    try:
        return Submission.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}, at {'.'.join(map(str, first['loc']))}: {first['msg']}") from error


def read_runs(path: Path, gold: Gold) -> Iterator[Run]:
    """Scored anew from the replies: the numbers in the file are not trusted."""
    submission = read_submission(path)
    for result in submission.results:
        yield _rescore(path, submission, result, gold, gold.behind(parse_signature(result.signature)))


def _rescore(path: Path, submission: Submission, result: Result, gold: Gold, clips: ClipSet) -> Run:
    signature = parse_signature(result.signature)._replace(parser=str(PARSER_VERSION))
    items, keys = gold.items(gold.task(signature), clips), [(reply.id, reply.rotation) for reply in result.replies]
    if repeated := [describe(key) for key, times in Counter(keys).items() if times > 1]:
        raise InputError(f"{path} has duplicate ids: {some(repeated)}")
    check_ids(path, list(map(describe, keys)), list(map(describe, items)))
    records = {}
    for key, given in zip(keys, result.replies, strict=True):
        item = items[key] if given.cue is None else items[key]._replace(cue=frozenset(given.cue))
        if isinstance(given.reply, list) and item.options:
            raise InputError(f"{path}: the reply to {given.id} is a label set, which is no answer to {signature.task}")
        records[key] = judge(item, given.reply if isinstance(given.reply, str) else frozenset(given.reply))
    model = Model(submission.model, submission.backend, tuple(sorted(submission.arguments.items())))
    return Run(model, signature, records, len(items), [path], result.origin, libraries=submission.libraries)


def verify(path: Path, gold: Gold) -> Submission:
    """Check a submission against the data that the verifier names, never against data that it names itself."""
    submission = read_submission(path)
    if len({result.task for result in submission.results}) < len(submission.results):
        raise InputError(f"{path} has two results for one task")
    for result in submission.results:
        if (caveat := parse_signature(result.signature).caveat) and not settings.data(gold.data):
            raise InputError(f"{path} was made on {caveat}. To verify it on those, name them with --data")
        _check(path, submission, result, gold, gold.chosen())
    return submission


def _check(path: Path, submission: Submission, result: Result, gold: Gold, clips: ClipSet) -> None:
    """All that the result states must follow from its replies and these clips."""
    claimed = parse_signature(result.signature)
    if differences := claimed.differences(gold.task(claimed).signature(clips, claimed.input, claimed.cues)):
        raise InputError(f"{path}: the signature of {result.task} differs in {', '.join(differences)}")
    run = _rescore(path, submission, result, gold, clips)
    if problem := run.tally.withheld or frame_problem(run.model, claimed.input):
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
