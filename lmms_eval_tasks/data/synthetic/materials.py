"""Procedural textures. Their channels are amounts of a main colour, an accent and white, so one serves any palette."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

TEXELS = 256
MAIN, ACCENT, WHITE = np.eye(3, dtype=np.float32)
Y, X = (np.indices((TEXELS, TEXELS, 1), np.float32)[:2] + 0.5) / TEXELS


class Material(NamedTuple):
    pattern: Callable[[], np.ndarray]
    tile: tuple[float, float] = (math.inf, math.inf)  # Metres across and down; infinite stretches over the face.
    outline: float = 0  # A cut-out's superellipse exponent: 2 is an oval, more is squarer. 0 fills the face.

    def covers(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Whether the points of the unit square lie within a cut-out's outline."""
        return abs(2 * x - 1) ** self.outline + abs(2 * y - 1) ** self.outline < 1


@cache
def texture(material: Material, width: int, height: int) -> np.ndarray:
    """One mip level, with premultiplied alpha. Each axis shrinks separately, which keeps slanted surfaces sharp."""
    if width < TEXELS or height < TEXELS:
        return cv2.resize(texture(material, TEXELS, TEXELS), (width, height), interpolation=cv2.INTER_AREA)
    layers = material.pattern()
    if layers.shape[2] == 3:
        layers = np.dstack([layers, np.ones_like(X)])
    if material.outline:
        layers = layers * material.covers(X, Y)
    return (255 * layers.clip(0, 1)).astype(np.uint8)


def _noise(seed: int, finest: float, roughness: float = 1) -> np.ndarray:
    """Seamless fractal noise of unit variance, with detail down to about `finest` texels."""
    frequency = np.hypot(np.fft.fftfreq(TEXELS)[:, None], np.fft.rfftfreq(TEXELS))
    gain = np.exp(-((frequency * finest) ** 2)) * (frequency > 0) / (frequency + 0.01) ** roughness
    field = np.fft.irfft2(np.fft.rfft2(np.random.RandomState(seed).randn(TEXELS, TEXELS)) * gain)
    return (field / field.std())[..., None]


def _mix(under: np.ndarray, over: np.ndarray, share: np.ndarray) -> np.ndarray:
    return under + (over - under) * np.clip(share, 0, 1)


def _inside(x: np.ndarray, y: np.ndarray, margin_x: float, margin_y: float) -> np.ndarray:
    return (abs(x % 1 - 0.5) < 0.5 - margin_x) & (abs(y % 1 - 0.5) < 0.5 - margin_y)


