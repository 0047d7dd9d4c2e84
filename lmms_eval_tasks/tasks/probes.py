"""What the probes do to a clip's frames. Each function gets frames that it may change, and the clip's id."""

import math
import random
from collections.abc import Callable
from functools import cache

from PIL import Image, ImageDraw, ImageOps

Frames = list[Image.Image]
FrameChange = Callable[[Frames, str], Frames]


def mirrored(frames: Frames, clip_id: str) -> Frames:
    return [ImageOps.mirror(frame) for frame in frames]


def backwards(frames: Frames, clip_id: str) -> Frames:
    return frames[::-1]


def frozen(frames: Frames, clip_id: str) -> Frames:
    return [frames[0].copy() for _ in frames]


def with_distractor(frames: Frames, clip_id: str) -> Frames:
    """A bright ball crosses the picture. Its heading comes from the id alone, so it says nothing about the label."""
    rng = random.Random(f"distractor {clip_id}")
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
