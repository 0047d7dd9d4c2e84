"""One question about a clip, and a reply to it once it has been read."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from functools import cache
from typing import Any, NamedTuple

from lmms_eval_tasks.motion.taxonomy import LETTERS, PRIMITIVES, Labels, ordered

Answer = str | Labels  # A letter or a label set. An empty one is no answer.
Key = tuple[str, int]
Texts = tuple[str, ...]


class Item(NamedTuple):
    """What is needed to score a reply."""

    id: str
    rotation: int  # Of the options, in the circular probe.
    scene: str | None
    gold: Answer
    labels: Labels
    options: Texts  # Empty in the multi-label task.
    cue: Labels | None  # What a guided prompt says of the motion.

    @classmethod
    def from_doc(cls, doc: Mapping[str, Any]) -> Item:
        """From a task's doc or a logged sample, which share these keys."""
        options, cue = tuple(doc["options"]), None if doc["cue"] is None else tuple(doc["cue"])
        letter = doc["gold"] if options else ""
        return _item(doc["id"], doc["rotation"], doc["scene"], letter, tuple(doc["labels"]), options, cue)

    def as_json(self) -> dict[str, Any]:
        """The keys that `from_doc` reads."""
        cue = None if self.cue is None else ordered(self.cue)
        return self._asdict() | {"gold": as_json(self.gold), "labels": ordered(self.labels), "cue": cue}

    @property
    def key(self) -> Key:
        return self.id, self.rotation


@cache  # Every model's log repeats the same items, which are checked and kept once.
def _item(
    clip_id: str, rotation: int, scene: str | None, letter: str, labels: Texts, options: Texts, cue: Texts | None
) -> Item:
    if not {*labels, *(cue or ())}.issubset(PRIMITIVES) or (options and letter not in LETTERS):
        raise ValueError("its gold is no answer to this task")
    truth, stated = frozenset(labels), None if cue is None else frozenset(cue)
    return Item(str(clip_id), int(rotation), scene, letter or truth, truth, options, stated)


class Status(str, Enum):
    ANSWERED = "answered"
    UNANSWERED = "unanswered"  # The model's own finished words hold no answer.
    UNFINISHED = "unfinished"  # Empty, one character repeated, or cut off before an answer.
    FAILED = "failed"  # The request failed, and the text is not the model's.

    @property
    def is_final(self) -> bool:
        """Whether the model has had its say, so that asking again would gain nothing."""
        return self in (Status.ANSWERED, Status.UNANSWERED)


class Length(NamedTuple):
    """How many tokens a reply took, and how many it was allowed. Either may be unknown."""

    tokens: int | None = None
    budget: int | None = None

    @property
    def cut_off(self) -> bool:
        return self.tokens is not None and self.budget is not None and self.tokens >= self.budget


class Record(NamedTuple):
    item: Item
    reply: str | Labels  # A classifier gives labels, which need no reading.
    parsed: Answer
    status: Status
    length: Length = Length()

    @property
    def correct(self) -> bool:
        return self.parsed == self.item.gold


def as_json(answer: Answer) -> str | list[str] | None:
    return ordered(answer) if isinstance(answer, frozenset) else answer or None


def from_json(answer: str | list[str] | None) -> Answer:
    return frozenset(answer) if isinstance(answer, list) else answer or ""


def describe(key: Key) -> str:
    return f"{key[0]} (rotation {key[1]})" if key[1] else key[0]
