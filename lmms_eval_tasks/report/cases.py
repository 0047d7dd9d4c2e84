"""What the page's browser shows: each clip with every model's reply, cut down only as far as the page's size needs."""

import json
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from lmms_eval_tasks.analysis.boards import Board, Entry
from lmms_eval_tasks.motion.taxonomy import LETTERS, PRIMITIVES, ordered
from lmms_eval_tasks.report.previews import Items, add_videos
from lmms_eval_tasks.runs.gold import Gold
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.items import Answer, Key, Record, Status, describe
from lmms_eval_tasks.tasks.kinds import Kind

# When not all fits, these shares of the room are kept from the videos.
ITEMS_SHARE = 0.5  # For the items, each with its replies at their shortest.
REPLIES_SHARE = 0.25
FEWEST_KEPT = 60  # Characters at each end of a reply.
NO_ANSWER = {Status.FAILED: "request failed", Status.UNFINISHED: "unfinished"}


def browser_data(boards: list[Board], gold: Gold, room: int) -> tuple[dict[str, Any], dict[Board, list[str]]]:
    """The data for the page's script, in at most `room` bytes, and for each board what had to be left out."""
    hardest = [_hardest_first(board) for board in boards]
    most = max(map(len, hardest))
    while True:
        replies, readings = _Pool(), _Pool()
        shown = [_board(board, keys[:most], replies, readings) for board, keys in zip(boards, hardest, strict=True)]
        data = {"primitives": PRIMITIVES, "boards": shown, "readings": list(readings)}
        shortest = size([_cut(reply, FEWEST_KEPT) for reply in replies])
        if size(data) + shortest <= ITEMS_SHARE * room or most <= 1:
            break
        most = most * 2 // 3
    for_replies = min(size(list(replies)), max(shortest, REPLIES_SHARE * room))
    items = {board: part["items"] for board, part in zip(boards, shown, strict=True)}
    data["videos"] = add_videos(items, gold, room - size(data) - for_replies)
    data["replies"] = _shortened(list(replies), room - size(data))
    cut = {number for number, reply in enumerate(data["replies"]) if reply not in replies}
    return data, {board: list(_limits(board, items[board], cut)) for board in boards}


def _limits(board: Board, items: Items, cut: set[int]) -> Iterator[str]:
    if len(items) < (total := board.entries[0]["items"]):
        yield f"To limit its size, the page has only the {len(items)} hardest of {total} items. The tables count all."
    if count := sum(number in cut for item in items for number in item["replies"]):
        yield f"To limit the page's size, the middle of {count} long replies is cut. The samples files have them whole."
    if not board.signature.variant.is_blind and (count := sum(item["video"] is None for item in items)):
        yield f"{count} of {len(items)} items have no video: the page's size limit was reached, or the data not found."


def as_json(value: Any) -> str:
    """With no `<`, so that no reply can end the script element."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def size(value: Any) -> int:
    return len(as_json(value).encode(errors="replace"))


class _Pool(dict[Any, int]):
    """Replies repeat, so each is stored once and referred to by its number."""

    def number(self, value: Hashable) -> int:
        return self.setdefault(value, len(self))


def _scored(board: Board) -> list[tuple[Entry, Run]]:
    return [(entry, run) for entry, run in zip(board.entries, board.runs, strict=True) if "diagnosis" in entry]


def _hardest_first(board: Board) -> list[Key]:
    wrong = Counter[Key]()
    for _, run in _scored(board):
        for key, record in run.records.items():
            wrong[key] += not record.correct
    return [key for key, _ in wrong.most_common()]


def _board(board: Board, keys: list[Key], replies: _Pool, readings: _Pool) -> dict[str, Any]:
    scored, kind = _scored(board), board.signature.kind

    def item(key: Key) -> dict[str, Any]:
        records = [run.records[key] for _, run in scored]
        asked = records[0].item
        options = [f"({letter}) {text}" for letter, text in zip(LETTERS, asked.options, strict=False)]
        return {
            "id": asked.id,
            "name": describe(key),
            "gold": _text(asked.gold),
            "labels": ordered(asked.labels),
            "options": options,
            "cue": None if asked.cue is None else ordered(asked.cue),
            "replies": [replies.number(_reply(record)) for record in records],
            "readings": [readings.number(_reading(kind, record)) for record in records],
            "video": None,
        }

    return {
        "models": [entry["model"] for entry, _ in scored],
        "diagnoses": [entry["diagnosis"] for entry, _ in scored],
        "items": list(map(item, keys)),
        "frames": board.signature.frame_count,
    }


def _text(answer: Answer) -> str:
    return answer if isinstance(answer, str) else ", ".join(ordered(answer))


def _reply(record: Record) -> str:
    """The text of a failed request can quote an API key, so it stays out."""
    return "" if record.status == Status.FAILED else _text(record.reply)


def _reading(kind: Kind, record: Record) -> tuple[str, tuple[str, ...]]:
    """What the reply was read as, and the primitives that this stands for."""
    return _text(record.parsed) or NO_ANSWER.get(record.status, "no answer"), tuple(ordered(kind.named(record)))


def _shortened(replies: list[str], room: float) -> list[str]:
    """If they do not all fit, the longest are cut, all to one length."""
    short, kept = replies, max(map(len, replies), default=0) // 2
    while (needed := size(short)) > room and kept > FEWEST_KEPT:
        kept = max(FEWEST_KEPT, int(kept * min(room / needed, 0.95)))
        short = [_cut(reply, kept) for reply in replies]
    return short


def _cut(reply: str, kept: int) -> str:
    """It loses its middle, as its answer is at its start or its end."""
    mark = f" [… {len(reply) - 2 * kept} characters cut …] "
    return reply if len(reply) <= 2 * kept + len(mark) else reply[:kept] + mark + reply[-kept:]
