"""What the harness logs for each reply, and hands back to be aggregated. The journal holds the same.

The harness drops the doc from a logged sample, and two runs can share one results file. So the primary metric's value
says all about the item, and about the run that asked it.
"""

import json
from collections.abc import Mapping
from typing import Any

from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.tasks.items import Item, Length, Status, as_json, from_json
from lmms_eval_tasks.tasks.judging import Outcome, judge
from lmms_eval_tasks.tasks.signature import parse_signature

Doc = Mapping[str, Any]


def sample_values(doc: Doc, reply: str | None) -> dict[str, Any]:
    """A value for each metric of the doc's task."""
    signature = parse_signature(doc["signature"])
    record = judge(signature.kind, Item.from_doc(doc), reply, Length(*doc.get("length", ())))
    outcome = [doc["id"], as_json(record.item.gold), as_json(record.parsed), record.status.value]
    values: dict[str, Any] = {
        metric.name: {"metric": metric.name, "task": signature.task, "outcome": outcome}
        for metric in signature.kind.metrics
    }
    # Standard errors and --baseline read `score`. Neither a lone rotation nor a failed request has one.
    has_score = signature.variant.rotations == 1 and record.status != Status.FAILED
    score = {"score": float(record.correct)} if has_score else {}
    read = {"parsed": as_json(record.parsed), "status": record.status.value}
    values[signature.kind.primary.name] |= _about(doc) | read | score
    return values | score


def outcome_of(value: Mapping[str, Any]) -> Outcome:
    """From any metric's value."""
    clip_id, gold, parsed, status = value["outcome"]
    return Outcome(clip_id, from_json(gold), from_json(parsed), Status(status))


def journal_line(position: int, doc: Doc, reply: str) -> str:
    """As much of a logged sample as is needed to score it."""
    primary = parse_signature(doc["signature"]).kind.primary.name
    return json.dumps({"doc_id": position, "filtered_resps": reply, primary: _about(doc)}) + "\n"


def run_note(model: Model, **facts: Any) -> dict[str, Any]:
    """A doc's `run`. The facts are fields of `Run`."""
    return {"model": model.name, "backend": model.backend, "arguments": dict(model.arguments), **facts}


def noted_model(note: Mapping[str, Any]) -> Model:
    return Model(note["model"], note["backend"], tuple(sorted(note["arguments"].items())))


def _about(doc: Doc) -> dict[str, Any]:
    facts = {"signature": doc["signature"], "total": doc["total"], "run": doc.get("run")}
    return Item.from_doc(doc).as_json() | Length(*doc.get("length", ()))._asdict() | facts
