"""What several processes must agree on."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from torch import distributed

from lmms_eval_tasks.harness.dispatch.replies import Listener


def are_connected() -> bool:
    return distributed.is_available() and distributed.is_initialized() and distributed.get_world_size() > 1


def are_in_step(lm: Any) -> bool:
    """The ranks of tensor-parallel vLLM merge their batches, so a rank that makes one batch more waits for ever."""
    return getattr(lm, "_tp_world_size", 1) > 1


def any_in_step(lm: Any, holds: bool) -> bool:
    """Whether it holds on this rank, or on any that is in step with it."""
    if not are_in_step(lm):
        return holds
    [holds_anywhere] = lm._run_tp_synced([holds], lambda merged: [any(merged)] * len(merged))
    return holds_anywhere


def share_by_clip(
    answer: Callable[[list[Any]], list[Any]],
    listener: Listener,
    examples: Iterable[Any],
    requests: list[Any],
) -> list[Any]:
    """The replies to this rank's requests, with all the questions about a clip answered by one rank.

    The harness deals out items in turn, which scatters the circular probe's four questions about a clip. Every rank
    must call this, with `examples` that hold a request of each task.
    """
    example_of = {request.task_name: request for request in examples}
    by_clip = defaultdict(list)
    for rank, sent in enumerate(_gather([_without_functions(request) for request in requests])):
        for position, request in enumerate(sent):
            by_clip[listener.clip(request)].append(((rank, position), request))

    shares: list[dict[tuple[int, int], Any]] = [{} for _ in range(distributed.get_world_size())]
    for questions in by_clip.values():
        min(shares, key=len).update(questions)
    share = shares[distributed.get_rank()]
    replies = answer([_with_functions(request, example_of[request.task_name]) for request in share.values()])

    gathered = _gather(dict(zip(share, replies, strict=True)))
    by_origin = {origin: reply for answered in gathered for origin, reply in answered.items()}
    # This rank scores its own items, so its listener must hear of their replies, whoever gave them.
    rank = distributed.get_rank()
    return [listener.received(request, by_origin[rank, position]) for position, request in enumerate(requests)]


def _gather(value: Any) -> list[Any]:
    values = [None] * distributed.get_world_size()
    distributed.all_gather_object(values, value)
    return values


def _without_functions(request: Any) -> Any:
    """A request holds a method of its task, which cannot be sent to another process."""
    portable = copy.copy(request)
    portable.arguments = tuple(None if callable(argument) else argument for argument in request.arguments)
    return portable


def _with_functions(request: Any, example: Any) -> Any:
    pairs = zip(request.arguments, example.arguments, strict=True)
    request.arguments = tuple(local if callable(local) else sent for sent, local in pairs)
    return request
