"""The submission file. It holds replies and no gold, as the release has no licence to pass on."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.data.text import json_object, read_text
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES
from lmms_eval_tasks.replies import PARSER_VERSION
from lmms_eval_tasks.runs.gold import Gold, check_ids
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.items import describe
from lmms_eval_tasks.tasks.judging import judge
from lmms_eval_tasks.tasks.signature import parse_signature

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
        yield rescore(path, submission, result, gold, gold.behind(parse_signature(result.signature)))


def rescore(path: Path, submission: Submission, result: Result, gold: Gold, clips: ClipSet) -> Run:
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
        reply = given.reply if isinstance(given.reply, str) else frozenset(given.reply)
        records[key] = judge(signature.kind, item, reply, from_harness=result.origin == "harness")
    model = Model(submission.model, submission.backend, tuple(sorted(submission.arguments.items())))
    return Run(model, signature, records, len(items), [path], result.origin, libraries=submission.libraries)
