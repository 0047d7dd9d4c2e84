"""The values that `process_results` hands to the harness, which logs them and hands them back to be aggregated."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lmms_eval_tasks.tasks.metrics import RATES, SCORES, Outcome, tally
from lmms_eval_tasks.tasks.records import Item, as_json, item_fields, judge
from lmms_eval_tasks.tasks.signature import parse_signature

logger = logging.getLogger("cameramotion")

HOW_TO_FINISH = "To finish it, run it again with CAMERAMOTION_RESUME set to its --output_path"


def sample_values(doc: Mapping[str, Any], reply: str | None) -> dict[str, Any]:
    """A value for each metric. The primary one says all about the item, as the samples file drops the doc."""
    signature, record = parse_signature(doc["signature"]), judge(Item.from_doc(doc), reply)
    primary, *others = SCORES[signature.kind] + RATES
    fields, circular = item_fields(record.item), signature.variant == "circular"
    outcome = {"id": doc["id"], "gold": fields["gold"], "parsed": as_json(record.parsed), "status": record.status}
    if circular:
        outcome["circular"] = True
    # Standard errors and --baseline read `score`. Neither a lone rotation nor a failed request has one.
    score = {} if circular or record.status == "failed" else {"score": float(record.correct)}
    whole = fields | outcome | score | {"signature": doc["signature"], "total": doc["total"]}
    return {primary: whole} | dict.fromkeys(others, outcome) | score


def aggregate(metric: str, values: Sequence[Mapping[str, Any]]) -> float | None:
    """The metric, or None while it is withheld."""
    outcomes = [Outcome(v["id"], _answer(v["gold"]), _answer(v["parsed"]), v["status"]) for v in values]
    circular = "circular" in values[0]
    counted = tally(outcomes, circular)
    if "signature" in values[0]:  # The primary metric speaks for all.
        task = parse_signature(values[0]["signature"]).task
        if circular and (left_out := len({outcome.id for outcome in outcomes}) - len(counted.ids)):
            logger.warning("%s: left out %d questions that lack a rotation. Use multiples of 4", task, left_out)
        if counted.withheld and counted.ids:
            logger.error("%s: scores are withheld, as %s. %s", task, counted.withheld, HOW_TO_FINISH)
        elif doubt := empty_replies(outcome.status for outcome in outcomes):
            logger.warning("%s: %s", task, doubt)
    return counted.value(metric)


def empty_replies(statuses: Iterable[str]) -> str:
    """A warning, if there are any: they count as wrong, but they may be requests that failed."""
    count = sum(status == "empty" for status in statuses)
    return f"{count} replies are empty, as some backends' are when a request fails. {HOW_TO_FINISH}" if count else ""


def _answer(value: str | list[str] | None) -> str | frozenset[str]:
    return frozenset(value) if isinstance(value, list) else value or ""
