"""Places to film: town squares, parks, libraries, galleries and warehouses.

Lengths are metres and y points down. A spot on the ground is the complex number x + zj. The subject stands at 0, and
the camera looks at it from negative z.
"""

import cmath
import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.data.synthetic import materials as m
from lmms_eval_tasks.data.synthetic.raster import Face, Paint

PALE = [(238, 226, 204), (214, 226, 230), (240, 208, 170), (208, 222, 196), (236, 200, 188), (232, 230, 226)]
BOLD = [(200, 70, 60), (50, 110, 175), (235, 180, 60), (50, 145, 130), (130, 85, 155), (230, 125, 60)]
WOOD = [((205, 160, 110), (165, 115, 70)), ((150, 100, 65), (115, 75, 50)), ((222, 192, 148), (190, 150, 105))]
STONE = [((200, 195, 185), (160, 155, 150)), ((215, 195, 165), (180, 145, 120)), ((160, 168, 178), (125, 130, 140))]
GREEN = [((55, 110, 50), (140, 185, 75)), ((45, 100, 70), (105, 160, 90)), ((95, 125, 45), (195, 190, 80))]
BRICK = ((185, 100, 75), (140, 75, 65))
GLASS = (120, 165, 205)
SUN = cmath.rect(1, -2.2)


class Prop(NamedTuple):
    """A thing within its own circle of ground, with its faces in drawing order."""

    spot: complex
    radius: float
    faces: list[Face]


class Scene(NamedTuple):
    shell: list[Face]  # Floor, walls and sky: everything else hides them.
    props: list[Prop]
    ceiling: float = math.inf

    @property
    def faces(self) -> list[Face]:
        return [*self.shell, *(face for prop in self.props for face in prop.faces)]


Maker = Callable[[Random, complex], Prop]


@lru_cache(maxsize=8)
def build_scene(name: str) -> Scene:
    """The scene with a name such as `park-7-12`, which gives its kind and seeds the rest."""
    return KINDS[name.partition("-")[0]](Random(name))


def shadow(spot: complex, radius: float) -> Face:
    return _level(spot - radius + radius * 1j, 2 * radius, -2j * radius, 0, Paint(m.SHADOW))


def _level(corner: complex, across: complex, down: complex, height: float, paint: Paint) -> Face:
    rows = [[across.real, 0, across.imag], [down.real, 0, down.imag], [corner.real, -height, corner.imag]]
    return Face(np.array(rows), paint)


def _upright(left: complex, right: complex, low: float, high: float, paint: Paint) -> Face:
    across = right - left
    rows = [[across.real, 0, across.imag], [0, high - low, 0], [left.real, -high, left.imag]]
    return Face(np.array(rows), paint, 0.8 + 0.2 * (-1j * across / abs(across) / SUN).real)


def _box(spot: complex, size: complex, low: float, high: float, paint: Paint, turn: float = 0) -> list[Face]:
    """Four sides and a top. `size` is the width + depth j."""
    a, b, c, d = (spot + cmath.rect(0.5, turn) * to for to in (-size, size.conjugate(), size, -size.conjugate()))
    sides = [_upright(left, right, low, high, paint) for left, right in pairwise((a, b, c, d, a))]
    return [*sides, _level(d, c - d, a - d, high, paint)]


def _walls(half_width: float, back: float, height: float, paints: Sequence[Paint]) -> list[Face]:
    """The back, right, front and left walls, facing in."""
    a, b, c, d = (complex(x * half_width, z) for x, z in ((-1, back), (1, back), (1, -12), (-1, -12)))
    return [_upright(*ends, 0, height, paints[i % len(paints)]) for i, ends in enumerate(pairwise((a, b, c, d, a)))]


def _foliage(rng: Random, spot: complex, height: float, radius: float) -> list[Face]:
    """Clumps of leaves at three depths."""
    paint, size = Paint(m.LEAVES, *rng.choice(GREEN)), 0.75 * radius
    offsets = (-0.35 + 0.3j, 0.35, -0.05 - 0.3j)
    clumps = [(spot + radius * offset, height + radius * rng.uniform(-0.3, 0.3)) for offset in offsets]
    return [_upright(at - size, at + size, up - size, up + size, paint) for at, up in clumps]


