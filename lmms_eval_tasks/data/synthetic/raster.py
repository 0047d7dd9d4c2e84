"""Draw textured parallelograms through a moving pinhole camera, back to front.

A plane reaches the picture by a homography, so each piece of a face is baked once a clip at the size that it appears,
and then costs one warp a frame. Keeping one mip level for the whole clip is also what stops textures from shimmering.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from lmms_eval_tasks.data.frames import SHORT_SIDE as SIZE
from lmms_eval_tasks.data.synthetic.materials import TEXELS, Material, texture

Colour = tuple[int, int, int]

CORNERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]])
MOST_DEPTH_RATIO = 1.5  # Within a piece, so that one mip level suits all of it.
NEAR = 0.05  # Metres. Nothing closer is drawn.
FAR = 1000  # The depth of a ray that meets nothing.
RAYS = 32  # Along each side of the picture, to measure depth.


class Paint(NamedTuple):
    material: Material
    main: Colour = (0, 0, 0)
    accent: Colour = (0, 0, 0)


class Face(NamedTuple):
    """`quad` has three rows: the edge across, the edge down and the top left corner. One that moves has one a frame."""

    quad: np.ndarray
    paint: Paint
    light: float = 1


def focal_length(fov: float) -> float:
    """In pixels, for a field of view in degrees."""
    return SIZE / 2 / math.tan(math.radians(fov) / 2)


def projection(poses: np.ndarray, fov: float) -> np.ndarray:
    """The 3 x 4 matrices that take a point in the world to a pixel times its depth."""
    focal, centre = focal_length(fov), (SIZE - 1) / 2
    return np.array([[focal, 0, centre, 0], [0, focal, centre, 0], [0, 0, 1, 0]]) @ np.linalg.inv(poses)


def depth_map(faces: Sequence[Face], camera: np.ndarray) -> np.ndarray:
    """The depth of the nearest surface on a coarse grid over the first frame."""
    views = _homographies(np.array([face.quad if face.quad.ndim == 2 else face.quad[0] for face in faces]), camera)
    seen = np.flatnonzero(_in_view(views))
    pixels = np.vstack([(np.indices((RAYS, RAYS))[::-1].reshape(2, -1) + 0.5) * SIZE / RAYS - 0.5, np.ones(RAYS**2)])
    u, v, inverse_depth = (np.linalg.inv(views[seen]) @ pixels).transpose(1, 0, 2)
    hits = (np.minimum(u, v) > 0) & (np.maximum(u, v) < inverse_depth)
    for row, index in enumerate(seen.tolist()):
        if (material := faces[index].paint.material).outline:
            hit = np.flatnonzero(hits[row])
            depth = 1 / inverse_depth[row, hit]
            hits[row, hit] = material.covers(u[row, hit] * depth, v[row, hit] * depth)
    return 1 / (inverse_depth * hits).max(axis=0, initial=1 / FAR).reshape(RAYS, RAYS)


def draw(frames: np.ndarray, faces: Sequence[Face], cameras: np.ndarray, contrast: float = 1) -> None:
    """Paint the faces, in order, over RGBA frames."""
    if not faces:
        return
    quads = np.array([np.broadcast_to(face.quad, (len(cameras), 3, 3)) for face in faces])
    owners, windows, views, seen = _split(_homographies(quads, cameras))
    corners = _pixels(views)
    starts = np.floor(corners.min(axis=-1) - 1).clip(0, SIZE).astype(int)
    stops = np.ceil(corners.max(axis=-1) + 2).clip(0, SIZE).astype(int)
    sizes = np.ceil(_extent(corners, seen)).clip(1, 2 * SIZE).astype(int)
    views[..., :2] /= sizes[:, None, None]
    views[..., :2, :] -= starts[..., None] * views[..., 2:, :]
    boxes = np.dstack([starts, stops]).tolist()
    for piece, owner in enumerate(owners):
        baked = _bake(faces[owner], windows[piece], sizes[piece].tolist(), contrast)
        for frame in np.flatnonzero(seen[piece]).tolist():
            left, top, right, bottom = boxes[piece][frame]
            layer = cv2.warpPerspective(baked, views[piece, frame], (right - left, bottom - top))
            under = frames[frame, top:bottom, left:right]
            clear = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(layer, 3)), cv2.COLOR_GRAY2RGBA)
            cv2.add(layer, cv2.multiply(under, clear, scale=1 / 255), dst=under)


def _homographies(quads: np.ndarray, cameras: np.ndarray) -> np.ndarray:
    """The matrices that take each face's unit square to pixels times depth."""
    views = cameras[..., :3] @ quads.swapaxes(-1, -2)
    views[..., 2] += cameras[..., 3]
    return views


