"""A submission's files: itself, the Hub's `.eval_results` YAML, and an Every Eval Ever record."""

import hashlib
import json
import re
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from lmms_eval_tasks.analysis.intervals import METHOD
from lmms_eval_tasks.analysis.verification import Verdict, verify
from lmms_eval_tasks.data.release import REPOSITORY
from lmms_eval_tasks.data.text import read_text
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.runs.gold import Gold
from lmms_eval_tasks.runs.submission import Rejection, Result, Submission, read_submission
from lmms_eval_tasks.tasks.metrics import RATES

MAIN = "submission.json"
RECORDS = "data/cameramotion*/*/*/*.json"


def write_files(submission: Submission, folder: Path) -> list[Path]:
    """Files that are there already stay as they are, since users fill in parts of the exports."""
    text, main = submission.as_text(), folder / MAIN
    if main.exists() and read_text(main) != text:
        raise InputError(f"{folder} holds another submission. Name a new folder with --out")
    developer, model = _datastore_names(submission)
    collection = "cameramotion" if all(result.official for result in submission.results) else "cameramotion-unofficial"
    record_id = uuid.UUID(bytes=hashlib.sha256(text.encode()).digest()[:16], version=4)
    record = every_eval_ever(submission, collection, f"{developer}/{model}")
    files = {folder / "data" / collection / developer / model / f"{record_id}.json": json.dumps(record, indent=2)}
    if listed := list(hub_results(submission)):
        files[folder / ".eval_results" / "cameramotion.yaml"] = yaml.safe_dump(listed, sort_keys=False)
    check_exports(submission, folder)
    for path, content in (files | {main: text}).items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(".draft")
            draft.write_text(content, encoding="utf-8")
            draft.replace(path)
    return [main, *files]


def verify_folder(folder: Path, gold: Gold) -> Verdict:
    """The folder's submission, and the exports beside it."""
    main = folder / MAIN
    try:
        if not main.is_file():
            raise Rejection(folder, f"it has no {MAIN}", "Name the submission's file, or the --out of `submit`")
        verdict = verify(main, gold)
        if verdict.runs:
            check_exports(read_submission(main), folder)
    except Rejection as rejection:
        return Verdict.rejected(main, rejection)
    return verdict


def check_exports(submission: Submission, folder: Path) -> None:
    """Each export that is there must claim what the submission does. What users are asked to fill in is free."""
    for file in folder.glob(".eval_results/cameramotion*.y*ml"):
        _check(file, yaml.safe_load, _hub_claims, list(hub_results(submission)))
    for file in folder.glob(RECORDS):
        _check(file, json.loads, _record_claims, every_eval_ever(submission, "", ""))


def _check(file: Path, parse: Callable[[str], Any], claims_of: Callable[[Any], set[Any]], expected: Any) -> None:
    way_out = "Delete it, and run `cameramotion submit` again"
    try:
        claims = claims_of(parse(read_text(file)))
    except (InputError, yaml.YAMLError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Rejection(file, "an export cannot be read", way_out, repr(error)) from error
    if differing := (claims - claims_of(expected)) or (claims_of(expected) - claims):
        raise Rejection(file, "an export does not match the submission", way_out, f"see {min(map(str, differing))}")


def _hub_claims(entries: list[dict[str, Any]]) -> set[Any]:
    return {
        (*(entry["dataset"].get(key) for key in ("id", "task_id", "revision")), entry["value"], entry["notes"])
        for entry in entries
    }


def _record_claims(record: dict[str, Any]) -> set[Any]:
    claims: set[Any] = {record["model_info"]["name"]}
    for result in record["evaluation_results"]:
        score, metric = result["score_details"], result["metric_config"]["metric_name"]
        bounds = score.get("uncertainty", {}).get("confidence_interval", {})
        figures = (score["score"], bounds.get("lower"), bounds.get("upper"))
        context = (*sorted(result["source_data"].items()), *sorted(score["details"].items()))
        claims.add((result["evaluation_name"], metric, *figures, *context))
    return claims


def hub_results(submission: Submission) -> Iterator[dict[str, Any]]:
    """The Hub lists a result under a dataset's name, so only official results have an entry."""
    for result in submission.results:
        revision = {"revision": result.revision} if result.revision else {}
        for metric, estimate in result.metrics.items() if result.official else []:
            task_id = f"{result.task}_{result.claimed.split}_{metric}"  # The format has no field for the metric.
            yield {
                "dataset": {"id": REPOSITORY, "task_id": task_id, **revision},
                "value": estimate["value"],
                "date": result.date,
                "notes": "; ".join(filter(None, [result.signature, result.caveat])),
            }


def every_eval_ever(submission: Submission, collection: str, model_id: str) -> dict[str, Any]:
    now = str(int(time.time()))
    library = "lmms-eval" if "lmms-eval" in submission.libraries else "cameramotion-vqa-eval"
    unknown = {"deployment_type": "unknown", "model_availability": "unknown"}
    return {
        "schema_version": "0.3.0",
        "evaluation_id": f"{collection}/{model_id}/{now}",
        "retrieved_timestamp": now,
        "source_metadata": {
            "source_name": "cameramotion-vqa-eval",
            "source_type": "evaluation_run",
            "source_organization_name": "unknown",
            "evaluator_relationship": "other",
        },
        "eval_library": {
            "name": library,
            "version": submission.libraries.get(library, "unknown"),
            "additional_details": submission.libraries,
        },
        "model_info": {"name": submission.model, "id": model_id, "additional_details": submission.arguments | unknown},
        "evaluation_results": [_metric(result, metric) for result in submission.results for metric in result.metrics],
    }


def _metric(result: Result, metric: str) -> dict[str, Any]:
    signature, estimate = result.claimed, result.metrics[metric]
    source = {"dataset_name": result.caveat, "source_type": "other"}
    if result.official:
        source = {"dataset_name": "cameramotion", "source_type": "hf_dataset", "hf_repo": REPOSITORY}
        source["hf_split"] = signature.split
    facts = {"signature": result.signature, "revision": result.revision, "seed": result.seed}
    score: dict[str, Any] = {"score": estimate["value"], "details": {name: v for name, v in facts.items() if v}}
    if estimate.get("low") is not None:
        bounds = {"lower": estimate["low"], "upper": estimate["high"], "confidence_level": 0.95, "method": METHOD}
        score["uncertainty"] = {"confidence_interval": bounds}
    scale = {"score_type": "continuous", "min_score": 0, "max_score": 1, "metric_unit": "proportion"}
    return {
        "evaluation_result_id": f"{result.signature if signature.ablation else result.task}/{metric}",
        "evaluation_name": f"{result.task} ({result.caveat})" if result.caveat else result.task,
        "source_data": source,
        "metric_config": {"metric_name": metric, "lower_is_better": metric in {rate.name for rate in RATES}, **scale},
        "score_details": score,
    }


def _datastore_names(submission: Submission) -> list[str]:
    """The record's folders are named after the model's developer and the model, in portable characters."""
    developer, _, model = submission.model.rpartition("/")
    names = (re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII).strip(".-")[:100] for name in (developer, model))
    return [name if name not in ("", "data") else "unspecified" for name in names]
