"""The order in which a backend is asked."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

GROUP = 16


def ask(lm: Any, generate: Callable[[list[Any]], list[Any]], requests: list[Any], listener: Any) -> list[Any]:
    """One task at a time: some backends fetch a whole batch's frames from its first request's task."""
    replies = [listener.known(request) for request in requests]
    waiting: dict[str, list[int]] = defaultdict(list)
    for index, request in enumerate(requests):
        if replies[index] is None:
            waiting["" if listener.clip(request) is None else request.task_name].append(index)
    for task, indices in waiting.items():
        size = GROUP if task else len(indices)
        for start in range(0, len(indices), size):
            group = indices[start : start + size]
            for index, reply in zip(group, generate([requests[index] for index in group]), strict=True):
                replies[index] = listener.received(requests[index], reply)
    return replies