def _in_view(views: np.ndarray) -> np.ndarray:
    """False for a face that is turned away or wholly beyond one side of the picture."""
    x, y, z = np.moveaxis(views @ CORNERS, (-2, -1), (0, 1))
    within = np.array([x + z, y + z, SIZE * z - x, SIZE * z - y, z - NEAR]) > 0
    return within.any(axis=1).all(axis=0) & (np.linalg.det(views) > 1e-6)


def _pixels(views: np.ndarray) -> np.ndarray:
    corners = views @ CORNERS
    return corners[..., :2, :] / corners[..., 2:, :].clip(NEAR)


def _extent(corners: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Each piece's length in pixels across and down, in the frame that shows it largest."""
    edges = corners @ np.array([[-1, -1], [1, -1], [-1, 1], [1, 1]]) / 2
    return (np.hypot(edges[..., 0, :], edges[..., 1, :]) * seen[..., None]).max(axis=1)


def _split(views: np.ndarray) -> list[np.ndarray]:
    """Halve faces until each piece is small and at about one depth, and drop what no frame sees.

    Returns, in drawing order, each piece's face, its window on that face, its homographies and the frames that see it.
    """
    halves = np.array([[np.diag([0.5, 1, 1])] * 2, [np.diag([1, 0.5, 1])] * 2])
    halves[0, 1, 0, 2] = halves[1, 1, 1, 2] = 0.5
    owners, windows = np.arange(len(views)), np.tile(np.eye(3), (len(views), 1, 1))
    finished = []
    while len(owners):
        seen = _in_view(views)
        kept = seen.any(axis=1)
        owners, windows, views, seen = owners[kept], windows[kept], views[kept], seen[kept]
        nearest = (views[..., 2, :] @ CORNERS).min(axis=-1, keepdims=True).clip(NEAR)
        slant = (abs(views[..., 2, :2]) / nearest * seen[..., None]).max(axis=1) / (MOST_DEPTH_RATIO - 1)
        length = (np.linalg.norm(views[..., :2], axis=-2) / nearest * seen[..., None]).max(axis=1)
        excess = np.maximum(slant, length / (2 * SIZE))
        fine = excess.max(axis=1) <= 1
        finished.append((owners[fine], windows[fine], views[fine], seen[fine]))
        cuts = halves[excess[~fine].argmax(axis=1)]
        owners = owners[~fine].repeat(2)
        windows = (windows[~fine, None] @ cuts).reshape(-1, 3, 3)
        views = (views[~fine, None] @ cuts[:, :, None]).reshape(-1, *views.shape[1:])
    columns = [np.concatenate(column) for column in zip(*finished, strict=True)]
    order = columns[0].argsort(kind="stable")
    return [column[order] for column in columns]


def _bake(face: Face, window: np.ndarray, size: list[int], contrast: float) -> np.ndarray:
    """A piece's coloured texture. Its outer texels lie on its edges, so neighbours overlap and leave no seam."""
    material, main, accent = face.paint
    edges = face.quad.reshape(-1, 3)
    to_level, level = np.zeros((2, 3)), []
    for axis, pixels in enumerate(size):
        repeats = max(1, round(math.hypot(*edges[axis]) / material.tile[axis]))
        tiles_a_pixel = repeats * window[axis, axis] / pixels
        texels = min(TEXELS, 2 ** max(0, round(-math.log2(tiles_a_pixel))))
        to_level[axis, axis] = tiles_a_pixel * texels
        to_level[axis, 2] = repeats * window[axis, 2] % 1 * texels - 0.5
        level.append(texels)
    border = cv2.BORDER_REPLICATE if math.isinf(material.tile[0]) else cv2.BORDER_WRAP
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    amounts = cv2.warpAffine(texture(material, *level), to_level, (size[0] + 1, size[1] + 1), None, flags, border)
    palette = np.eye(4)
    palette[:3, :3] = np.array([main, accent, (255, 255, 255)]).T * (face.light / 255)
    if contrast < 1:
        mean = texture(material, 1, 1)[0, 0]
        palette[:3, 3] = (1 - contrast) * palette[:3] @ mean / mean[3]
        palette[:3, :3] *= contrast
    return cv2.transform(amounts, palette)
