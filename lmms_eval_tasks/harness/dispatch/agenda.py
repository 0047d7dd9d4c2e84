"""The order of a run's requests, and when to give up on them.

Nearly all of a request's cost is its frames, and a server keeps the frames of its latest requests. So a clip's other
questions are asked straight after its first has been answered, before any new clip is begun.
"""

import time
from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from typing import Any

# Requests are failing when none has been answered for this long, or when this many have failed before any answer.
PATIENCE_SECONDS = 45
FAILURES_AT_START = 32
# A server may refuse one clip for its content, so it is given up only when it has refused several in a row.
FAILED_CLIPS = 3


class Agenda:
    def __init__(self, requests: Iterable[Any], clip: Callable[[Any], Hashable]) -> None:
        self._clip = clip
        self._unopened: dict[Hashable, list[Any]] = {}  # Clips that the server has not seen, with their questions.
        self._held: dict[Hashable, list[Any]] = {}  # Questions that wait for their clip's first reply.
        self._ready: list[Any] = []  # Questions about frames that the server has.
        for request in requests:
            self._unopened.setdefault(clip(request), []).append(request)

        self._last_answer = time.monotonic()
        self._has_answered = False
        self._failures = 0  # Since the last answer.
        self._failed_clips: set[Hashable] = set()
        self._newly_failed_clips = 0  # Since the last answer.

    def __bool__(self) -> bool:
        """Whether there is a request to take now."""
        return bool(self._ready or self._unopened)

    def take(self, count: int) -> list[Any]:
        """The next requests. They are of one task, as some backends read a whole batch from its first one's task."""
        if self._ready:
            task = self._ready[0].task_name
            matching = (index for index, request in enumerate(self._ready) if request.task_name == task)
            return [self._ready.pop(index - taken) for taken, index in enumerate(list(islice(matching, count)))]
        task = next(iter(self._unopened.values()))[0].task_name
        clips = (clip for clip, questions in self._unopened.items() if questions[0].task_name == task)
        return [self._open(clip) for clip in list(islice(clips, count))]

    def finish(self, request: Any, failed: bool) -> None:
        clip = self._clip(request)
        held = self._held.pop(clip, [])
        if failed:
            self._failures += 1
            self._newly_failed_clips += clip not in self._failed_clips
            self._failed_clips.add(clip)
            if held:  # The server does not have these frames, and other clips tell sooner whether it is down.
                self._unopened[clip] = held
        else:
            self._ready += held
            self._last_answer, self._has_answered = time.monotonic(), True
            self._failures = self._newly_failed_clips = 0

    @property
    def is_failing(self) -> bool:
        """Whether every request has failed for a while."""
        if self._failures >= FAILURES_AT_START and not self._has_answered:
            return True
        return self._failures > 0 and time.monotonic() - self._last_answer > PATIENCE_SECONDS

    @property
    def is_hopeless(self) -> bool:
        return self.is_failing and self._newly_failed_clips >= FAILED_CLIPS

    def _open(self, clip: Hashable) -> Any:
        first, *self._held[clip] = self._unopened.pop(clip)
        return first
