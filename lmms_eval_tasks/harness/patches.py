"""Every change that the plugin makes to lmms-eval. docs/architecture.md has a row for each.

The harness imports this module in every run, of any task, so it imports the rest only once one of ours is chosen.
"""

from __future__ import annotations

import copy
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial, wraps
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import MethodType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

from lmms_eval_tasks.errors import InputError

if TYPE_CHECKING:
    from lmms_eval_tasks.harness.evaluation import Evaluation
    from lmms_eval_tasks.tasks.task import Doc

TASKS_MODULE = "lmms_eval.tasks"


@contextmanager
def stop_on_error() -> Iterator[None]:
    """The `lmms-eval` command swallows every `Exception` and exits 0. Only `SystemExit` gets through."""
    try:
        yield
    except InputError as error:
        raise SystemExit(f"cameramotion: {error}") from None
    except Exception as error:
        if not any(frame.f_code.co_name == "cli_evaluate" for frame, _ in traceback.walk_stack(None)):
            raise  # A Python caller gets the exception itself.
        traceback.print_exc()
        raise SystemExit(f"cameramotion: the run crashed ({type(error).__name__}), and has no score") from error


def target(owner: Any, name: str) -> Any:
    """What a patch replaces or relies on."""
    if not hasattr(owner, name):
        where = getattr(owner, "__name__", type(owner).__name__)
        raise SystemExit(f"cameramotion: this lmms-eval has no {where}.{name}. Install lmms-eval 0.7.3")
    return getattr(owner, name)


@contextmanager
def replaced(owner: Any, name: str, make: Callable[[Any], Any]) -> Iterator[None]:
    """An attribute is `make(stock)` for a while."""
    stock = target(owner, name)
    setattr(owner, name, make(stock))
    try:
        yield
    finally:
        setattr(owner, name, stock)


def add_task_folders(folders: Sequence[Path]) -> None:
    """Patch `TaskManager` once it is imported. Importing it here would cost seconds in `lmms-eval models`."""

    class PatchOnImport(SourceFileLoader):
        @classmethod
        def find_spec(cls, name: str, path: Any, module: ModuleType | None = None) -> ModuleSpec | None:
            spec = PathFinder.find_spec(name, path) if name == TASKS_MODULE else None
            if spec and spec.origin:
                spec.loader = cls(name, spec.origin)
            return spec

        def exec_module(self, module: ModuleType) -> None:
            super().exec_module(module)
            _patch_task_manager(module, folders)

    if TASKS_MODULE in sys.modules:
        _patch_task_manager(sys.modules[TASKS_MODULE], folders)
    else:
        sys.meta_path.insert(0, PatchOnImport)


def _patch_task_manager(module: ModuleType, folders: Sequence[Path]) -> None:
    task_manager = target(module, "TaskManager")
    stock_initialize, stock_match = target(task_manager, "initialize_tasks"), target(task_manager, "match_tasks")
    index_folder = target(task_manager, "_get_task_and_group")

    def initialize_tasks(manager: Any, include_path: Any = None, include_defaults: bool = True) -> dict[str, Any]:
        index = stock_initialize(manager, include_path, include_defaults)
        for folder in folders if include_defaults else []:
            for name, entry in index_folder(manager, str(folder)).items():
                known = index.setdefault(name, entry)
                if known["type"] == "tag":  # Our tags span both folders, and the harness keeps only the first's tasks.
                    known["task"] = sorted({*known["task"], *entry["task"]})
        return index

    def match_tasks(manager: Any, task_list: list[str]) -> list[str]:
        """The command calls this before it loads the model, which can take minutes: the time to refuse a run."""
        names = stock_match(manager, task_list)
        if any(name.startswith("cameramotion") for name in names):
            with stop_on_error():
                from lmms_eval_tasks.harness.checks import check_early

                check_early(manager.model_name or "")
        return names

    task_manager.initialize_tasks, task_manager.match_tasks = initialize_tasks, match_tasks


@cache
def wrap_evaluate() -> None:
    """A task's YAML sees neither the model nor the command line. `evaluate` sees both."""
    from lmms_eval import evaluator

    stock = target(evaluator, "evaluate")

    @wraps(stock)
    def evaluate(lm: Any, task_dict: Any, **options: Any) -> Any:
        from lmms_eval_tasks.harness.evaluation import Evaluation, our_tasks

        if not (tasks := our_tasks(task_dict)):
            return stock(lm=lm, task_dict=task_dict, **options)
        with stop_on_error(), ExitStack() as patched:
            for task in tasks.values():
                _give_messages(task, lm)
            evaluation = Evaluation(lm, tasks, _command_options() | options)
            _patch_run(patched, evaluation, options.get("response_cache"))
            results = stock(lm=lm, task_dict=task_dict, **options)
            evaluation.finish(results)
        return results

    evaluator.evaluate = evaluate


def _command_options() -> dict[str, Any]:
    """The arguments of `simple_evaluate`, which does not pass the model's on. Without them, nothing is known of it."""
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_code.co_name == "simple_evaluate":
            return {name: frame.f_locals[name] for name in inspect.getargs(frame.f_code).args}
    return {}


