"""Label a video's seconds with the reference model, where there are no poses."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor

import numpy as np

from lmms_eval_tasks.geometry import label_second, measure
from lmms_eval_tasks.importing.doubts import Doubt, doubt_of
from lmms_eval_tasks.importing.seconds import ClipFrames, Verdict, map_ahead
from lmms_eval_tasks.motion.taxonomy import Labels


def label_from_pixels(seconds: Iterable[ClipFrames], pool: Executor) -> Iterator[Verdict]:
    return map_ahead(pool, lambda second: Verdict(second.start, _outcome(second)), seconds)


def _outcome(second: ClipFrames) -> Labels | Doubt:
    if not second.is_whole:
        return Doubt.SHORT
    measured = label_second(second.start, second.start + 1, second.times, second.pictures)
    if measured.degrees is None:
        return Doubt.CUT if measured.problem == "cut" else Doubt.NO_TEXTURE
    if measured.zoom != 1:  # It is named static, and is easily taken for a dolly.
        return Doubt.ZOOM
    # The model gives only a total, so it is asked about the first half too, to see a move that turns back.
    half = measure(second.pictures[: len(second.pictures) // 2 + 1]).motion or measured.degrees
    return doubt_of(np.array([half, np.subtract(measured.degrees, half)]), second.span) or measured.labels
