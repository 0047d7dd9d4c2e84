"""Work on every clip, on all cores, with progress."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
R = TypeVar("R")


def for_each(work: Callable[[T], R], clips: Sequence[T], doing: str) -> list[R]:
    """The results in order. Threads suffice, as the decoders and OpenCV release the GIL. An error stops the rest."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 32)) as pool:
        results, pause = pool.map(work, clips), 0.1 if sys.stderr.isatty() else 30  # A log file keeps every update.
        return list(tqdm(results, doing, len(clips), unit="clip", delay=1, mininterval=pause, leave=False))
