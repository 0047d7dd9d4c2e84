"""The subject: a jointed figure who steps, sways and gestures with no regard for the camera."""

import math
from random import Random

import numpy as np

from lmms_eval_tasks.data.synthetic import materials as m
from lmms_eval_tasks.data.synthetic.raster import Face, Paint
from lmms_eval_tasks.data.synthetic.scenes import BOLD, PALE, shadow

SKINS = [(245, 205, 175), (222, 170, 130), (175, 120, 85), (125, 85, 60)]
HAIR = [(45, 35, 30), (110, 70, 40), (205, 165, 90), (170, 170, 175)]
TROUSERS = [(60, 85, 135), (65, 65, 75), (165, 140, 105)]


def build_person(seed: int, pace: float, times: np.ndarray) -> list[Face]:
    """The figure's shadow and limbs in drawing order, at these seconds. It walks at up to `pace` metres a second."""
    rng = Random(seed)
    shirt = Paint(rng.choice([m.PRINT, m.PLAID]), rng.choice(BOLD), rng.choice([*PALE, (40, 45, 70)]))
    trousers, shoes = Paint(m.DENIM, rng.choice(TROUSERS), PALE[1]), Paint(m.SKIN, HAIR[0])
    skin = Paint(m.SKIN, rng.choice(SKINS))

    def swing(middle: float, reach: float) -> np.ndarray:
        return middle + reach * np.sin(rng.uniform(2.5, 6) * times + rng.uniform(0, math.tau))

    bearing, distance = rng.uniform(0, math.tau), pace * rng.uniform(0.4, 1)
    ground = np.outer(times - 0.5, [distance * math.cos(bearing), 0, distance * math.sin(bearing)])
    hips = ground + np.outer(swing(0.92, 0.02), [0, -1, 0])
    lean = swing(0, 0.07)
    neck = hips - _bone(0.54, lean)
    stride = swing(0, 0.1 + 0.3 * distance)
    legs, arms = [], []
    for side in (-1, 1):
        hip = hips + side * _bone(0.09, math.pi / 2)
        knee = hip + _bone(0.44, side * (0.08 + stride), side * stride)
        ankle = knee + _bone(0.43, side * 0.5 * stride)
        legs += [_limb(ankle, ankle + _bone(0.05, side), 0.13, shoes)]
        legs += [_limb(knee, ankle, 0.135, trousers), _limb(hip, knee, 0.18, trousers)]
        shoulder = neck + _bone(0.2, lean + side * 1.2)
        raised = swing(rng.uniform(0.3, 0.6), 0.22)
        bent = side * (raised + swing(rng.uniform(-1.2, 2), 0.6))
        elbow = shoulder + _bone(0.28, side * raised, -0.2)
        wrist = elbow + _bone(0.25, bent, -0.4)
        arms += [_limb(shoulder, elbow, 0.125, shirt), _limb(wrist, wrist + _bone(0.08, bent), 0.08, skin)]
        arms += [_limb(elbow, wrist, 0.1, shirt)]
    nod = lean + swing(0, 0.15)
    head = _limb(neck - _bone(0.22, nod), neck - _bone(0.11, nod), 0.2, Paint(m.HEAD, skin.main, rng.choice(HAIR)))
    torso = _limb(neck + _bone(0.14, lean), hips - _bone(0.08, lean), 0.4, shirt)
    shade = shadow(0, 0.45)
    shade = shade._replace(quad=shade.quad + ground[:, None] * [[0], [0], [1]])
    return [shade, *legs, _limb(neck - _bone(0.08, nod), neck, 0.1, skin), torso, head, *arms]


def _bone(length: float, sideways: float | np.ndarray, away: float | np.ndarray = 0) -> np.ndarray:
    """A vector that hangs straight down until it is swung to the right and away from the camera, in radians."""
    parts = np.sin(sideways) * np.cos(away), np.cos(sideways) * np.cos(away), np.sin(away)
    return length * np.stack(np.broadcast_arrays(*parts), axis=-1)


def _limb(start: np.ndarray, end: np.ndarray, width: float, paint: Paint) -> Face:
    """A rounded card that reaches a little past both joints, so that it overlaps the next one."""
    along = (end - start) / np.linalg.norm(end - start, axis=1, keepdims=True)
    across, overlap = width * along[:, [1, 0, 2]] * [1, -1, 0], 0.4 * width * along
    return Face(np.stack([across, end - start + 2 * overlap, start - overlap - across / 2], axis=1), paint)
