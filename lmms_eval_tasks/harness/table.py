"""Make the harness's table and results file say what each score is, and is not."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.harness import backends
from lmms_eval_tasks.harness.patches import RowWithoutDiff
from lmms_eval_tasks.runs.logs import read_log
from lmms_eval_tasks.tasks.items import Status
from lmms_eval_tasks.tasks.judging import counted_as_wrong

if TYPE_CHECKING:
    from lmms_eval_tasks.harness.asked import AskedTask

logger = logging.getLogger("cameramotion")
SPLIT_SOURCES = ("release", "release-part", "local-copy")


def describe(results: dict[str, Any], asked: AskedTask, options: Mapping[str, Any]) -> None:
    name, signature = asked.name, asked.signature
    row, primary = results["results"][name], signature.kind.primary.name
    is_withheld = row.get(f"{primary},none", 0) is None
    items = min(results["n-samples"][name]["effective"], len(asked.docs) - (options.get("offset") or 0))
    total = asked.docs[0]["total"]
    rates = {status: row.get(f"{status.value}_rate,none") or 0 for status in (Status.FAILED, Status.UNFINISHED)}
    caveats = [
        signature.caveat,
        signature.meaningless(asked.model.backend),
        f"partial: {items} of {total}" if items < total else "",
        f"{signature.split} split" if signature.split != ("test" if signature.data in SPLIT_SOURCES else "all") else "",
        backends.caveat(asked.model.backend, signature.input),
        ""
        if is_withheld
        else counted_as_wrong(Counter({status: round(rate * items) for status, rate in rates.items()})),
        f"the backend ignored {some(asked.note['ignored'])}" if asked.note["ignored"] else "",
        "finished on another server" if len(asked.note["servers"]) > 1 else "",
    ]
    if any(caveats):
        row["alias"] += f" ({'; '.join(filter(None, caveats))})"
    for key in list(row):
        if key.startswith("score"):  # It is logged for --baseline, and is no metric.
            del row[key]
        elif key.startswith(f"{primary}_stderr") and is_withheld:
            row[key] = "N/A"
    results["configs"][name]["metadata"] |= {"signature": str(signature), **asked.note}
    results["versions"][name] = signature.version
    logger.warning("Signature: %s", signature)

    if baseline := options.get("baseline"):
        try:
            _check_baseline(Path(baseline), asked, is_withheld)
        except InputError as error:
            logger.warning("%s is not compared with --baseline: %s", name, error)
            results["configs"][name]["score_key"] = None
        results["results"][name] = RowWithoutDiff(row)


def _check_baseline(baseline: Path, asked: AskedTask, is_withheld: bool) -> None:
    """The harness pairs any file with every task, by position."""
    if len(logs := read_log(baseline)) != 1:
        raise InputError(f"it holds {len(logs)} runs")
    log = logs[0]
    if differences := log.signature.differences(asked.signature):
        raise InputError(f"it differs in {', '.join(differences)}")
    if any([doc["id"] for doc in asked.docs[place : place + 1]] != [key[0]] for key, place in log.positions.items()):
        raise InputError("its clips are in another order")
    if withheld := log.tally.withheld:
        raise InputError(withheld)
    if is_withheld:
        raise InputError("this run's scores are withheld")
