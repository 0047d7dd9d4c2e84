"""Clips whose frames can be told apart wherever they arrive: the colour of a frame says which it is."""

import json
import re
import string

import av
import numpy as np
from PIL import Image

CLIPS = "abc"
NUMBERS = string.digits + string.ascii_letters + "+-"  # One character for each of up to 64 frames.
# Swapping the channels changes a frame's name, and a video range mix-up moves a colour by more than the tolerance.
COLOURS = {
    clip + number: (20 + 30 * (frame % 8), 35 + 90 * row, 250 - 24 * (frame // 8))
    for row, clip in enumerate(CLIPS)
    for frame, number in enumerate(NUMBERS)
}
TOLERANCE = 5


def stamped_set(folder, frames):
    manifest = folder / "clips.jsonl"
    if not manifest.exists():
        for clip in CLIPS:
            (folder / clip).mkdir(parents=True)
            for frame, number in enumerate(NUMBERS[: max(frames, 2)]):
                Image.new("RGB", (336, 336), COLOURS[clip + number]).save(folder / clip / f"{frame}.jpg", quality=95)
        rows = ({"id": clip, "video": clip, "labels": ["static"]} for clip in CLIPS)
        manifest.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return manifest


def name_colour(rgb):
    distances = np.abs(np.array([*COLOURS.values()]) - np.asarray(rgb, float)).max(axis=1)
    return [*COLOURS][distances.argmin()] if distances.min() <= TOLERANCE else "??"


def name_image(image):
    return name_colour(np.asarray(image)[0, 0, :3])


def name_tensor(corner, mean=0.5, std=0.5):
    """From the three normalised values of a frame's first pixel."""
    return name_colour((corner.float().numpy() * std + mean) * 255)


def name_video(path):
    with av.open(path) as container:
        return [name_image(frame.to_image()) for frame in container.decode(video=0)]


def reply(names):
    """What every stand-in model answers, so that a reply given to the wrong request shows too."""
    return f"</think>saw[{' '.join(names)}]"


def frames_in(text, clip):
    """A reply's frame numbers, with ? for a frame that is discoloured or from another clip. None for no reply."""
    if not (match := re.search(r"saw\[(.*?)\]", text)):
        return None
    return "".join(name[1] if name[0] == CLIPS[clip] else "?" for name in match[1].split())
