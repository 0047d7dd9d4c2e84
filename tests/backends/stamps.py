"""Clips whose frames can be told apart wherever they arrive: the colour of a frame's corner says which it is."""

import re

import av
import numpy as np
from PIL import Image

from lmms_eval_tasks.data.demo import render_set

CLIPS = 3
# No colour is another with its channels swapped, and a video range mix-up moves one by more than the tolerance.
COLOURS = {
    f"{'abc'[clip]}{frame}": (20 + 30 * frame, 35 + 90 * clip, 250) for clip in range(CLIPS) for frame in range(8)
}
TOLERANCE = 5


def stamped_set(folder):
    manifest = render_set(folder, CLIPS, seed=0)
    for file, colour in zip(sorted(folder.glob("clips/*/*.jpg")), COLOURS.values(), strict=True):
        frame = Image.open(file)
        frame.paste(colour, (0, 0, 96, 96))
        frame.save(file, quality=95)
    return manifest


def name_colour(rgb):
    return next((name for name, colour in COLOURS.items() if np.allclose(rgb, colour, atol=TOLERANCE)), "??")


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
    return "".join(name[1] if name[0] == "abc"[clip] else "?" for name in match[1].split())
