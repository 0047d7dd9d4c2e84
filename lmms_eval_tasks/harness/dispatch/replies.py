"""The replies of a call to `ask`, as they arrive."""

import sys
from collections.abc import Hashable
from threading import Lock
from typing import Any, Protocol

from lmms_eval.api.instance import unwrap_generation_output
from tqdm import tqdm

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.harness.dispatch.calling import fails_silently

LOG_SECONDS = 30  # A log file keeps every update of a progress bar.


class Listener(Protocol):
    def clip(self, request: Any) -> Hashable | None:
        """Equal for requests with identical frames. None for another task's request."""

    def known(self, request: Any) -> Any | None:
        """The reply from an earlier run."""

    def received(self, request: Any, reply: Any) -> Any:
        """Save a reply, and return it cleaned. Another task's reply is returned as it is."""

    def failed(self, reply: Any) -> bool:
        """Whether the reply is the backend's text for a failed request."""


class Replies:
    def __init__(self, lm: Any, listener: Listener, requests: list[Any]) -> None:
        self._listener, self._requests, self._lock = listener, requests, Lock()
        self._by_request: dict[int, Any] = {}
        self._fails_silently, self._last_failure = fails_silently(lm), ""
        pause = 0.1 if sys.stderr.isatty() else LOG_SECONDS
        self._progress = tqdm(total=len(requests), desc="Model Responding", disable=lm.rank != 0, mininterval=pause)

    def add(self, request: Any, reply: Any) -> bool:
        """Save a reply, from any thread. Returns whether the request failed."""
        with self._lock:
            reply = self._listener.received(request, reply)
            self._by_request[id(request)] = reply
            self._progress.update()
            text, _ = unwrap_generation_output(reply)
            if failed := self._listener.failed(reply) or (self._fails_silently and not text):
                self._last_failure = text or "an empty reply, for the reason in the log above"
        return failed

    def close(self) -> None:
        self._progress.close()

    def in_order(self) -> list[Any]:
        return [self._by_request[id(request)] for request in self._requests]

    def outage(self) -> InputError:
        return InputError(
            f"every request is failing, so the run was stopped. The last one gave: {self._last_failure}\n"
            "Check the server, its address and the key. To keep the replies saved so far, run again with "
            "CAMERAMOTION_RESUME set to the --output_path"
        )
