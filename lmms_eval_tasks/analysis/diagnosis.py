"""Why a model fails. In the 4-way task, a model's prediction is the primitives of the option that it chose."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from lmms_eval_tasks.motion.taxonomy import LETTERS, OPPOSITE, PRIMITIVES, STATIC, Labels, is_valid
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.items import Record

ROTATION_FOR = {"truck": "pan", "crane": "tilt"}
TRANSLATION_FOR = {"pan": "truck", "tilt": "crane"}


class Fault(NamedTuple):
    title: str
    possible: Callable[[Labels], bool]  # With this gold.
    made: Callable[[Labels, Labels], bool]  # With this gold and this prediction.


@cache
def _moves(labels: Labels) -> set[str]:
    return {label.partition("-")[0] for label in labels}


def _swap(title: str, stand_in: dict[str, str]) -> Fault:
    def made(gold: Labels, said: Labels) -> bool:
        return any(stand_in.get(move) in _moves(said - gold) for move in _moves(gold) - _moves(said))

    return Fault(title, lambda gold: not _moves(gold).isdisjoint(stand_in), made)


FAULTS = {
    "rotation_for_translation": _swap("pan for truck, tilt for crane", ROTATION_FOR),
    "translation_for_rotation": _swap("truck for pan, crane for tilt", TRANSLATION_FOR),
    "direction_flipped": Fault(
        "direction flipped",
        lambda gold: gold != STATIC,
        lambda gold, said: any(OPPOSITE.get(label) in said - gold for label in gold - said),
    ),
    "static_missed": Fault("static missed", lambda gold: gold == STATIC, lambda _, said: "static" not in said),
    "static_invented": Fault("static invented", lambda gold: gold != STATIC, lambda _, said: "static" in said),
    "impossible_set": Fault("impossible set", lambda _: True, lambda _, said: not is_valid(said)),
}


def diagnose(run: Run) -> dict[str, Any]:
    records = list(run.records.values())
    pairs = Counter((record.item.labels, run.signature.kind.named(record)) for record in records)
    sizes = Counter(len(record.item.labels) for record in records)
    right = Counter(len(record.item.labels) for record in records if record.correct)
    return {
        "primitives": _primitives(pairs),
        "accuracy_by_size": {str(size): right[size] / sizes[size] for size in sorted(sizes)},
        "mistaken_for": _mistaken_for(pairs),
        "faults": _faults(pairs),
        "letters": _letters(records) if run.signature.kind.has_options else None,
    }


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _primitives(pairs: Counter[tuple[Labels, Labels]]) -> dict[str, dict[str, float | None]]:
    hits, predicted, support = (dict.fromkeys(PRIMITIVES, 0) for _ in range(3))
    for (gold, said), times in pairs.items():
        for counts, labels in ((hits, gold & said), (predicted, said), (support, gold)):
            for label in labels:
                counts[label] += times
    return {
        name: {
            "precision": _share(hits[name], predicted[name]),
            "recall": _share(hits[name], support[name]),
            "f1": _share(2 * hits[name], predicted[name] + support[name]),
            "support": support[name],
            "hits": hits[name],
        }
        for name in PRIMITIVES
    }


def _mistaken_for(pairs: Counter[tuple[Labels, Labels]]) -> dict[str, dict[str, int]]:
    """For each primitive that was missed, the wrong ones that were named in the same reply, most frequent first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (gold, said), times in pairs.items():
        for missed in gold - said:
            for named in sorted(said - gold) or ["nothing"]:
                counts[missed][named] += times
    return {name: dict(counts[name].most_common()) for name in PRIMITIVES if name in counts}


def _faults(pairs: Counter[tuple[Labels, Labels]]) -> dict[str, float | None]:
    """Each fault's rate among the answered clips on which it can be made."""
    verdicts = [(_verdicts(gold, said), times) for (gold, said), times in pairs.items() if said]
    possible, made = Counter[str](), Counter[str]()
    for verdict, times in verdicts:
        for name, is_made in verdict:
            possible[name] += times
            made[name] += times * is_made
    return {name: _share(made[name], possible[name]) for name in FAULTS}


@cache
def _verdicts(gold: Labels, said: Labels) -> list[tuple[str, bool]]:
    return [(name, fault.made(gold, said)) for name, fault in FAULTS.items() if fault.possible(gold)]


def _letters(records: list[Record]) -> dict[str, dict[str, float]]:
    chosen, gold = Counter(record.parsed for record in records), Counter(record.item.gold for record in records)
    return {
        letter: {"chosen": chosen[letter] / len(records), "gold": gold[letter] / len(records)} for letter in LETTERS
    }
