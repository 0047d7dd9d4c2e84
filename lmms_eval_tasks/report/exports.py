"""A submission's files: itself, the Hub's `.eval_results` YAML, and an Every Eval Ever record."""

import hashlib
import json
import re
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from lmms_eval_tasks.analysis.intervals import METHOD
from lmms_eval_tasks.data.release import REPOSITORY
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.runs.submission import Result, Submission
from lmms_eval_tasks.tasks.metrics import RATES
from lmms_eval_tasks.tasks.signature import parse_signature


def write_files(submission: Submission, folder: Path) -> list[Path]:
    text = json.dumps(submission.model_dump(exclude_defaults=True), indent=1) + "\n"
    main = folder / "submission.json"
    if main.exists() and main.read_text(encoding="utf-8") != text:
        raise InputError(f"{folder} holds another submission. Name a new folder")
    developer, model = _datastore_names(submission)
    collection = "cameramotion" if all(result.official for result in submission.results) else "cameramotion-unofficial"
    record_id = uuid.UUID(bytes=hashlib.sha256(text.encode()).digest()[:16], version=4)
    record = every_eval_ever(submission, collection, f"{developer}/{model}")
    files = {folder / "data" / collection / developer / model / f"{record_id}.json": json.dumps(record, indent=2)}
    if listed := list(hub_results(submission)):
        files[folder / ".eval_results" / "cameramotion.yaml"] = yaml.safe_dump(listed, sort_keys=False)
    for path, content in (files | {main: text}).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_text(content, encoding="utf-8")
        draft.replace(path)
    return [main, *files]


def hub_results(submission: Submission) -> Iterator[dict[str, Any]]:
    """The Hub lists a result under a dataset's name, so only results on the release have an entry."""
    for result in submission.results:
        split = parse_signature(result.signature).split
        for metric, estimate in result.metrics.items() if result.official else []:
            yield {
                "dataset": {"id": REPOSITORY, "task_id": f"{result.task}_{split}_{metric}"},  # It has no metric field.
                "value": estimate["value"],
                "date": time.strftime("%Y-%m-%d"),
                "notes": result.signature,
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
            "version": submission.libraries[library],
            "additional_details": submission.libraries,
        },
        "model_info": {"name": submission.model, "id": model_id, "additional_details": submission.arguments | unknown},
        "evaluation_results": [_metric(result, metric) for result in submission.results for metric in result.metrics],
    }


def _metric(result: Result, metric: str) -> dict[str, Any]:
    signature, estimate = parse_signature(result.signature), result.metrics[metric]
    source = {"dataset_name": result.caveat, "source_type": "other"}
    if result.official:
        source = {"dataset_name": "cameramotion", "source_type": "hf_dataset", "hf_repo": REPOSITORY}
        source["hf_split"] = signature.split
    score: dict[str, Any] = {"score": estimate["value"], "details": {"signature": result.signature}}
    if estimate["low"] is not None:
        bounds = {"lower": estimate["low"], "upper": estimate["high"], "confidence_level": 0.95, "method": METHOD}
        score["uncertainty"] = {"confidence_interval": bounds}
    scale = {"score_type": "continuous", "min_score": 0, "max_score": 1, "metric_unit": "proportion"}
    return {
        "evaluation_result_id": f"{result.task}/{metric}",
        "evaluation_name": result.task if result.official else f"{result.task} ({result.caveat})",
        "source_data": source,
        "metric_config": {"metric_name": metric, "lower_is_better": metric in {rate.name for rate in RATES}, **scale},
        "score_details": score,
    }


def _datastore_names(submission: Submission) -> list[str]:
    """The record's folders are named after the model's developer and the model, in portable characters."""
    developer, _, model = submission.model.rpartition("/")
    names = (re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII).strip(".-")[:100] for name in (developer, model))
    return [name if name not in ("", "data") else "unspecified" for name in names]
