"""The comparison as one HTML page that needs no network."""

import base64
import json
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from lmms_eval_tasks.analysis.boards import Board
from lmms_eval_tasks.analysis.significance import LEVEL
from lmms_eval_tasks.data.cache import cached
from lmms_eval_tasks.data.clips import Clip
from lmms_eval_tasks.data.frames import decode
from lmms_eval_tasks.data.video import write_preview
from lmms_eval_tasks.data.workers import for_each
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES, ordered
from lmms_eval_tasks.report import tables
from lmms_eval_tasks.runs.gold import Gold
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.items import Answer, Record
from lmms_eval_tasks.tasks.variants import BASE, GUIDED

logger = logging.getLogger("cameramotion")

DATA_BYTES = 22_000_000  # With the tables, this keeps the page under 25 MB.
REPLY_BYTES = 6_000_000
MOST_CLIPS = 1500  # In the browser of each board: more than the release's test split has.


def write_page(boards: list[Board], gold: Gold, path: Path) -> None:
    texts: dict[str, int] = {}  # Replies repeat, so each is stored once.
    browsed = [board for board in boards if board.signature.variant in (BASE, GUIDED) and _scored(board)]
    data: dict[str, Any] = {
        "primitives": PRIMITIVES,
        "boards": [_board_data(board, board in browsed, texts) for board in boards],
        "texts": _shortened(list(texts)),
    }
    data["clips"] = _previews(browsed, gold, DATA_BYTES - _size(data))
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = environment.get_template("page.html").render(
        boards=boards, browsed=browsed, tables=tables, primitives=PRIMITIVES, level=LEVEL, data=Markup(_json(data))
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8", errors="replace")


def _json(value: Any) -> str:
    """With no `<`, so that no reply can end the script element."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _size(value: Any) -> int:
    return len(_json(value).encode(errors="replace"))


def _scored(board: Board) -> list[Run]:
    """Failed runs stay out: a failure's text can quote an API key."""
    return [run for run in board.runs if not run.tally.withheld]


def _hardest(board: Board) -> list[str]:
    """The ids of the clips, those that most models got wrong first."""
    wrong = Counter(dict.fromkeys(board.runs[0].tally.ids, 0))
    wrong.update(record.item.id for run in _scored(board) for record in run.records.values() if not record.correct)
    return [clip_id for clip_id, _ in wrong.most_common(MOST_CLIPS)]


def _board_data(board: Board, browsed: bool, texts: dict[str, int]) -> dict[str, Any]:
    def text(value: Answer) -> int:
        return texts.setdefault(value if isinstance(value, str) else ", ".join(ordered(value)), len(texts))

    def item(records: Sequence[Record]) -> dict[str, Any]:
        about = records[0].item
        replies = [[text(record.parsed), text(record.reply)] for record in records]
        fields = {"id": about.id, "gold": text(about.gold), "labels": ordered(about.labels), "replies": replies}
        return fields | {"options": about.options, "cue": None if about.cue is None else ordered(about.cue)}

    runs = _scored(board)
    diagnoses = [entry["diagnosis"] for entry in board.entries if "diagnosis" in entry]
    return {
        "models": [run.name for run in runs],
        "diagnoses": [{name: diagnosis[name] for name in ("primitives", "mistaken_for")} for diagnosis in diagnoses],
        "items": [item([run.records[clip_id, 0] for run in runs]) for clip_id in _hardest(board)] if browsed else [],
        "hash": board.signature.hash,
    }


def _shortened(texts: list[str]) -> list[str]:
    """If they do not all fit, the longest lose their middle: a reply's answer is at its start or its end."""
    kept = 2000  # At each end.
    while True:
        short = [text if len(text) <= 2 * kept + 5 else f"{text[:kept]} […] {text[-kept:]}" for text in texts]
        if kept == 1 or _size(short) <= REPLY_BYTES:
            return short
        kept //= 2


def _previews(boards: list[Board], gold: Gold, room: int) -> dict[str, str]:
    """Videos in base64 by data hash and id, the hardest first, for as long as they fit."""
    wanted: dict[str, Clip] = {}
    for board in boards:
        try:
            clips = {clip.id: clip for clip in gold.behind(board.signature, board.runs[0].data).clips}
        except InputError as error:
            logger.warning("The page will play no clips: %s", error)
            continue
        wanted |= {f"{board.signature.hash}/{key}": clips[key] for key in _hardest(board) if key in clips}
    previews = {}
    for key, file in zip(wanted, for_each(_preview, list(wanted.values()), "Encoding clips"), strict=True):
        video = base64.b64encode(file.read_bytes()).decode()
        if (room := room - len(key) - len(video)) < 0:
            break
        previews[key] = video
    return previews


def _preview(clip: Clip) -> Path:
    def encode(path: Path) -> None:
        write_preview(path, [decode(picture.read()) for picture in clip.pictures])

    return cached("previews", clip.content, encode, ".mp4")
