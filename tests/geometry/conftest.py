from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np
import pytest


@cache
def backdrop(scene):
    noise = np.random.RandomState(scene).randn(700, 1400).astype(np.float32)
    return (128 + sum(50 * blur * cv2.GaussianBlur(noise, (0, 0), blur) for blur in (2, 6))).clip(0, 255)


@pytest.fixture(scope="session")
def film():
    """Films a distant, mottled scene with a camera that turns, by degrees to the left, up and clockwise.

    `zoom` lengthens its lens throughout, and `growth` from the first frame to the last.
    """

    def shoot(pan=0.0, tilt=0.0, roll=0.0, *, count=8, size=(240, 180), scene=0, zoom=1, growth=1):
        focal, scale = zoom * max(size), zoom * 260
        frames = []
        for done in np.linspace(-0.5, 0.5, count):
            now = focal * growth ** (done + 0.5)
            lens = np.array([[now, 0, (size[0] - 1) / 2], [0, now, (size[1] - 1) / 2], [0, 0, 1]])
            turn = cv2.Rodrigues(done * np.radians([tilt, -pan, roll]))[0]
            view = np.array([[scale, 0, 700], [0, scale, 350], [0, 0, 1]]) @ turn @ np.linalg.inv(lens)
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            frames.append(cv2.warpPerspective(backdrop(scene), view, size, flags=flags))
        return [frame.astype(np.uint8) for frame in frames]

    return shoot


@pytest.fixture(scope="session")
def write():
    """Saves grey frames as a video."""

    def save(path, frames, rate=8, times=None, crf="15"):
        with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as container:
            stream = container.add_stream("libx264", rate=Fraction(rate), options={"crf": crf, "preset": "veryfast"})
            stream.height, stream.width = frames[0].shape
            if times is not None:
                stream.codec_context.time_base = Fraction(1, 1000)
            for index, picture in enumerate(frames):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "gray")
                frame.pts = index if times is None else round(1000 * times[index])
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return path

    return save
