"""Hand a run's requests to the backend clip by clip, and save each reply as it arrives.

The harness makes one call with every request, task by task, and keeps nothing until the call returns. Here the calls
are smaller and in another order, but the backend's own code still builds, batches and sends every request.
"""

from functools import partial
from typing import Any

from lmms_eval_tasks.harness.dispatch import ranks
from lmms_eval_tasks.harness.dispatch.batches import in_batches
from lmms_eval_tasks.harness.dispatch.calling import Calls, Generate, calls_for, checked, stops_its_server
from lmms_eval_tasks.harness.dispatch.replies import Listener
from lmms_eval_tasks.harness.dispatch.streaming import streamed


def ask(lm: Any, generate: Generate, requests: list[Any], listener: Listener, is_cached: bool = False) -> list[Any]:
    """The replies of `generate`, the backend's `generate_until`, in the order of the requests.

    `is_cached` says that --use_cache has taken out its hits, so that some ranks may not be called at all.
    """
    ours = {index: request for index, request in enumerate(requests) if listener.clip(request) is not None}
    others = {index: request for index, request in enumerate(requests) if index not in ours}
    if not ours:
        return generate(requests)
    replies = {index: reply for index, request in ours.items() if (reply := _settled(request, listener)) is not None}

    calls = calls_for(lm, generate, beside_other_tasks=bool(others))
    if calls in (Calls.ONE, Calls.UNTOUCHED):
        asked = {
            index: request for index, request in enumerate(requests) if calls is Calls.UNTOUCHED or index not in replies
        }
        given = checked(generate, list(asked.values())) if asked or stops_its_server(lm) else []
        for index, reply in zip(asked, given, strict=True):
            if index not in replies:
                replies[index] = listener.received(requests[index], reply)
        return [replies[index] for index in range(len(requests))]

    missing = {index: request for index, request in ours.items() if index not in replies}
    if calls is Calls.STREAMED:
        answer = partial(streamed, lm, listener)
    else:
        answer = partial(in_batches, lm, listener, filler=requests[0])
    if ranks.are_connected() and not is_cached:
        answer = partial(ranks.share_by_clip, answer, listener, ours.values())
    replies.update(zip(missing, answer(list(missing.values())), strict=True))
    if others:  # Last, as a crash in them then loses none of ours.
        replies.update(zip(others, checked(generate, list(others.values())), strict=True))
    return [replies[index] for index in range(len(requests))]


def _settled(request: Any, listener: Listener) -> Any | None:
    """A reply that needs no asking. Padding evens out the ranks' numbers of requests, and its reply is dropped."""
    return "" if request.metadata.get("__padding_only__") else listener.known(request)
