"""From the paths that a user gives to the runs that can be scored, each with a name of its own."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from lmms_eval_tasks import settings
from lmms_eval_tasks.data.tables import TABLES
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.runs.gold import Gold, check_ids
from lmms_eval_tasks.runs.logs import SAMPLES, is_log, read_logs
from lmms_eval_tasks.runs.merging import merge
from lmms_eval_tasks.runs.naming import name_runs, runs_of
from lmms_eval_tasks.runs.predictions import holds_predictions, read_predictions
from lmms_eval_tasks.runs.run import HOW_TO_FINISH, Run
from lmms_eval_tasks.tasks.items import describe
from lmms_eval_tasks.tasks.kinds import KINDS, Kind

logger = logging.getLogger("cameramotion")


def find_runs(
    paths: Sequence[Path],
    gold: Gold,
    task: str | None = None,
    partial: bool = False,
    model: str | None = None,
    count_as_wrong: bool = False,
) -> list[Run]:
    settings.check_names()
    kind = KINDS[task] if task else None
    files = {file.resolve(): file for path in paths for file in _files(path)}
    logs = [file for file in files.values() if is_log(file)]
    found = read_logs(file for file in logs if not _is_of_another_kind(file, kind))
    found += [run for file in files.values() if file not in logs for run in _read(file, gold, kind, partial)]
    for run in found:
        _credit_checked_copy(run, gold)
    runs = merge(run for run in _of_split(found, gold.split) if kind in (None, run.signature.kind))
    if not runs:
        raise InputError(f"found no runs in {some(map(str, paths))}. lmms-eval saves replies only with --log_samples")
    finished = {(run.model, run.seed, run.signature) for run in runs if run.complete}
    for run in [
        run for run in runs if run.partial and not partial and (run.model, run.seed, run.signature) in finished
    ]:
        logger.warning("Left out %s: it is partial, and its model has a complete run", run.files[0])
        runs.remove(run)
    for run in runs:
        run.backend_check = gold.check_backend(run.model, run.signature)
        run.count_as_wrong |= settings.count_as_wrong(count_as_wrong)
    name_runs(runs)
    chosen = runs_of(model, runs) if model else runs
    for run in chosen:
        _check_items(run, gold, partial)
    return chosen


def _of_split(runs: list[Run], split: str | None) -> list[Run]:
    """--split chooses among the runs, as --task does."""
    chosen = [run for run in runs if settings.split(split) == run.signature.split] if split else runs
    if runs and not chosen:
        others = some(sorted({run.signature.split for run in runs}))
        raise InputError(f"no run is on the `{split}` split. They are on: {others}. Leave out --split")
    return chosen


def _credit_checked_copy(run: Run, gold: Gold) -> None:
    """A run on a local copy is a run on the release once `prepare` has checked that copy."""
    if run.signature.data == "local-copy":
        with suppress(InputError):
            clips = gold.behind(run.signature, run.data)
            run.signature, run.revision = run.signature._replace(data=clips.source), clips.revision


def _check_items(run: Run, gold: Gold, partial: bool) -> None:
    """A log is scored from its own lines. The data is consulted if the user names it, or to name what is missing."""
    fits = len(run.records) == run.total or (partial and run.partial)
    is_named = bool(gold.data) and gold.chosen(run.signature.split).hash == run.signature.hash
    if gold.data and not is_named:
        logger.warning("%s was not made on --data, and is scored on the gold that it logged", run.files[0])
    if fits and not is_named:
        return
    try:
        items = gold.items(gold.task(run.signature), gold.behind(run.signature, run.data))
    except InputError:
        missing = (f"doc_id {position}" for position in sorted(set(range(run.total)) - set(run.positions.values())))
    else:
        check_ids(run.files[0], list(map(describe, run.records)), list(map(describe, items)), partial=True)
        missing = (describe(key) for key in items if key not in run.records)
    if not fits:
        raise InputError(
            f"{run.files[0]} has {len(run.records)} of {run.total} items. Missing: {some(missing, 20)}\n"
            f"{HOW_TO_FINISH}, and no --limit. `score` and `compare` take it as it is with --partial"
        )


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path} does not exist")
    files = (file for file in sorted(path.rglob("*")) if file.is_file() and not file.name.startswith("."))
    return [file for file in files if _holds_replies(file)]


def _holds_replies(file: Path) -> bool:
    """A folder also holds results files, other tasks' samples, manifests and exported tables."""
    if file.match(SAMPLES):
        return is_log(file)
    if file.suffix.lower() not in TABLES or "_samples_" in file.name:
        return False
    return _is_submission(file) or holds_predictions(file)


def _is_submission(file: Path) -> bool:
    with file.open("rb") as content:
        return file.suffix.lower() == ".json" and b"cameramotion-submission" in content.read(2**16)


def _is_of_another_kind(log: Path, kind: Kind | None) -> bool:
    """By its name, which saves reading it."""
    return any(f"_samples_{other.task}.jsonl" in log.name for other in KINDS.values() if kind not in (None, other))


def _read(file: Path, gold: Gold, kind: Kind | None, partial: bool) -> Iterator[Run]:
    if _is_submission(file):
        yield from gold.verified_runs(file, gold)
    elif file.suffix.lower() in TABLES:
        yield read_predictions(file, gold, kind, partial)
    else:
        raise InputError(f"{file}, line 1: expected samples, a submission, or predictions saved as CSV or JSON")
