"""Work on many clips or files, on all cores, with progress."""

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


def in_processes(work: Callable[[T], R], items: Sequence[T], most: int) -> Iterable[R]:
    """The results in order, for work that holds the GIL. With `most` below 2, this process does it."""
    if min(most, len(items)) < 2:
        return map(work, items)
    from joblib import Parallel, cpu_count, delayed

    workers = Parallel(min(most, len(items), cpu_count()), return_as="generator")
    return workers(delayed(_in_folder)(os.getcwd(), work, item) for item in items)


def _in_folder(folder: str, work: Callable[[T], R], item: T) -> R:
    """Processes are reused, and would go on reading relative paths from the folder in which they started."""
    os.chdir(folder)
    return work(item)


def with_progress(items: Iterable[T], doing: str, total: int, unit: str) -> Iterable[T]:
    """Shows a bar once the work has taken a second."""
    pause = 0.1 if sys.stderr.isatty() else 30  # A log file keeps every update.
    return tqdm(items, doing, total, unit=unit, delay=1, mininterval=pause, leave=False)
