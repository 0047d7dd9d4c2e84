"""Work on many clips or files, on all cores, with progress."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController
from tqdm import tqdm

T = TypeVar("T")
R = TypeVar("R")


def for_each(work: Callable[[T], R], items: Sequence[T], doing: str, unit: str = "clip") -> list[R]:
    """The results in order. Threads suffice, as the decoders and OpenCV release the GIL. An error stops the rest."""
    with one_blas_thread(), ThreadPoolExecutor(min(os.cpu_count() or 1, 32)) as pool:
        return list(with_progress(pool.map(work, items), doing, len(items), unit))


def one_blas_thread() -> AbstractContextManager[object]:
    """A clip's matrices are small. More threads gain nothing, and beside a busy core make a fit six times as slow.

    The limit is the whole process's, so a pool's owner sets it before the pool's threads start.
    """
    return _native_libraries().limit(limits=1, user_api="blas")


@cache  # Finding them takes about as long as a fit.
def _native_libraries() -> ThreadpoolController:
    return ThreadpoolController()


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
