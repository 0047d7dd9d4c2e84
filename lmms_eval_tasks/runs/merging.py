"""Shards and resumed runs of one model become one run. Complete runs stay apart."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.items import Key, Record, describe


def final_replies(parts: Sequence[Run]) -> dict[Key, Record]:
    """Each item's finished reply. Two different ones are an error, as choosing between them would change the score."""
    records: dict[Key, Record] = {}
    sources: dict[Key, Path] = {}
    for part in parts:
        for key, record in part.records.items():
            if not record.status.is_final:
                continue
            sources.setdefault(key, part.files[0])
            if records.setdefault(key, record).reply != record.reply:
                raise InputError(
                    f"{sources[key]} and {part.files[0]} are separate runs: they reply differently to "
                    f"{describe(key)}. Move one of them away"
                )
    return records


def merge(runs: Iterable[Run]) -> list[Run]:
    groups: dict[Hashable, list[Run]] = defaultdict(list)
    for run in runs:  # A file's name is all that is known of the model behind predictions, so they never merge.
        file = run.files[0] if run.origin == "predictions" else None
        groups[run.model.with_any_budget(), run.seed, run.signature, file].append(run)
    return [run for group in groups.values() for run in _merge_group(_without_superseded(group))]


def _without_superseded(group: list[Run]) -> list[Run]:
    """A run replaces its journal, and what it was resumed from. A repeat that merely gave the same replies stays."""
    kept: list[Run] = []
    for run in sorted(group, key=lambda run: (-_final_count(run), run.is_journal, not run.resumed)):
        is_a_stage = run.is_journal or not run.complete
        wholes = (whole for whole in kept if whole.resumed or (is_a_stage and whole.model == run.model))
        if not any(_contains(whole, run) for whole in wholes):
            kept.append(run)
    return kept


def _final_count(run: Run) -> int:
    return sum(count for status, count in run.tally.statuses.items() if status.is_final)


def _contains(whole: Run, part: Run) -> bool:
    """Whether the whole has all the part's items, and the same reply wherever the part has a finished one."""
    return part.records.keys() <= whole.records.keys() and all(
        whole.records[key].reply == record.reply for key, record in part.records.items() if record.status.is_final
    )


def _merge_group(group: list[Run]) -> list[Run]:
    merged = [run for run in group if run.complete]
    has_a_complete_run = bool(merged)
    for model in dict.fromkeys(run.model for run in group):
        parts = [run for run in group if run.model == model and not run.complete]
        try:
            merged += [_join(parts)] if len(parts) > 1 else parts
        except InputError:
            if not has_a_complete_run:
                raise
            merged += parts  # Such as trial runs with --limit, which need not hold up the real one.
    return merged


def _join(parts: list[Run]) -> Run:
    return replace(
        max(parts, key=lambda part: len(part.libraries)),
        records={key: record for part in parts for key, record in part.records.items()} | final_replies(parts),
        positions={key: position for part in parts for key, position in part.positions.items()},
        files=[file for part in parts for file in part.files],
        servers=frozenset().union(*(part.servers for part in parts)),
    )
