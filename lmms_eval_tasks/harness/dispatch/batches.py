"""Asking a backend that answers one batch at a time."""

from contextlib import closing
from typing import Any

from lmms_eval_tasks.harness.dispatch import ranks
from lmms_eval_tasks.harness.dispatch.agenda import Agenda
from lmms_eval_tasks.harness.dispatch.calling import checked
from lmms_eval_tasks.harness.dispatch.replies import Listener, Replies
from lmms_eval_tasks.harness.patches import generate_of_copy, without_call_summaries


def in_batches(lm: Any, listener: Listener, requests: list[Any], filler: Any) -> list[Any]:
    """`filler` is any request. It is asked in vain while another rank, in step with this one, has batches left."""
    agenda, generate, size = Agenda(requests, listener.clip), generate_of_copy(lm), _batch_size(lm)
    with closing(Replies(lm, listener, requests)) as replies, without_call_summaries():
        while ranks.any_in_step(lm, bool(agenda)):
            if not agenda:
                generate([filler])
                continue
            if agenda.is_hopeless:
                raise replies.outage()
            batch = agenda.take(size)
            for request, reply in zip(batch, checked(generate, batch), strict=True):
                agenda.finish(request, failed=replies.add(request, reply))
    return replies.in_order()


def _batch_size(lm: Any) -> int:
    """How many requests the backend works on at once."""
    sizes = (getattr(lm, name, None) for name in ("batch_size_per_gpu", "batch_size", "num_concurrent"))
    return max((size for size in sizes if isinstance(size, int) and size > 0), default=1)
