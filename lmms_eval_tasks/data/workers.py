"""Work on every clip, on all cores, with progress."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
R = TypeVar("R")


def for_each(work: Callable[[T], R], clips: Sequence[T], doing: str) -> list[R]:
    """The results in order. Threads suffice, as the decoders and OpenCV release the GIL. An error stops the rest."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 32)) as pool:
        return list(tqdm(pool.map(work, clips), doing, len(clips), unit="clip", delay=1, leave=False))
