"""Work on every clip, on all cores, with progress."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
R = TypeVar("R")


def for_each(work: Callable[[T], R], items: Sequence[T], doing: str, unit: str = "clip") -> list[R]:
    """The results in order. Threads suffice, as the decoders and OpenCV release the GIL. An error stops the rest."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 32)) as pool:
        return list(with_progress(pool.map(work, items), doing, len(items), unit))


def with_progress(items: Iterable[T], doing: str, total: int, unit: str) -> Iterable[T]:
    """Shows a bar once the work has taken a second."""
    pause = 0.1 if sys.stderr.isatty() else 30  # A log file keeps every update.
    return tqdm(items, doing, total, unit=unit, delay=1, mininterval=pause, leave=False)
