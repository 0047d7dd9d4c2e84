"""Changes to a clip whose effect on the truth is known. Each is written once, for frames and labels together."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageOps

from lmms_eval_tasks import taxonomy
from lmms_eval_tasks.taxonomy import STATIC, Labels

Frames = list[Image.Image]


class Probe(NamedTuple):
    frames: Callable[[Frames, str], Frames]  # From the frames and the clip's id.
    labels: Callable[[Labels], Labels]


def with_distractor(frames: Frames, clip_id: str) -> Frames:
    """A bright ball crosses the picture. Its heading comes from the id alone, so it says nothing about the label."""
    rng = random.Random(f"distractor {clip_id}")
    width, height = frames[0].size
    radius, travel, heading = 0.13 * min(width, height), 0.45 * min(width, height), rng.uniform(0, math.tau)
    middle_x, middle_y = width * rng.uniform(0.4, 0.6), height * rng.uniform(0.4, 0.6)
    changed = [frame.copy() for frame in frames]
    for index, frame in enumerate(changed):
        along = travel * (index / (len(frames) - 1) - 0.5)
        x, y = middle_x + along * math.cos(heading), middle_y + along * math.sin(heading)
        draw, box = ImageDraw.Draw(frame), (x - radius, y - radius, x + radius, y + radius)
        for wedge, colour in enumerate(("red", "white", "blue", "yellow") * 2):
            draw.pieslice(box, 45 * wedge, 45 * (wedge + 1), colour, outline="black")
    return changed


PROBES = {
    "mirror": Probe(lambda frames, _: [ImageOps.mirror(frame) for frame in frames], taxonomy.mirror),
    "reverse": Probe(lambda frames, _: frames[::-1], taxonomy.reverse),
    "freeze": Probe(lambda frames, _: [frames[0].copy() for _ in frames], lambda _: STATIC),
    "distractor": Probe(with_distractor, lambda labels: labels),
    "blind": Probe(lambda frames, _: [], lambda labels: labels),
}
