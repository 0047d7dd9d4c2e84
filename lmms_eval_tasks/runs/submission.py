"""The submission file. It holds replies and no gold, as the release has no licence to pass on."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from lmms_eval_tasks.data.text import json_object, read_text
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES, ordered
from lmms_eval_tasks.runs.models import Command, Model
from lmms_eval_tasks.runs.secrets import Secrets
from lmms_eval_tasks.tasks.items import Item, Key, Length, Record, Status, describe
from lmms_eval_tasks.tasks.judging import judge
from lmms_eval_tasks.tasks.signature import Signature, parse_signature

FORMAT = "cameramotion-submission"
VERSION = 2  # Raise it when a field is added, and when intervals are computed in another way.
SUBMIT_AGAIN = "Do not edit a submission: write it again from the run's folder with `cameramotion submit`"
UPGRADE = "Upgrade cameramotion-vqa-eval"


class Rejection(InputError):
    """Why a submission does not count. `public` leaves out the path and the detail, which may quote the file."""

    def __init__(self, path: Path, cause: str, way_out: str = SUBMIT_AGAIN, detail: str = "") -> None:
        super().__init__(f"{path}: {cause}{f': {detail}' if detail else ''}. {way_out}")
        self.public = f"{cause}. {way_out}"


def _primitives(labels: list[str]) -> list[str]:
    if unknown := set(labels) - set(PRIMITIVES):
        raise ValueError(f"unknown primitives: {some(sorted(unknown))}")
    return labels


Primitives = Annotated[list[str], AfterValidator(_primitives)]
Line = Annotated[str, Field(max_length=300)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Reply(Strict):
    id: str
    rotation: int = 0
    reply: str | Primitives
    cue: Primitives | None = None
    # Since version 2:
    tokens: NonNegativeInt | None = None
    budget: NonNegativeInt | None = None
    failed: bool = False  # The failure's text is left out, as it can quote a key or an address.

    @classmethod
    def of(cls, record: Record) -> "Reply":
        item, failed = record.item, record.status == Status.FAILED
        reply = "" if failed else record.reply if isinstance(record.reply, str) else ordered(record.reply)
        cue = None if item.cue is None else ordered(item.cue)
        return cls(id=item.id, rotation=item.rotation, reply=reply, cue=cue, failed=failed, **record.length._asdict())


class Result(Strict):
    task: Annotated[Line, Field(min_length=1)]  # As its YAML calls it.
    signature: Annotated[Line, AfterValidator(lambda line: str(parse_signature(line)))]
    official: bool  # Whether it is a stock task on a complete split of the release.
    caveat: str
    origin: Literal["harness", "predictions"]
    items: int
    # Since version 2:
    date: Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d$")] = ""
    seed: Line = ""
    revision: Annotated[str, Field(pattern=r"^[0-9a-f]{0,64}$")] = ""
    history: list[Line] = Field(default=[], max_length=10)
    backend_caveat: Line = ""
    counted_as_wrong: int = 0  # Failed and unfinished replies.

    metrics: dict[str, dict[Annotated[str, Field(pattern="^(value|low|high)$")], float | None]]
    replies: list[Reply]

    @property
    def claimed(self) -> Signature:
        return parse_signature(self.signature)


class Submission(Strict):
    format: Literal["cameramotion-submission"]
    version: Literal[1, 2]
    model: Annotated[Line, Field(min_length=1)]
    backend: Line
    arguments: dict[str, str]
    libraries: dict[Line, Line]
    results: list[Result] = Field(min_length=1)

    @property
    def identity(self) -> Model:
        """Version 1 published some arguments that are not safe."""
        arguments = (
            Command(self.backend, self.arguments).model.arguments if self.version == 1 else self.arguments.items()
        )
        return Model(self.model, self.backend, tuple(sorted(arguments)))

    def as_text(self) -> str:
        return json.dumps(self.model_dump(exclude_defaults=True), indent=1) + "\n"


def read_submission(path: Path) -> Submission:
    try:
        content = json_object(read_text(path), path)
    except InputError as error:
        raise Rejection(path, "it cannot be read", detail=str(error).removeprefix(f"{path}, ")) from error
    if content.get("format") != FORMAT:
        raise Rejection(path, "not a submission", "Make one from the harness's output with `cameramotion submit`")
    if isinstance(content.get("version"), int) and content["version"] > VERSION:
        raise Rejection(path, "a later release made it", UPGRADE)
    try:
        return Submission.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        detail = f"at {'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise Rejection(path, "it does not fit the format", detail=detail) from error


def read_replies(path: Path, result: Result, items: dict[Key, Item], secrets: Secrets) -> dict[Key, Record]:
    """As today's parsers read them."""
    kind, given = result.claimed.kind, Counter((reply.id, reply.rotation) for reply in result.replies)
    faults = {
        "duplicate": [key for key, times in given.items() if times > 1],
        "unknown": [key for key in given if key not in items],
        "missing": [key for key in items if key not in given],
    }
    for fault, keys in faults.items():
        if keys:
            raise Rejection(path, f"it has {len(keys)} {fault} ids", detail=some(map(describe, keys)))
    records = {}
    for reply in result.replies:
        item = items[reply.id, reply.rotation]
        if reply.cue is not None:
            item = item._replace(cue=frozenset(reply.cue))
        if isinstance(reply.reply, list) and kind.has_options:
            raise Rejection(path, "a label set stands in place of a chosen option", detail=reply.id)
        said = secrets.remove(reply.reply) if isinstance(reply.reply, str) else frozenset(reply.reply)
        record = judge(kind, item, said, Length(reply.tokens, reply.budget), from_harness=result.origin == "harness")
        records[item.key] = record._replace(parsed=kind.no_answer, status=Status.FAILED) if reply.failed else record
    return records
