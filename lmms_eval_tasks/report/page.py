"""The comparison as one HTML page that needs no network."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from lmms_eval_tasks.analysis.boards import Board
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES
from lmms_eval_tasks.report import cases, cells, differences, tables
from lmms_eval_tasks.runs.gold import Gold

PAGE_BYTES = 25_000_000  # What most mail servers take.
SPARE_BYTES = 100_000  # For what is written after the room has been shared out, such as the notes on what was cut.


def write_page(boards: list[Board], gold: Gold, path: Path) -> None:
    def page(data: str, limits: dict[Board, list[str]]) -> bytes:
        return render("page.html", boards, primitives=list(PRIMITIVES), limits=limits, data=Markup(data))

    data, limits = cases.browser_data(boards, gold, PAGE_BYTES - SPARE_BYTES - len(page("", {})))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(page(cases.as_json(data), limits))


def render(template: str, boards: list[Board], **context: Any) -> bytes:
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.globals.update(cells=cells, differences=differences, tables=tables)
    text = environment.get_template(template).render(boards=boards, names=cells.board_names(boards), **context)
    return text.encode(errors="replace")
