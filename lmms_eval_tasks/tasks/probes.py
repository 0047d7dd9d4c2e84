"""Changes to a clip whose effect on the truth is known. Each is written once, for frames and labels together."""

import math
import random
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageOps

from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.motion import taxonomy
from lmms_eval_tasks.motion.taxonomy import STATIC, Labels

Frames = list[Image.Image]


class Probe(NamedTuple):
    frames: Callable[[Iterator[Image.Image], str], Frames]  # From fresh frames, which it may change, and the clip's id.
    labels: Callable[[Labels], Labels]


def frozen(fresh: Iterator[Image.Image], _: str) -> Frames:
    first = next(fresh)
    return [first.copy() for _ in range(FRAMES)]


def with_distractor(fresh: Iterator[Image.Image], clip_id: str) -> Frames:
    """A bright ball crosses the picture. Its heading comes from the id alone, so it says nothing about the label."""
    frames, rng = list(fresh), random.Random(f"distractor {clip_id}")
    width, height = frames[0].size
    ball, travel, heading = _ball(round(0.26 * min(width, height))), 0.45 * min(width, height), rng.uniform(0, math.tau)
    left, top = (side * rng.uniform(0.4, 0.6) - ball.width / 2 for side in (width, height))
    for index, frame in enumerate(frames):
        along = travel * (index / (len(frames) - 1) - 0.5)
        frame.paste(ball, (round(left + along * math.cos(heading)), round(top + along * math.sin(heading))), ball)
    return frames


@cache
def _ball(diameter: int) -> Image.Image:
    ball = Image.new("RGBA", (diameter + 1, diameter + 1))
    for wedge, colour in enumerate(("red", "white", "blue", "yellow") * 2):
        ImageDraw.Draw(ball).pieslice((0, 0, diameter, diameter), 45 * wedge, 45 * (wedge + 1), colour, "black")
    return ball


PROBES = {
    "mirror": Probe(lambda frames, _: [ImageOps.mirror(frame) for frame in frames], taxonomy.mirror),
    "reverse": Probe(lambda frames, _: list(frames)[::-1], taxonomy.reverse),
    "freeze": Probe(frozen, lambda _: STATIC),
    "distractor": Probe(with_distractor, lambda labels: labels),
    "blind": Probe(lambda frames, _: [], lambda labels: labels),
}