def _tree(rng: Random, spot: complex) -> Prop:
    radius = min(rng.uniform(0.5, 0.8) + 0.06 * abs(spot), 3)
    height = rng.uniform(1.3, 1.9) + 0.7 * radius
    trunk = _box(spot, radius * (0.16 + 0.16j), 0, height, Paint(m.ROUGH, *WOOD[1]), rng.random())
    return Prop(spot, radius, trunk + _foliage(rng, spot, height, radius))


def _bush(rng: Random, spot: complex) -> Prop:
    radius = rng.uniform(0.4, 0.7)
    return Prop(spot, radius, _foliage(rng, spot, 0.5 * radius, radius))


def _plant(rng: Random, spot: complex) -> Prop:
    pot = _box(spot, 0.4 + 0.4j, 0, 0.55, Paint(m.ROUGH, *rng.choice([BRICK, *STONE])), rng.random())
    return Prop(spot, 0.45, pot + _foliage(rng, spot, 0.8, 0.45))


def _lamp(rng: Random, spot: complex) -> Prop:
    height, iron = rng.uniform(1.7, 2.4), Paint(m.PLASTER, (55, 60, 65))
    lantern = _box(spot, 0.24 + 0.24j, height, height + 0.32, Paint(m.GLAZING, iron.main, (255, 235, 160)))
    return Prop(spot, 0.2, _box(spot, 0.07 + 0.07j, 0, height, iron) + lantern)


def _seat(rng: Random, spot: complex) -> Prop:
    paint, turn = Paint(m.BOARDS, rng.choice(BOLD), rng.choice(WOOD)[1]), rng.uniform(-0.4, 0.4)
    back = _box(spot + 0.28j * cmath.rect(1, turn), 1.3 + 0.12j, 0, 0.9, paint, turn)
    return Prop(spot, 0.75, back + _box(spot, 1.3 + 0.44j, 0, 0.45, paint, turn))


def _crates(rng: Random, spot: complex) -> Prop:
    side, faces = rng.uniform(0.5, 0.75), []
    for level in range(rng.randint(1, 3)):
        paint = Paint(m.CRATE, *rng.choice([*WOOD, (rng.choice(BOLD), WOOD[1][0])]))
        faces += _box(spot, side * 0.85**level * (1 + 1j), level * side, (level + 1) * side, paint, rng.uniform(0, 1.5))
    return Prop(spot, 0.72 * side, faces)


def _bookcase(rng: Random, spot: complex) -> Prop:
    paint = Paint(m.BOOKS, rng.choice(WOOD)[0], rng.choice(BOLD))
    return Prop(spot, 0.6, _box(spot, 1.1 + 0.35j, 0, rng.uniform(1.5, 2.2), paint, rng.uniform(-0.4, 0.4)))


def _exhibit(rng: Random, spot: complex) -> Prop:
    height, turn = rng.uniform(0.6, 1), rng.random()
    plinth = _box(spot, 0.45 + 0.45j, 0, height, Paint(m.PLASTER, PALE[-1], STONE[0][1]), turn)
    piece = _box(spot, 0.3 + 0.3j, height, height + 0.4, Paint(m.PAINTING, *rng.sample(BOLD, 2)), turn + 0.5)
    return Prop(spot, 0.35, plinth + piece)


def _terrace(rng: Random, front: float, storeys: int) -> Iterator[Prop]:
    """A row of houses, wall to wall, with a gap here and there."""
    x = -1.6 * front - 10
    while x < 1.6 * front + 10:
        width = rng.uniform(3.5, 5.5) * storeys / 2
        spot, paint = complex(x + width / 2, front + 4), Paint(m.FACADE, rng.choice([*PALE, BRICK[0]]), GLASS)
        if rng.random() < 0.8:
            yield Prop(
                spot, width / 2, _box(spot, complex(width, rng.uniform(5, 8)), 0, storeys * rng.uniform(2, 4), paint)
            )
        x += width


def _scatter(rng: Random, makers: Sequence[Maker], count: int, half_width: float, back: float) -> list[Prop]:
    """Props that keep clear of each other, of the subject and of the wedge in which the camera moves."""
    props: list[Prop] = []
    for _ in range(4 * count):
        spot = complex(rng.triangular(-half_width, half_width), rng.uniform(-2, back))
        prop = rng.choice(makers)(rng, spot)
        room = min(half_width - abs(spot.real), back - spot.imag, abs(spot) - 1)
        if spot.imag < 0.5:
            room = min(room, abs(spot.real) - 1.2 + 0.5 * spot.imag)
        if room > prop.radius and all(abs(spot - other.spot) > prop.radius + other.radius for other in props):
            props.append(prop)
        if len(props) == count:
            break
    return props


