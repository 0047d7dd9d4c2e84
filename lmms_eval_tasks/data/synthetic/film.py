"""Film a shot: draw its scene and subject in order, and add the flaws of a real camera to a hard one."""

import cv2
import numpy as np

from lmms_eval_tasks.data.synthetic.raster import SIZE, draw, projection
from lmms_eval_tasks.data.synthetic.scenes import Prop, build_scene
from lmms_eval_tasks.data.synthetic.shots import Shot, subject_faces

SHUTTER = 0.5  # The share of the time between frames for which it is open.


def render(shot: Shot) -> np.ndarray:
    """The shot's RGB frames, as N x 336 x 336 x 3 bytes. It is safe to call from many threads."""
    rng = np.random.RandomState(shot.seed)  # Unlike Generator's, its stream is the same in every NumPy.
    cameras = projection(shot.poses, shot.fov)
    shell, props, _ = build_scene(shot.scene)
    subject = Prop(0, 0.5, subject_faces(shot.seed, shot.hard, shot.times) if shot.subject else [])

    # Things in separate circles hide each other in the order of their tangents' lengths, wherever the eye is.
    x, _, z = shot.poses[:, :3, 3].mean(axis=0)
    props = sorted([*props, subject], key=lambda prop: prop.radius**2 - abs(prop.spot - complex(x, z)) ** 2)
    focus = next(index for index, prop in enumerate(props) if prop is subject)
    behind, before = ([face for prop in part for face in prop.faces] for part in (props[:focus], props[focus:]))

    frames = np.zeros((len(cameras), SIZE, SIZE, 4), np.uint8)
    draw(frames, shell + behind, cameras, contrast=rng.uniform(0.35, 0.7) if shot.hard else 1)
    if defocus := rng.uniform(0.5, 1.5) if shot.hard else shot.defocus:
        for frame in frames:
            cv2.GaussianBlur(frame, (0, 0), defocus, dst=frame)
    draw(frames, before, cameras)
    clip = np.stack([cv2.cvtColor(frame, cv2.COLOR_RGBA2RGB) for frame in frames])
    if shot.hard:
        _degrade(clip, cameras @ shot.poses[0] @ [0, 0, shot.depth, 1], rng)
    return clip


def _degrade(clip: np.ndarray, centre: np.ndarray, rng: np.random.RandomState) -> None:
    """Add motion blur along the track of the scene's centre, exposure flicker and sensor noise."""
    streaks = SHUTTER * np.gradient(centre[:, :2] / centre[:, 2:], axis=0)
    grain = rng.uniform(0.03, 0.07)  # Times random bytes: a deviation of 2 to 5 grey levels.
    for frame, streak in zip(clip, streaks, strict=True):
        x, y = np.outer(streak.clip(-7, 7), np.linspace(-0.5, 0.5, 16))
        kernel = np.histogram2d(y, x, bins=np.arange(-3.5, 4))[0]
        blurred = cv2.filter2D(frame, -1, kernel / kernel.sum())
        noise = np.frombuffer(rng.bytes(frame.size), np.uint8).reshape(frame.shape)
        cv2.addWeighted(blurred, rng.uniform(0.94, 1.06), noise, grain, -127.5 * grain, dst=frame)
