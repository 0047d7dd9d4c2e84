"""What the probes do to a clip's frames. Each function gets frames that it may change, and the clip's id."""

import math
import random
from collections.abc import Callable
from functools import cache

from PIL import Image, ImageDraw, ImageOps

Frames = list[Image.Image]
FrameChange = Callable[[Frames, str], Frames]
BALL_SIZE, BALL_TRAVEL = 0.26, 0.45  # As shares of the frame's shorter side.


def mirrored(frames: Frames, clip_id: str) -> Frames:
    return [ImageOps.mirror(frame) for frame in frames]


def backwards(frames: Frames, clip_id: str) -> Frames:
    return frames[::-1]


def frozen(frames: Frames, clip_id: str) -> Frames:
    return [frames[0].copy() for _ in frames]


def with_distractor(frames: Frames, clip_id: str) -> Frames:
    """A bright ball crosses the picture. Its heading comes from the id alone, so it says nothing about the label."""
    (width, height), (heading, across, down) = frames[0].size, ball_path(clip_id)
    ball, travel = _ball(round(BALL_SIZE * min(width, height))), BALL_TRAVEL * min(width, height)
    left, top = width * across - ball.width / 2, height * down - ball.width / 2
    for index, frame in enumerate(frames):
        along = travel * (index / (len(frames) - 1) - 0.5)
        frame.paste(ball, (round(left + along * math.cos(heading)), round(top + along * math.sin(heading))), ball)
    return frames


def ball_path(clip_id: str) -> tuple[float, float, float]:
    """Its heading, in radians clockwise from rightwards, and its midpoint, as shares of the width and the height."""
    rng = random.Random(f"distractor {clip_id}")
    return rng.uniform(0, math.tau), rng.uniform(0.4, 0.6), rng.uniform(0.4, 0.6)


@cache
def _ball(diameter: int) -> Image.Image:
    ball = Image.new("RGBA", (diameter + 1, diameter + 1))
    for wedge, colour in enumerate(("red", "white", "blue", "yellow") * 2):
        ImageDraw.Draw(ball).pieslice((0, 0, diameter, diameter), 45 * wedge, 45 * (wedge + 1), colour, "black")
    return ball