def _furnished(shell: list[Face], props: list[Prop]) -> Scene:
    return Scene(shell + [shadow(prop.spot, 1.3 * prop.radius) for prop in props if abs(prop.spot) < 12], props)


def _outdoors(rng: Random, ground: Paint) -> list[Face]:
    sky = Paint(m.SKY, rng.choice([(95, 155, 230), (135, 175, 220), (150, 160, 205)]))
    dome = [face._replace(light=1) for face in _walls(80, 80, 80, [sky])]
    return [*dome, _level(-80 + 80j, 160, -92j, 0, ground)]


def _room(rng: Random, floor: Paint, wall: Paint, makers: Sequence[Maker], pictures: bool) -> Scene:
    half, back, height = rng.uniform(4, 5), rng.uniform(3, 6), rng.uniform(3.2, 4)
    length = (back + 12) * 1j
    shell = _walls(half, back, height, [wall, Paint(m.GLAZING, wall.main, (190, 225, 255))])
    shell.append(_level(complex(-half, back), 2 * half, -length, 0, floor))
    shell.append(_level(complex(-half, -12), 2 * half, length, height, Paint(m.SLABS, PALE[-1], PALE[0])))
    for x in (-3.2, -1.4, 0.4, 2.2) if pictures else ():
        left, paint = complex(x, back), Paint(m.PAINTING, *rng.sample(BOLD, 2))
        shell.append(_upright(left, left + rng.uniform(0.8, 1.4), rng.uniform(1.1, 1.5), rng.uniform(2.1, 2.6), paint))
    stone = Paint(m.BRICK, *rng.choice(STONE))

    def pillar(_: Random, spot: complex) -> Prop:
        return Prop(spot, 0.3, _box(spot, 0.4 + 0.4j, 0, height, stone))

    return _furnished(shell, _scatter(rng, [*makers, pillar], 11, half, back))._replace(ceiling=height)


def _square(rng: Random) -> Scene:
    front = rng.uniform(5, 9)
    props = _scatter(rng, [_tree, _lamp, _seat, _plant, _crates], 12, 8, front - 0.5)
    shell, props, _ = _furnished(_outdoors(rng, Paint(m.SLABS, *rng.choice(STONE))), props)
    return Scene(shell, [*props, *_terrace(rng, front, 2), *_terrace(rng, front + 18, 5)])


def _park(rng: Random) -> Scene:
    shell = _outdoors(rng, Paint(m.ROUGH, (95, 145, 65), (150, 175, 85)))
    shell.append(_level(-0.9 + 30j, 1.8, -42j, 0, Paint(m.SLABS, *rng.choice(STONE))))
    shell, props, _ = _furnished(shell, _scatter(rng, [_tree, _tree, _bush, _bush, _lamp, _seat], 18, 8, 9))
    woods = [_tree(rng, complex(x, rng.uniform(12, 20))) for x in range(-22, 23, 4)]
    return Scene(shell, [*props, *woods, *_terrace(rng, 32, 4)])


def _library(rng: Random) -> Scene:
    floor, wall = Paint(m.BOARDS, *rng.choice(WOOD)), Paint(m.PLASTER, rng.choice(PALE), WOOD[2][1])
    return _room(rng, floor, wall, [_bookcase, _bookcase, _bookcase, _seat, _plant, _lamp], pictures=True)


def _gallery(rng: Random) -> Scene:
    floor, wall = Paint(m.SLABS, *rng.choice(STONE)), Paint(m.PLASTER, rng.choice(PALE), STONE[0][1])
    return _room(rng, floor, wall, [_exhibit, _exhibit, _seat, _plant], pictures=True)


def _warehouse(rng: Random) -> Scene:
    return _room(rng, Paint(m.ROUGH, *rng.choice(STONE)), Paint(m.BRICK, *BRICK), [_crates] * 4, pictures=False)


KINDS = {"square": _square, "library": _library, "park": _park, "gallery": _gallery, "warehouse": _warehouse}
