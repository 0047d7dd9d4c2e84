"""The order of frames, from the names of their files."""

import re
from itertools import pairwise

from lmms_eval_tasks.errors import some


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts `2.jpg` before `10.jpg`."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name.casefold()))]


def doubtful_order(names: list[str]) -> str:
    """Why natural order may not be the order in which these frames were filmed. Empty if there is no doubt."""
    patterns = {re.sub(r"\d+", "#", name): name for name in names}
    if len(patterns) > 1 and "#" in "".join(patterns):  # A stray picture would pass for a frame.
        return f"they are not named alike ({some(patterns.values(), 3)})"
    as_decimals = [list(map(float, re.findall(r"\d+(?:\.\d+)?", name))) for name in names]
    if as_decimals != sorted(as_decimals):  # 0.5 and 0.25 could be times or counters.
        return "their numbers may be decimals"
    fields = [field for field in zip(*(re.findall(r"\d+", name) for name in names), strict=True) if len(set(field)) > 1]
    counters = [list(map(int, field)) for field in fields]
    if len(counters) > 1 and counters[-1][:2] in ([0, 1], [1, 2]) and counters[-1].count(counters[-1][0]) > 1:
        return "their count starts again, as if the folder held several clips"
    if counters and _wraps(counters[0]):
        return "their counter or clock may have wrapped round"
    return ""


def _wraps(numbers: list[int]) -> bool:
    """Whether sorted numbers leap from the start of a counter to its end, or from one o'clock to twelve."""
    steps = list(pairwise(numbers))
    counts_up = any(b - a <= 1 for a, b in steps)
    return counts_up and any((a, b) in ((1, 12), (0, 23)) or 9000 < b - a < b < 10_000 for a, b in steps)
