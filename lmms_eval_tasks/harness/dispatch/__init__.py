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

ByPosition = dict[int, Any]  # Requests or replies, by their position in the harness's call.


def ask(lm: Any, generate: Generate, requests: list[Any], listener: Listener, is_cached: bool = False) -> list[Any]:
    """The replies of `generate`, the backend's `generate_until`, in the order of the requests.

    `is_cached` says that --use_cache has taken out its hits, so that some ranks may not be called at all.
    """
    ours = {index: request for index, request in enumerate(requests) if listener.clip(request) is not None}
    others = {index: request for index, request in enumerate(requests) if index not in ours}
    if not ours:
        return generate(requests)
    replies = _settled(ours, listener)

    calls = calls_for(lm, generate, beside_other_tasks=bool(others))
    if calls is Calls.UNTOUCHED:
        _in_one_call(generate, dict(enumerate(requests)), replies, listener)
    elif calls is Calls.ONE:
        missing = _without(dict(enumerate(requests)), replies)
        if missing or stops_its_server(lm):
            _in_one_call(generate, missing, replies, listener)
    else:
        if calls is Calls.STREAMED:
            answer = partial(streamed, lm, listener)
        else:
            answer = partial(in_batches, lm, listener, filler=requests[0])
        if ranks.are_connected() and not is_cached:
            answer = partial(ranks.share_by_clip, answer, listener, ours.values())
        missing = _without(ours, replies)
        replies.update(zip(missing, answer(list(missing.values())), strict=True))
        if others:  # Last, so that a crash in them loses none of ours.
            _in_one_call(generate, others, replies, listener)
    return [replies[index] for index in range(len(requests))]


def _settled(requests: ByPosition, listener: Listener) -> ByPosition:
    """The replies that need no asking."""
    replies = {}
    for index, request in requests.items():
        if request.metadata.get("__padding_only__"):  # It evens out the ranks' requests, and its reply is dropped.
            replies[index] = ""
        elif (reply := listener.known(request)) is not None:
            replies[index] = reply
    return replies


def _without(requests: ByPosition, replies: ByPosition) -> ByPosition:
    return {index: request for index, request in requests.items() if index not in replies}


def _in_one_call(generate: Generate, requests: ByPosition, replies: ByPosition, listener: Listener) -> None:
    """Add to the replies. Those that are there already stand."""
    for index, reply in zip(requests, checked(generate, list(requests.values())), strict=True):
        if index not in replies:
            replies[index] = listener.received(requests[index], reply)
