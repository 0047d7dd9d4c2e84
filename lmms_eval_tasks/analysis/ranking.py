"""Which rows are ahead of which, and by how much. The tests are on the primary metric, paired by clip."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from lmms_eval_tasks.analysis.intervals import by_scene, mean_difference
from lmms_eval_tasks.analysis.scores import Row
from lmms_eval_tasks.analysis.significance import LEVEL, above_chance_p, holm, rows_p


def rank(rows: Sequence[Row], chance: float) -> None:
    """The rows are on the same items, best first. A rank is the place by score, which equal scores share."""
    scenes = rows[0].scenes
    right, sizes = {row: by_scene(row.right, scenes) for row in rows}, np.bincount(scenes)
    above_chance = holm([above_chance_p(right[row].mean(1), sizes, chance) for row in rows])
    for row, p in zip(rows, above_chance, strict=True):
        place = 1 + sum(other.accuracy > row.accuracy for other in rows)
        low = row.entry["metrics"][row.first.signature.kind.primary.name]["low"]
        is_above = None if low is None else p < LEVEL and low > chance  # A single scene allows no test.
        row.entry.update(rank=place, chance=chance, above_chance=is_above, ahead_of=[], p_values={})
    pairs = list(combinations(rows, 2))
    p_values = holm([rows_p(right[a], right[b]) for a, b in pairs])
    for (ahead, behind), p in zip(pairs, p_values, strict=True):
        ahead.entry["p_values"][behind.name] = behind.entry["p_values"][ahead.name] = p
        if p < LEVEL:
            ahead.entry["ahead_of"].append(behind.name)


def differences(rows: Sequence[Row], reference: Row) -> list[dict[str, Any]]:
    """Each row's score minus the reference's. `p` depends on that pair alone, and `p_holm` on these pairs alone."""
    found = [_difference(row, reference) for row in rows]
    return [each | {"p_holm": p} for each, p in zip(found, holm([each["p"] for each in found]), strict=True)]


def _difference(row: Row, reference: Row) -> dict[str, Any]:
    _, own, theirs = np.intersect1d(row.first.tally.ids, reference.first.tally.ids, return_indices=True)
    right, against, scenes = row.right[own], reference.right[theirs], row.scenes[own]
    estimate = mean_difference(right.mean(1) - against.mean(1), scenes)
    p = rows_p(by_scene(right, scenes), by_scene(against, scenes))
    return {"difference": estimate["value"], "low": estimate["low"], "high": estimate["high"], "p": p}