def _cells(x: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """A random number from 0 to 1 for each unit cell."""
    return np.random.RandomState(seed).rand(64, 64)[y.astype(int), x.astype(int)]


def _mottle(grain: float, accent: float) -> np.ndarray:
    return _mix(MAIN, ACCENT, accent * (0.5 + 0.4 * _noise(1, 8, 1.4))) * (0.88 + grain * _noise(2, 2.5, 0.7))


def _courses(columns: int, rows: int, joint: np.ndarray) -> np.ndarray:
    """Bricks, slabs or boards, with every other row shifted by half."""
    y = Y * rows
    x = (X * columns + y // 1 / 2) % columns
    blocks = _mix(MAIN, ACCENT, _cells(x, y, 3) ** 2) * (0.75 + 0.2 * _cells(x, y, 4) + 0.05 * _noise(5, 3))
    return _mix(joint, blocks, _inside(x, y, columns / TEXELS, rows / TEXELS))


def _windows(count: int, wall: np.ndarray) -> np.ndarray:
    x, y = X * count, Y * count
    glass = ACCENT * (0.35 + 0.5 * _cells(x, y, 6) + 0.1 * _noise(7, 14))
    frames = _mix(wall * np.where(y % 1 > 0.95, 0.7, 1), 0.9 * WHITE, _inside(x, y, 0.22, 0.2))
    return _mix(frames, glass, _inside(x, y, 0.26, 0.24) & (abs(x % 1 - 0.5) > 0.015) & (abs(y % 1 - 0.42) > 0.012))


def _books() -> np.ndarray:
    x, y = X * 22 + 0.3 * np.sin(X * 50), Y * 4
    spines = _mix(ACCENT, WHITE, _cells(x, y, 8) ** 3) * (0.4 + 0.6 * _cells(x, y, 9)) + MAIN * _cells(x, y, 10) ** 4
    shelves = _mix(0.2 * MAIN, spines, _inside(x, y, 0.07, 0) & (y % 1 > 0.15 + 0.3 * _cells(x, y, 11)))
    return _mix(0.9 * MAIN, shelves, _inside(X, y, 0.035, 0.05))


def _crate() -> np.ndarray:
    battens = ~_inside(X, Y, 0.11, 0.11) | (abs(X - Y) < 0.07)
    return _mix(0.8 * _courses(1, 6, 0.3 * MAIN), _mottle(0.06, 0.3), battens)


def _painting() -> np.ndarray:
    canvas = _mix(_mix(MAIN, 0.9 * WHITE, 4 * _noise(12, 30, 2) - 1), ACCENT, 4 * _noise(13, 24, 2) - 1)
    return _mix(_mix(0.15 * WHITE, 0.95 * WHITE, _inside(X, Y, 0.035, 0.035)), canvas, _inside(X, Y, 0.1, 0.1))


def _leaves() -> np.ndarray:
    leaves = _noise(14, 7, 0.5)
    colour = _mix(MAIN, ACCENT, 0.4 + 0.3 * leaves) * (1 - 0.5 * Y + 0.12 * _noise(15, 5))
    return np.dstack([colour, np.ones_like(X)]) * (np.hypot(X - 0.5, Y - 0.5) < 0.45 + 0.035 * leaves)


def _rounded(colour: np.ndarray) -> np.ndarray:
    """Shade a flat card as if it were a cylinder."""
    return colour * (0.5 + 0.5 * np.sqrt(1 - (1.7 * X - 0.75) ** 2))


def _head() -> np.ndarray:
    eyes = np.hypot(abs(X - 0.5) - 0.17, 1.5 * (Y - 0.5)) < 0.05
    brows = np.hypot((abs(X - 0.5) - 0.18) / 4, Y - 0.42) < 0.018
    nose = np.hypot((X - 0.5) / 3, Y - 0.65) < 0.02
    smile = (abs(np.hypot(X - 0.5, Y - 0.52) - 0.27) < 0.014) & (Y > 0.74)
    hair = Y - 0.2 * X - 5 * abs(X - 0.53) ** 4 < 0.22
    skin = MAIN * (1 - 0.85 * eyes - 0.2 * nose - 0.45 * smile)
    return _rounded(_mix(skin, ACCENT * (0.8 + 0.15 * _noise(16, 5)), hair | brows))


PLASTER = Material(lambda: _mottle(0.035, 0.3), (2, 2))
ROUGH = Material(lambda: _mottle(0.1, 1), (2.5, 2.5))
BRICK = Material(lambda: _courses(8, 20, 0.65 * WHITE), (2, 2))
SLABS = Material(lambda: _courses(6, 6, 0.45 * MAIN), (2.6, 2.6))
BOARDS = Material(lambda: _courses(2, 14, 0.4 * MAIN), (2, 2))
FACADE = Material(lambda: _windows(2, _mottle(0.05, 0.1)), (3.6, 5))
GLAZING = Material(lambda: _windows(1, _mottle(0.035, 0)), (2.4, math.inf))
BOOKS = Material(_books, (1, 1.5))
CRATE = Material(_crate)
PAINTING = Material(_painting)
SKY = Material(lambda: _mix(MAIN, 0.95 * WHITE, 0.6 * Y**4 + (0.5 * _noise(17, 3, 1.8)).clip(0)), (80, math.inf))
LEAVES = Material(_leaves, outline=2)
SHADOW = Material(lambda: (0.55 - 2.2 * ((X - 0.5) ** 2 + (Y - 0.5) ** 2)) * [0, 0, 0, 1], outline=2)
HEAD = Material(_head, outline=2.3)
SKIN = Material(lambda: _rounded(MAIN), outline=2.5)
DENIM = Material(lambda: _rounded(_mottle(0.1, 0.3)), outline=4)
PRINT = Material(lambda: _rounded(_mix(_mottle(0.06, 0), ACCENT, 3 * _noise(18, 18, 0.5) - 1)), outline=4)
PLAID = Material(lambda: _rounded(_mix(_mottle(0.08, 0), ACCENT, (X * 10 // 1 % 2 + Y * 14 // 1 % 2) / 2)), outline=4)
