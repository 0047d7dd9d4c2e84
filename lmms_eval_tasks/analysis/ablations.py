"""A run with other frames or another prompt, beside the same model's stock run."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from lmms_eval_tasks.analysis.pairing import partner
from lmms_eval_tasks.analysis.ranking import differences
from lmms_eval_tasks.analysis.scores import Row
from lmms_eval_tasks.tasks.signature import Signature
from lmms_eval_tasks.tasks.variants import BUILT_IN


def pair_ablations(rows: Sequence[Row]) -> None:
    """A user's own probe is another task, and is paired as the probes are."""
    ablations: dict[Row, list[Row]] = defaultdict(list)
    stock_rows = [row for row in rows if not row.first.signature.ablation]
    for row in rows:
        signature = row.first.signature
        if not signature.ablation or signature.variant.name not in BUILT_IN:
            continue
        alike = [other for other in stock_rows if _setting(other.first.signature) == _setting(signature)]
        if stock := partner(row, alike):
            ablations[stock].append(row)
        else:
            row.entry["notes"].append("not paired: that needs exactly one stock run with the same model arguments")
    for stock, ablated in ablations.items():
        score = stock.entry["metrics"][stock.first.signature.kind.primary.name]
        for row, change, difference in zip(ablated, _changes(ablated), differences(ablated, stock), strict=True):
            row.entry["ablation"] = {"of": stock.name, "change": change, "stock": score, **difference}


def _setting(signature: Signature) -> Signature:
    """What an ablation leaves as it is."""
    return signature._replace(prompt="", frames="", pixels="")


def _changes(rows: Sequence[Row]) -> list[str]:
    """What each row changes, with whatever tells two own prompts, or two runs of one, apart."""
    changes = {row: row.first.signature.ablation for row in rows}
    for detail in (
        lambda row: row.first.task if row.first.task != row.first.signature.task else "",
        lambda row: row.first.signature.pixels or row.first.signature.prompt,
        lambda row: row.name,
    ):
        times = Counter(changes.values())
        changes |= {row: f"{text} ({detail(row)})" for row, text in changes.items() if times[text] > 1 and detail(row)}
    return list(changes.values())
