"""Shards and resumed runs of one model become one run. Complete runs stay apart."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.records import Key, Record, describe
from lmms_eval_tasks.tasks.signature import Signature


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
    groups: dict[tuple[Model, Signature, Path | None], list[Run]] = defaultdict(list)
    for run in runs:  # A file's name is all that is known of the model behind predictions, so they never merge.
        groups[run.model, run.signature, run.files[0] if run.origin == "predictions" else None].append(run)
    return [run for group in groups.values() for run in _merge_group(group)]


def _merge_group(group: list[Run]) -> list[Run]:
    complete: list[Run] = []
    parts: list[Run] = []
    for run in sorted(group, key=lambda run: (not run.complete, not run.resumed, run.is_journal)):
        # A finished run replaces what it was made from. A repeat that merely gave the same replies stays.
        wholes = (whole for whole in complete if whole.resumed or run.is_journal or not run.complete)
        if not any(_contains(whole, run) for whole in wholes):
            (complete if run.complete else parts).append(run)
    try:
        return complete + ([_join(parts)] if len(parts) > 1 else parts)
    except InputError:
        if not complete:
            raise
        return complete + parts  # Such as trial runs with --limit, which need not hold up the real one.


def _contains(whole: Run, part: Run) -> bool:
    """Whether a part has no reply that the whole lacks, as when the whole was resumed from it."""
    good = (record for record in part.records.values() if record.good)
    return all(whole.records.get(record.item.key) == record for record in good)


def _join(parts: list[Run]) -> Run:
    records: dict[Key, Record] = {}
    for part in parts:
        # An all-empty part is an outage, which must not pass for wrong answers once it is joined to a good part.
        outage = not any(record.good for record in part.records.values())
        for key, record in part.records.items():
            if key not in records or records[key].status == "failed":
                records[key] = record._replace(status="failed") if outage else record
    return replace(
        max(parts, key=lambda part: len(part.libraries)),
        records=records | good_replies(parts),
        positions={key: position for part in parts for key, position in part.positions.items()},
        files=[file for part in parts for file in part.files],
    )
