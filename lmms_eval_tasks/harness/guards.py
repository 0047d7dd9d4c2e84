"""What a task's YAML cannot do, as it sees neither the model nor the command line.

`evaluate` is wrapped once one of our tasks is loaded, and the wrapper leaves other tasks as they are.
"""

import logging
from collections.abc import Callable, Mapping
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lmms_eval import evaluator
from lmms_eval.api.instance import unwrap_generation_output
from lmms_eval.evaluator_utils import get_task_list
from lmms_eval.utils import simple_parse_args_string

from lmms_eval_tasks import __version__, settings
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.harness.backends import frame_problem
from lmms_eval_tasks.harness.config import exit_on_bad_input
from lmms_eval_tasks.harness.journal import Journal
from lmms_eval_tasks.replies import is_failure
from lmms_eval_tasks.runs.logs import read_log
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.tasks.metrics import SCORES
from lmms_eval_tasks.tasks.signature import parse_signature
from lmms_eval_tasks.tasks.task import Doc

logger = logging.getLogger("cameramotion")
LIBRARIES = ("lmms-eval", "torch", "transformers")


@cache
def install_guards() -> None:
    stock = evaluator.evaluate

    @wraps(stock)
    @exit_on_bad_input()
    def evaluate(lm: Any, task_dict: Any, **options: Any) -> Any:
        tasks = [task for task in get_task_list(task_dict) if task.task_name.startswith("cameramotion_")]
        docs = {task.task_name: task.task.eval_docs.to_list() for task in tasks}
        if not docs:
            return stock(lm=lm, task_dict=task_dict, **options)
        command = options.get("cli_args")
        model = _check_model(command, docs) if command else None
        if responses := options.get("response_cache"):
            _keep_failures_out(responses)
        journal = Journal(docs, model, getattr(command, "output_path", None))
        with journal.around(lm):
            results = stock(lm=lm, task_dict=task_dict, **options)
        for name in docs if results else []:  # Only the first process has results.
            _label(results, name, docs[name], options.get("offset") or 0)
            _note_origin(results, name, docs[name], resumed=bool(journal.earlier.get(name)))
            if baseline := getattr(command, "baseline", None):
                _check_baseline(results, name, docs[name], Path(baseline))
        return results

    evaluator.evaluate, evaluator.get_task_dict = evaluate, _for_chat_too(evaluator.get_task_dict)


def _for_chat_too(stock: Callable[..., Any]) -> Callable[..., Any]:
    """In the checkout, `--tasks cameramotion_vqa` names a folder, whose YAML is loaded as if for a simple backend."""

    def get_task_dict(tasks: list[Any], manager: Any, task_type: str) -> Any:
        ours = [task for task in tasks if isinstance(task, dict) and str(task.get("task")).startswith("cameramotion_")]
        loaded = stock([task for task in tasks if task not in ours] if ours else tasks, manager, task_type)
        for config in ours:
            loaded |= manager._load_individual_task_or_group(config, task_type)
        return loaded

    return get_task_dict


def _check_model(command: Any, docs: Mapping[str, list[Doc]]) -> Model:
    config = {"model": command.model, "model_args": command.model_args, "resolved_cli_args": vars(command)}
    model = Model.from_results({"config": config | {"gen_kwargs": simple_parse_args_string(command.gen_kwargs or "")}})
    for task_docs in docs.values():
        if problem := frame_problem(model, task_docs[0]["input"], command.batch_size):
            raise InputError(problem)
    if command.predict_only or command.cache_requests:
        raise InputError("drop --predict_only and --cache_requests: one logs no ids, the other replays stale prompts")
    if command.baseline and not command.log_samples:
        raise InputError("the harness ignores --baseline without --log_samples and --output_path. Add them")
    return model


def _keep_failures_out(responses: Any) -> None:
    """--use_cache would store a failure's text as the model's reply, and serve it ever after."""
    is_valid = responses._is_valid_response

    def is_valid_reply(response: Any, request_type: str) -> bool:
        text, _ = unwrap_generation_output(response)
        return is_valid(response, request_type) and not (isinstance(text, str) and is_failure(text))

    responses._is_valid_response = is_valid_reply


def _label(results: dict[str, Any], name: str, docs: list[Doc], offset: int) -> None:
    """Make the printed table say what a score is not."""
    signature, row = parse_signature(docs[0]["signature"]), results["results"][name]
    asked = min(results["n-samples"][name]["effective"], len(docs) - offset)
    caveats = [signature.caveat, f"partial: {asked} of {len(docs)}" if asked < len(docs) else ""]
    if signature.split != "test" and signature.data.startswith("release"):
        caveats.append(f"{signature.split} split")
    if any(caveats):
        row["alias"] += f" ({'; '.join(filter(None, caveats))})"
    primary = SCORES[signature.kind][0]
    for key in list(row):
        if key.startswith("score"):  # It is logged for --baseline, and is no metric.
            del row[key]
        elif key.startswith(f"{primary}_stderr") and row[f"{primary},none"] is None:
            row[key] = "N/A"
    logger.warning("Signature: %s", signature)


def _note_origin(results: dict[str, Any], name: str, docs: list[Doc], resumed: bool) -> None:
    """What `cameramotion` later reads from the results file."""
    libraries = {library: version(library) for library in LIBRARIES} | {"cameramotion-vqa-eval": __version__}
    origin = {"signature": docs[0]["signature"], "data": settings.data(), "libraries": libraries, "resumed": resumed}
    results["configs"][name]["metadata"] |= origin
    results["versions"][name] = parse_signature(docs[0]["signature"]).version


def _check_baseline(results: dict[str, Any], name: str, docs: list[Doc], baseline: Path) -> None:
    """The harness pairs any file with every task, by position."""
    try:
        log = read_log(baseline)
        if differences := log.signature.differences(parse_signature(docs[0]["signature"])):
            raise InputError(f"it differs in {', '.join(differences)}")
        if any(docs[position]["id"] != key[0] for key, position in log.positions.items()):
            raise InputError("its clips are in another order")
        if withheld := log.tally.withheld:
            raise InputError(withheld)
        if results["results"][name][f"{SCORES[log.signature.kind][0]},none"] is None:
            raise InputError("this run's scores are withheld")
    except InputError as error:
        logger.warning("%s is not compared with --baseline: %s", name, error)
        results["configs"][name]["score_key"] = None
    results["results"][name] = _RowWithoutDiff(results["results"][name])


class _RowWithoutDiff(dict[str, Any]):
    """Hides the table's Diff column, which subtracts a percentage from our fraction. The log has the true one."""

    def get(self, key: str, default: Any = None) -> Any:
        return default if key == "paired_baseline_score" else super().get(key, default)
