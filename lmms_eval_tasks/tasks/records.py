"""One question, one reply, and how the reply was read. The harness and offline scoring both go through `judge`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from lmms_eval_tasks.motion.taxonomy import LETTERS, PRIMITIVES, Labels, ordered
from lmms_eval_tasks.replies import MOST_CHARACTERS, is_failure, parse_choice, parse_labels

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


class Record(NamedTuple):
    item: Item
    reply: str | Labels  # A classifier gives labels, which need no reading.
    parsed: Answer
    status: str  # answered, unanswered, empty or failed

    @property
    def correct(self) -> bool:
        return self.parsed == self.item.gold

    @property
    def good(self) -> bool:
        """Whether the model really replied, so that asking again would gain nothing."""
        return self.status in ("answered", "unanswered")


def judge(item: Item, reply: str | Labels | None) -> Record:
    if isinstance(reply, frozenset):
        return Record(item, reply, reply, "answered" if reply else "unanswered")
    text = (reply or "").strip()
    return Record(item, text, *_read(text, item.options))


@lru_cache(maxsize=2**14)  # Most replies are one of a few short texts.
def _read(reply: str, options: Texts) -> tuple[Answer, str]:
    nothing: Answer = "" if options else frozenset()
    if not reply:
        return nothing, "empty"
    if len(reply) > MOST_CHARACTERS or is_failure(reply):
        return nothing, "failed"
    parsed = parse_choice(reply, options) if options else parse_labels(reply)
    return (parsed, "answered") if parsed else (nothing, "unanswered")


def as_json(answer: Answer) -> str | list[str] | None:
    return ordered(answer) if isinstance(answer, frozenset) else answer or None


def item_fields(item: Item) -> dict[str, Any]:
    """The keys that `Item.from_doc` reads."""
    cue = None if item.cue is None else ordered(item.cue)
    return item._asdict() | {"gold": as_json(item.gold), "labels": ordered(item.labels), "cue": cue}


def describe(key: Key) -> str:
    return f"{key[0]} (rotation {key[1]})" if key[1] else key[0]
