"""A frame in the forms that tracking needs, and the corners worth following in it."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

SMALLEST_SIDE = 16
LONGEST_SHAPE = 32  # Of one side to the other.
WORKING_SIDES = (128, 336)  # A picture is scaled until its shorter side lies between these.
BLACK = 24
WIDEST_BAR = 3 / 8
GREY = 128
BLUR = np.array([1, 4, 6, 4, 1], np.float32) / 16
SURROUNDINGS = (13, 13)  # Over which contrast is evened out.
CELLS = 300
SMALLEST_CELL = 9  # Closer points would share most of their patches.
MARGIN = 4
FAINTEST_CORNER = 1e-6


class Picture:
    """Points in a picture are N x 2 positions at half size."""

    def __init__(self, grey: np.ndarray, scale: float) -> None:
        self.grey, self.scale = grey, scale
        self.half = cv2.pyrDown(grey)

    @cached_property
    def smooth(self) -> np.ndarray:
        return cv2.sepFilter2D(self.grey, cv2.CV_32F, BLUR, BLUR)

    @cached_property
    def detail(self) -> np.ndarray:
        """Half size and of even contrast, so that flicker does not matter and a dull wall counts like a shirt."""
        small = self.half.astype(np.float32)
        small -= cv2.blur(small, SURROUNDINGS)
        return cv2.convertScaleAbs(small / (cv2.blur(abs(small), SURROUNDINGS) + 2), alpha=50, beta=GREY)

    def contains(self, points: np.ndarray) -> np.ndarray:
        (x, y), (height, width) = points.T, self.half.shape
        return (np.minimum(x, y) > MARGIN - 1) & (x < width - MARGIN) & (y < height - MARGIN)

    def vacant_cells(self, points: np.ndarray) -> np.ndarray:
        """Which cells of a grid over the picture hold none of the points."""
        cell, shape, origin = self._grid
        rows, columns = ((points[:, ::-1] - origin) // cell).clip(0, shape - 1).astype(int).T
        vacant = np.ones(shape, bool)
        vacant[rows, columns] = False
        return vacant

    def corners(self, cells: np.ndarray | bool = True) -> np.ndarray:
        """The best corner in each of these cells, so that plain parts of the picture get their say too."""
        cell, (rows, columns), (top, left) = self._grid
        strength = cv2.cornerMinEigenVal(self.half, 3)[top : top + rows * cell, left : left + columns * cell]
        by_cell = strength.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows, columns, -1)
        row, column = np.nonzero(cells & (by_cell.max(axis=2) > FAINTEST_CORNER))
        y, x = np.divmod(by_cell[row, column].argmax(axis=1), cell)
        return np.column_stack([left + column * cell + x, top + row * cell + y]).astype(np.float32)

    @cached_property
    def _grid(self) -> tuple[int, np.ndarray, np.ndarray]:
        """A cell's side, the counts of rows and columns, and the grid's top and left."""
        inner = np.subtract(self.half.shape, 2 * MARGIN)
        cell = min(max(round((inner.prod() / CELLS) ** 0.5), SMALLEST_CELL), inner.min())
        return cell, inner // cell, MARGIN + inner % cell // 2


def is_workable(frame: np.ndarray) -> bool:
    return min(frame.shape[:2]) >= max(SMALLEST_SIDE, max(frame.shape[:2]) / LONGEST_SHAPE)


def prepare(frames: Sequence[np.ndarray]) -> list[Picture]:
    """Pictures of one workable size, without black bars, whose edges would vote for a static camera."""
    height, width = frames[0].shape[:2]
    greys = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) if frame.ndim == 3 else frame for frame in frames]
    greys = [grey if grey.shape == (height, width) else cv2.resize(grey, (width, height)) for grey in greys]
    brightest = np.maximum(greys[0], greys[-1])
    top, left = (_bar(brightest.max(axis) > BLACK) for axis in (1, 0))
    greys = [grey[top : height - top, left : width - left] for grey in greys]
    side = min(greys[0].shape)
    scale = float(np.clip(side, *WORKING_SIDES)) / side
    if scale != 1:
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        greys = [cv2.resize(grey, None, fx=scale, fy=scale, interpolation=method) for grey in greys]
    return [Picture(grey, scale) for grey in greys]


def sample(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The image's values at N x 2 x M places."""
    return cv2.remap(image, places[:, 0], places[:, 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Row by row."""
    return np.einsum("ij,ij->i", a, b)


def _bar(lit: np.ndarray) -> int:
    """How many dark lines can go from both ends alike, which keeps the lens's centre in the middle."""
    return min(int(lit.argmax()), int(lit[::-1].argmax()), int(WIDEST_BAR * len(lit)))
