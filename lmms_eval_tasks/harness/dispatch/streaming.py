"""Asking an API: a new request goes out whenever a reply comes in, so the server is never left idle."""

import logging
import signal
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from threading import local
from typing import Any

from lmms_eval_tasks.harness.dispatch.agenda import Agenda
from lmms_eval_tasks.harness.dispatch.concurrency import Concurrency
from lmms_eval_tasks.harness.dispatch.replies import Listener, Replies
from lmms_eval_tasks.harness.patches import generate_of_copy, without_call_summaries

logger = logging.getLogger("cameramotion")
SILENCE_SECONDS = 60


def streamed(lm: Any, listener: Listener, requests: list[Any]) -> list[Any]:
    agenda, thread = Agenda(requests, listener.clip), local()
    under_way: dict[Future[tuple[bool, float]], Any] = {}

    def ask_one(request: Any) -> tuple[bool, float]:
        """Whether it failed, and the seconds that it took. The thread saves the reply, so Ctrl-C cannot lose it."""
        if not hasattr(thread, "generate"):
            thread.generate = generate_of_copy(lm)
        start = time.monotonic()
        [reply] = thread.generate([request])
        return replies.add(request, reply), time.monotonic() - start

    with (
        closing(Replies(lm, listener, requests)) as replies,
        closing(Concurrency(lm)) as concurrency,
        without_call_summaries(),
        _threads(concurrency.most) as pool,
    ):
        timeout: float | None = SILENCE_SECONDS
        while agenda or under_way:
            # Failures can come sooner than answers, so the requests under way have the last word.
            if agenda.is_hopeless and not under_way:
                raise replies.outage()
            while agenda and len(under_way) < (1 if agenda.is_failing else concurrency.now):
                [request] = agenda.take(1)
                under_way[pool.submit(ask_one, request)] = request
            done, _ = wait(under_way, timeout, FIRST_COMPLETED)
            if not done:
                logger.warning("No reply after %d s. Unless the model is that slow, check its address", timeout)
            timeout = None
            for future in done:
                failed, seconds = future.result()
                agenda.finish(under_way.pop(future), failed)
                concurrency.observe(failed, seconds)
    return replies.in_order()


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """On Ctrl-C, the requests under way are waited for, as they have been paid for. A second one ends the process."""
    with ThreadPoolExecutor(count) as pool:
        try:
            yield pool
        except KeyboardInterrupt:
            handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
            logger.warning(
                "Waiting for the replies that are under way. Press Ctrl-C again to stop at once. "
                "To finish the run later, set CAMERAMOTION_RESUME to its --output_path"
            )
            pool.shutdown()
            signal.signal(signal.SIGINT, handler)
            raise
