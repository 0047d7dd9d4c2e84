import cv2
import numpy as np
import pytest


@pytest.fixture(scope="session")
def film():
    """Films a distant, mottled scene with a camera that turns, by degrees to the left, up and clockwise."""

    def shoot(pan=0.0, tilt=0.0, roll=0.0, *, count=8, size=(240, 180), scene=0, zoom=1):
        noise = np.random.RandomState(scene).randn(700, 1400).astype(np.float32)
        backdrop = (128 + sum(50 * blur * cv2.GaussianBlur(noise, (0, 0), blur) for blur in (2, 6))).clip(0, 255)
        focal, scale = zoom * max(size), zoom * 260
        lens = np.array([[focal, 0, (size[0] - 1) / 2], [0, focal, (size[1] - 1) / 2], [0, 0, 1]])
        frames = []
        for done in np.linspace(-0.5, 0.5, count):
            turn = cv2.Rodrigues(done * np.radians([tilt, -pan, roll]))[0]
            view = np.array([[scale, 0, 700], [0, scale, 350], [0, 0, 1]]) @ turn @ np.linalg.inv(lens)
            frames.append(cv2.warpPerspective(backdrop, view, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP))
        return [frame.astype(np.uint8) for frame in frames]

    return shoot
