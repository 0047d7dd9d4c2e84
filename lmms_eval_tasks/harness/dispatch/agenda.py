"""The order of a run's requests, and when to give up on them.

Nearly all of a request's cost is its frames, and a server keeps the frames of its latest requests. So a clip's other
questions are asked straight after its first has been answered, before any new clip is begun.

The end of a run is the exception. A slow first reply would hold up its clip's other questions when there is nothing
else left to ask. So the last clips are begun early, as many as have been seen to overtake one slow reply.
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
# Clips that are begun early must stay in the server's cache. Below the least, replies are merely out of step.
LEAST_EARLY_CLIPS = 8
MOST_EARLY_CLIPS = 80


class Agenda:
    def __init__(self, requests: Iterable[Any], clip: Callable[[Any], Hashable]) -> None:
        self._clip = clip
        self._unopened: dict[Hashable, list[Any]] = {}  # Clips that the server has not seen, with their questions.
        self._held: dict[Hashable, list[Any]] = {}  # Questions that wait for their clip's first reply.
        self._ready: list[Any] = []  # Questions about frames that the server has.
        for request in requests:
            self._unopened.setdefault(clip(request), []).append(request)

        self._places: dict[Hashable, int] = {}  # The order in which the clips were begun.
        self._first_replies = 0
        self._early_clips = 0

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
        is_near_the_end = 0 < len(self._unopened) <= self._early_clips
        if self._ready and not is_near_the_end:
            task = self._ready[0].task_name
            matching = (index for index, request in enumerate(self._ready) if request.task_name == task)
            return [self._ready.pop(index - taken) for taken, index in enumerate(list(islice(matching, count)))]
        task = next(iter(self._unopened.values()))[0].task_name
        clips = (clip for clip, questions in self._unopened.items() if questions[0].task_name == task)
        return [self._open(clip) for clip in list(islice(clips, count))]

    def finish(self, request: Any, failed: bool) -> None:
        clip = self._clip(request)
        if clip in self._held:
            self._note_first_reply(clip)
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
        self._places[clip] = self._first_replies + len(self._held) - 1
        return first

    def _note_first_reply(self, clip: Hashable) -> None:
        overtaken_by = self._first_replies - self._places[clip]
        if overtaken_by >= LEAST_EARLY_CLIPS:
            self._early_clips = min(max(self._early_clips, overtaken_by), MOST_EARLY_CLIPS)
        self._first_replies += 1