def _give_messages(task: Any, lm: Any) -> None:
    """In the checkout, `--tasks cameramotion_vqa` names a folder, whose YAML is loaded as if for a simple backend."""
    from lmms_eval.api import task as tasks

    if not lm.is_simple and type(task) is target(tasks, "ConfigurableTask"):
        task.__class__ = target(tasks, "ConfigurableMessagesTask")


def _patch_run(patched: ExitStack, evaluation: Evaluation, responses: Any) -> None:
    """These last for one call of `evaluate`, and act only on our tasks' requests."""
    patched.enter_context(replaced(evaluation.lm, "generate_until", lambda stock: partial(evaluation.generate, stock)))
    for asked in evaluation.tasks.values():
        patched.enter_context(added_to_docs(asked.task, ["process_results"], asked.about_reply))
        patched.enter_context(added_to_docs(asked.task, ["doc_to_visual", "doc_to_messages"], asked.about_frames))
    if responses:
        # --use_cache would serve a failure's text ever after, and knows a task only by its YAML.
        fingerprints = {name: asked.fingerprint for name, asked in evaluation.tasks.items()}
        patched.enter_context(replaced(responses, "_task_fingerprints", lambda stock: stock | fingerprints))
        patched.enter_context(replaced(responses, "_is_valid_response", lambda stock: partial(_may_cache, stock)))


def generate_of_copy(lm: Any) -> Callable[[list[Any]], list[Any]]:
    """`generate_until` of a shallow copy of the backend, set up for many small calls. Other tasks use the original."""
    from lmms_eval_tasks.harness.unused import is_openai_client

    twin = copy.copy(lm)
    # Only rank 0 draws a progress bar for each call. The ranks must still differ, as some backends name files by them.
    twin._rank = target(lm, "_rank") + lm.world_size
    if hasattr(lm, "adaptive_concurrency"):  # The dispatch adapts, over all the calls.
        twin.adaptive_concurrency = False
    if hasattr(lm, "disable_log_stats"):  # vLLM's counters are running totals, which the harness would add up.
        twin.disable_log_stats = True
    if type(getattr(lm, "client", None)).__name__ == "AsyncOpenAI":
        from openai import DefaultAsyncHttpxClient

        # Each call has its own event loop, which no connection may outlive and no other thread may share.
        fresh = {"http_client": DefaultAsyncHttpxClient(), "default_headers": {"Connection": "close"}}
        twin.client = target(lm.client, "with_options")(**fresh)
    generate = MethodType(type(lm).generate_until, twin)
    return _heeding_finish_reason(twin, generate) if is_openai_client(lm) else generate


def _heeding_finish_reason(twin: Any, generate: Callable[[list[Any]], list[Any]]) -> Callable[[list[Any]], list[Any]]:
    """These backends read only a reply's `content`, and drop a server's word that it cut the reply off.

    Such a reply is counted as having taken its whole budget. Each call has one request.
    """
    from lmms_eval.api.instance import TokenCounts

    from lmms_eval_tasks.harness.completions import spoken_text

    create, budgets_spent = target(twin.client.chat.completions, "create"), []

    def note(response: Any, payload: dict[str, Any]) -> Any:
        for choice in (response.choices or [])[:1]:
            choice.message.content = spoken_text(choice)
            if choice.finish_reason == "length":
                budgets_spent.append(payload.get("max_tokens") or payload["max_completion_tokens"])
        return response

    async def note_later(response: Any, payload: dict[str, Any]) -> Any:
        return note(await response, payload)

    def watched(**payload: Any) -> Any:
        response = create(**payload)
        return note_later(response, payload) if inspect.isawaitable(response) else note(response, payload)

    def generate_one(requests: list[Any]) -> list[Any]:
        budgets_spent.clear()
        [reply] = generate(requests)
        if budgets_spent:
            reply.token_counts = replace(reply.token_counts or TokenCounts(), output_tokens=budgets_spent[-1])
        return [reply]

    twin.client = SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=watched)))
    return generate_one


@contextmanager
def without_call_summaries() -> Iterator[None]:
    """The harness logs a line of timings after each call. They still add up to its table of throughput."""
    from lmms_eval.models.model_utils import gen_metrics

    with replaced(gen_metrics, "eval_logger", lambda stock: SimpleNamespace(info=stock.debug)):
        yield


@contextmanager
def added_to_docs(task: Any, hooks: Sequence[str], about: Callable[[Doc], Mapping[str, Any]]) -> Iterator[None]:
    """The task's hooks, and a user's in their place, get what only the run knows as further keys of each doc."""

    def informed(stock: Callable[..., Any]) -> Callable[..., Any]:
        return lambda doc, *arguments, **options: stock({**doc, **about(doc)}, *arguments, **options)

    with ExitStack() as patched:
        for hook in hooks:
            if hook != "doc_to_messages" or hasattr(task, hook):  # Only a task for a chat backend has it.
                patched.enter_context(replaced(task, hook, informed))
        yield


def _may_cache(stock: Callable[[Any, str], bool], response: Any, request_type: str) -> bool:
    return getattr(response, "may_be_cached", True) and stock(response, request_type)


class RowWithoutDiff(dict[str, Any]):
    """A row of results that hides the table's Diff column, which subtracts a percentage from our fraction."""

    def get(self, key: str, default: Any = None) -> Any:
        return default if key == "paired_baseline_score" else super().get(key, default)
