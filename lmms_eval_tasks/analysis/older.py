"""What can still be checked of a submission that an earlier parser or interval method scored.

Its figures cannot be made again. But every parser reads a plain reply in the same way, so those replies fix a range
in which each figure must lie. Where all are plain, that range is a single value.
"""

import re
from collections.abc import Iterator
from typing import Any

from lmms_eval_tasks.motion.taxonomy import LETTERS, PRIMITIVES, is_valid
from lmms_eval_tasks.replies import PARSER_VERSION
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.runs.submission import VERSION, Result, Submission
from lmms_eval_tasks.tasks.items import Record, Status
from lmms_eval_tasks.tasks.judging import Outcome, Tally, tally
from lmms_eval_tasks.tasks.metrics import Metric

FIRST_PARSER = {1: 1, 2: 2}  # Of each version of the format.
VERSION_1 = {"task", "signature", "official", "caveat", "origin", "items", "metrics", "replies"}
ROUNDING = 1e-9
PLAIN = re.compile(r"(?:(?:The answer is|Answer:) )?(.*?)\.?")


def is_older(submission: Submission, result: Result) -> bool:
    """A file that names a parser from before its own format has been edited, and is held to today's figures."""
    parser, first = int(result.claimed.parser), FIRST_PARSER[submission.version]
    if submission.version == VERSION:
        return first <= parser < PARSER_VERSION
    made_by = submission.libraries.get("cameramotion-vqa-eval")
    has_its_shape = result.model_fields_set == VERSION_1 and result.task == result.claimed.task
    return parser == first and made_by == "0.1.0" and has_its_shape


def implausible(submission: Submission, result: Result, run: Run, found: dict[str, Any]) -> Iterator[str]:
    """The statements that no release could have made of these replies. `found` has today's."""
    for name in ("official", "items"):
        if getattr(result, name) != found[name]:
            yield f"{name} is {found[name]}, not {getattr(result, name)}"
    if not result.caveat.startswith(result.claimed.caveat):
        yield f"caveat is {result.claimed.caveat!r}, not {result.caveat!r}"
    metrics = [m for m in run.signature.kind.metrics if submission.version > 1 or m.name != "unfinished_rate"]
    if set(result.metrics) != {metric.name for metric in metrics}:
        yield f"the metrics of {result.task} are {' and '.join(metric.name for metric in metrics)}"
        return
    extremes = [_if_in_doubt(run, status) for status in Status]
    for metric in metrics:
        stated, possible = result.metrics[metric.name], [metric.value(extreme.counts) for extreme in extremes]
        value, least, most = stated.get("value"), min(possible), max(possible)
        if value is None or not least - ROUNDING <= value <= most + ROUNDING:
            span = str(least) if least == most else f"from {least} to {most}"
            yield f"{result.task} {metric.name} value is {span} by any parser, not {value}"
        elif not _is_a_count(metric, value, len(run.records)):
            yield f"{result.task} {metric.name} value {value} is no share of {len(run.records)} replies"
        elif not _is_an_interval(metric, stated, found["metrics"][metric.name]):
            yield f"{result.task} {metric.name} value {value} never had the interval that is stated"


def _is_plain(record: Record) -> bool:
    """A bare letter, the text of an option, or a valid set of primitives by their own names."""
    if not isinstance(record.reply, str):
        return True
    if not (match := PLAIN.fullmatch(record.reply)) or record.length.cut_off or not record.parsed:
        return False
    if not record.item.options:
        names = frozenset(match[1].split(", "))
        return names <= set(PRIMITIVES) and is_valid(names)
    options = zip(LETTERS, record.item.options, strict=False)
    return any(match[1] in (letter, f"({letter})", f"({letter}) {text}", text) for letter, text in options)


def _if_in_doubt(run: Run, status: Status) -> Tally:
    """The counts if every reply that is not plain had this status: right if answered, and else as wrong as can be."""

    def outcome(record: Record) -> Outcome:
        gold = record.item.gold
        # In predictions, what counts as an error text has changed along with the parser.
        if _is_plain(record) or (record.status == Status.FAILED and run.origin == "harness"):
            return Outcome(record.item.id, gold, record.parsed, record.status)
        if not record.reply:  # No parser finds an answer in it, though its status has changed.
            return Outcome(record.item.id, gold, record.parsed, status)
        worst = frozenset(PRIMITIVES) - gold if isinstance(gold, frozenset) else ""
        return Outcome(record.item.id, gold, gold if status == Status.ANSWERED else worst, status)

    return tally(run.signature.kind, list(map(outcome, run.records.values())), run.signature.variant.rotations)


def _is_a_count(metric: Metric, value: float, replies: int) -> bool:
    return not metric.is_rate or abs(value - round(value * replies) / replies) < ROUNDING


def _is_an_interval(metric: Metric, stated: dict[str, float | None], today: dict[str, float | None]) -> bool:
    """It holds its value. For an unchanged rate, no method gives twice today's width."""
    value, low, high = stated["value"], stated.get("low"), stated.get("high")
    if value is None or low is None or high is None or today["low"] is None or today["high"] is None:
        return low is None and high is None and today["low"] is None
    is_comparable = metric.is_rate and value == today["value"]
    widest = 2 * (today["high"] - today["low"]) if is_comparable else 1
    return -ROUNDING <= low <= value <= high <= 1 + ROUNDING and high - low <= widest + ROUNDING
