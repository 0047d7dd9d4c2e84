"""The one table for a paper: a row for each model, with both tasks side by side."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from lmms_eval_tasks.analysis.boards import Board, Entry
from lmms_eval_tasks.report import cells, differences, tables
from lmms_eval_tasks.report.cells import Number, Result, Row, Table, percent
from lmms_eval_tasks.tasks.kinds import CHOICE, KINDS, MULTI_LABEL, Kind

TASK_HEADINGS = {CHOICE: "4-way VQA", MULTI_LABEL: "multi-label"}

Block = dict[Kind, Board]  # Boards that differ only in their kind, and so share their rows.


def is_paired_probe(board: Board) -> bool:
    """Its score means little without its paired figures, which have a table of their own."""
    return not board.signature.variant.is_guided and tables.is_paired(board)


def is_ablation(board: Board) -> bool:
    """Whether each of its rows stands under a stock run."""
    return all("ablation" in entry for entry in board.entries)


def paper_table(boards: Sequence[Board]) -> Table:
    shown = [board for board in boards if not is_paired_probe(board)]
    layout = _Layout(shown)
    blocks = _blocks([board for board in shown if not is_ablation(board)])
    headings = list(cells.told_apart({_first(block): _heading(_first(block)) for block in blocks}).values())
    rows: list[Row] = []
    for block, heading in zip(blocks, headings, strict=True):
        if len(blocks) > 1:
            rows.append([heading])
        rows += _block_rows(block, layout)
    rows += _ablation_rows(shown, layout)
    title = "Camera-motion results" + (f": {headings[0]}" if len(blocks) == 1 else "")
    return Table(title, layout.columns, rows, _notes(boards, shown, blocks), cells.signatures(shown), layout.groups)


class _Layout:
    """The model's name and then, for each kind of task, the rank and the scores."""

    def __init__(self, boards: Sequence[Board]) -> None:
        self.kinds = [kind for kind in KINDS.values() if any(board.signature.kind is kind for board in boards)]
        self.is_ranked = any(board.chance is not None for board in boards)
        self.columns, self.groups = ["model"], [""]
        for kind in self.kinds:
            own = ["#"] * self.is_ranked + [metric.heading for metric in kind.scores]
            self.columns += own
            self.groups += [TASK_HEADINGS[kind]] * len(own)

    def row(self, name: str, scores: dict[Kind, Row], ranks: dict[Kind, cells.Cell] | None = None) -> Row:
        row: Row = [name]
        for kind in self.kinds:
            own = scores.get(kind, [])
            row += [(ranks or {}).get(kind, "")] * self.is_ranked + own + [""] * (len(kind.scores) - len(own))
        return row


def _blocks(boards: list[Board]) -> list[Block]:
    blocks: list[Block] = []
    for board in sorted(boards, key=lambda board: (board.signature.variant.name, bool(board.signature.ablation))):
        kind = board.signature.kind
        free = (block for block in blocks if kind not in block and _setting(_first(block)) == _setting(board))
        if block := next(free, None):
            block[kind] = board
        else:
            blocks.append({kind: board})
    return blocks


def _setting(board: Board) -> Hashable:
    """What was asked, and how: all but the kind and its wording."""
    signature, asked = board.signature, frozenset(board.runs[0].records)
    return signature._replace(task=signature.variant.name, version="", prompt=signature.prompt_origin), asked


def _first(block: Block) -> Board:
    return next(iter(block.values()))


def _heading(board: Board) -> str:
    return ", ".join(filter(None, [board.signature.variant.name, cells.scope(board)]))


def _block_rows(block: Block, layout: _Layout) -> Iterator[Row]:
    models: dict[str, dict[Kind, Entry]] = defaultdict(dict)
    for kind, board in block.items():
        for entry in board.entries:
            models[entry["model"]][kind] = entry
    for model, entries in models.items():
        scores = {kind: _scores(block[kind], entry) for kind, entry in entries.items()}
        ranks = {kind: tables.rank(entry) for kind, entry in entries.items()}
        yield layout.row(model + " *" * any(entry["notes"] for entry in entries.values()), scores, ranks)
    for kind, board in block.items():
        for entry in board.reported:
            yield layout.row(entry["model"], {kind: _scores(board, entry, may_be_best=False)})
    chances: dict[Kind, Row] = {
        kind: [Number(percent(board.chance))] for kind, board in block.items() if board.chance is not None
    }
    if chances:
        yield layout.row("chance", chances)


def _scores(board: Board, entry: Entry, may_be_best: bool = True) -> Row:
    """To fit a page, only the primary score has its interval, and a row of seeds has its spread instead."""
    kind = board.signature.kind
    rivals = [other for other in board.entries if cells.has_standing(board, other)]
    row: Row = []
    for metric in kind.scores:
        estimate = entry["metrics"][metric.name]
        detail = cells.spread(estimate) or (cells.interval(estimate) if metric is kind.primary else "")
        text = cells.score(estimate).text
        is_best = may_be_best and len(rivals) > 1 and entry in rivals
        is_best = is_best and text == percent(max(other["metrics"][metric.name]["value"] for other in rivals))
        row.append(Number(text, detail, is_best))
    return row


def _ablation_rows(boards: list[Board], layout: _Layout) -> Iterator[Row]:
    """They have no rank and are never the best: each is compared only with its own model's stock run."""
    models: dict[tuple[str, Hashable], dict[str, dict[Kind, Result]]] = defaultdict(lambda: defaultdict(dict))
    for stock, ablated in differences.ablation_groups(boards):
        changes = models[f"Ablations of {stock.entry['model']}: {_heading(stock.board)}", _setting(stock.board)]
        for result in (stock, *ablated):
            changes[result.change][stock.board.signature.kind] = result
    for (heading, _), changes in models.items():
        yield [heading]
        for change, results in changes.items():
            name = change + " *" * any(entry["notes"] for _, entry in results.values())
            yield layout.row(name, {kind: _scores(*result, may_be_best=False) for kind, result in results.items()})
            tests = {kind: entry["ablation"] for kind, (_, entry) in results.items() if "ablation" in entry}
            if tests:
                yield layout.row("difference", {kind: [cells.difference(test)] for kind, test in tests.items()})


def _notes(boards: Sequence[Board], shown: list[Board], blocks: list[Block]) -> list[str]:
    entries = [entry for board in shown for entry in board.entries]
    ranked = {board.signature.kind for board in shown if board.chance is not None}
    probes = dict.fromkeys(board.signature.variant.name for board in boards if board not in shown)
    legend = {
        tables.UNITS: True,
        tables.RANK: ranked,
        "Multi-label chance is the best constant answer.": MULTI_LABEL in ranked,
        "Rows under different headings are not ranked together.": len(blocks) > 1,
        "A difference is paired with the model's stock run.": any("ablation" in entry for entry in entries),
        tables.REPORTED: any(board.reported for board in shown),
        f"The probes ({', '.join(probes)}) have tables of their own.": probes,
    }
    sentences = [sentence for sentence, applies in legend.items() if applies]
    return [" ".join([*sentences, *cells.seed_notes(entries)]), *cells.flags(entries)]
