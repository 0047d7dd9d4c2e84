"""Shards and resumed runs of one model become one run. Complete runs stay apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.report.runs import Run
from lmms_eval_tasks.scoring.models import Model
from lmms_eval_tasks.scoring.records import Key, Record, describe
from lmms_eval_tasks.scoring.signature import Signature


def good_replies(parts: Sequence[Run]) -> dict[Key, Record]:
    """Each item's real reply. Two different ones are an error, as choosing between them would change the score."""
    records: dict[Key, Record] = {}
    sources: dict[Key, Path] = {}
    for part in parts:
        for key, record in part.records.items():
            if record.good and records.setdefault(key, record).reply != record.reply:
                raise InputError(
                    f"{sources[key]} and {part.files[0]} are separate runs: they reply differently to "
                    f"{describe(key)}. Move one of them away"
                )
            if record.good:
                sources.setdefault(key, part.files[0])
    return records


def merge(runs: Iterable[Run]) -> list[Run]:
    groups: dict[tuple[Model, Signature], list[Run]] = defaultdict(list)
    for run in runs:
        groups[run.model, run.signature].append(run)
    merged = []
    for group in groups.values():
        complete = [run for run in group if run.complete]
        parts = [run for run in group if not run.complete and not any(_contains(whole, run) for whole in complete)]
        merged += complete + ([_join(parts)] if parts else [])
    return merged


def _contains(whole: Run, part: Run) -> bool:
    """Whether a part has no reply that the whole lacks, as when the whole was resumed from it."""
    good = (record for record in part.records.values() if record.good)
    return all(whole.records.get(record.item.key) == record for record in good)


def _join(parts: list[Run]) -> Run:
    if len(parts) == 1:
        return parts[0]
    records = {key: record for part in parts for key, record in part.records.items() if record.status == "failed"}
    # An all-empty part is an outage, which must not pass for wrong answers once it is joined to a good part.
    for part in sorted(parts, key=lambda part: part.stamp):
        outage = not any(record.good for record in part.records.values())
        for key, record in part.records.items():
            if record.status == "empty":
                records[key] = record._replace(status="failed") if outage else record
    return replace(
        max(parts, key=lambda part: len(part.libraries)),
        records=records | good_replies(parts),
        positions={key: position for part in parts for key, position in part.positions.items()},
        files=[file for part in parts for file in part.files],
    )
