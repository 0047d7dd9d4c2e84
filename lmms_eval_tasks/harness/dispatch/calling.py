"""How each backend may be called without harm."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.harness.dispatch import ranks

Generate = Callable[[list[Any]], list[Any]]

# Backends go by the module that holds their `generate_until`, which covers aliases and subclasses.
KNOWN_PACKAGES = ("lmms_eval.models.", "lmms_eval_tasks.")
API_CLIENTS = ("async_openai", "gemini", "openai")
STOP_THEIR_SERVER = ("llava_sglang", "srt_api")  # At the end of a call.
ONE_CALL = (
    *STOP_THEIR_SERVER,
    "batch_gpt4",  # Each call is a job that may take a day.
    *("async_hf_model", "nanovlm"),  # They share a call among their GPUs.
    *("cambrians", "cambrians_vsc", "cambrians_vsc_streaming", "cambrians_vsr"),  # They start loaders for each call.
    "dummy",  # It times a call, and writes down the last one's figures.
)
FAIL_SILENTLY = ("gpt4v", "qwen_vl_api", "reka")
SHARDED_WEIGHTS = ("FSDP", "DEEPSPEED")


class Calls(Enum):
    STREAMED = auto()  # One request a call, from several threads.
    BATCHES = auto()  # One batch a call.
    ONE = auto()  # One call in the harness's order, without the requests whose replies are known.
    UNTOUCHED = auto()  # The harness's own call, as the ranks may wait for one another in ways that we cannot match.


def calls_for(lm: Any, generate: Generate, beside_other_tasks: bool) -> Calls:
    module = type(lm).generate_until.__module__
    is_known = module.startswith(KNOWN_PACKAGES) and getattr(generate, "__func__", None) is type(lm).generate_until
    if lm.world_size > 1:
        is_sharded = getattr(getattr(lm, "accelerator", None), "distributed_type", None) in SHARDED_WEIGHTS
        if is_sharded or not is_known or (ranks.are_in_step(lm) and beside_other_tasks):
            return Calls.UNTOUCHED
    backend = _name(lm)
    has_tools = getattr(lm, "mcp_client", None) is not None  # Their folder is removed at the end of a call.
    if backend in ONE_CALL or has_tools or not is_known:
        return Calls.ONE
    return Calls.STREAMED if backend in API_CLIENTS else Calls.BATCHES


def stops_its_server(lm: Any) -> bool:
    """Such a backend is called even with nothing to ask, or its server would outlive the run."""
    return _name(lm) in STOP_THEIR_SERVER


def fails_silently(lm: Any) -> bool:
    """Whether the backend returns an empty reply for a request that failed."""
    return _name(lm) in FAIL_SILENTLY


def checked(generate: Generate, requests: list[Any]) -> list[Any]:
    """The harness pairs replies with requests by position, so one too many would shift all that follow."""
    replies = generate(requests)
    if len(replies) != len(requests):
        raise InputError(
            f"the backend gave {len(replies)} replies to {len(requests)} requests, so they cannot be matched. "
            "Its log above may say why"
        )
    return replies


def _name(lm: Any) -> str:
    return type(lm).generate_until.__module__.rpartition(".")[2]
