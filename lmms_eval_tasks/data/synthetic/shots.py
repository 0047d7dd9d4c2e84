"""Plan shots: which move to film, where the camera starts, and the path that it takes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.data.synthetic.person import build_person
from lmms_eval_tasks.data.synthetic.raster import FAR, Face, depth_map, projection
from lmms_eval_tasks.data.synthetic.scenes import KINDS, build_scene
from lmms_eval_tasks.motion.taxonomy import DIRECTIONS, STATIC, Labels, reverse, valid_sets
from lmms_eval_tasks.motion.trajectory import Motion, Trajectory

SHOTS_A_SCENE = 4
WEAKEST_NAMED = 0.55  # A share of the largest component, well clear of the line at which one is named.
MOST_DRIFT = 0.025  # Any more gives a fast pan as much parallax as a slow truck.
MOST_TRAVEL = 0.8  # Metres, which keeps the camera above the floor and clear of the walls.
MOST_TRIES = 12
LEAST_DEPTH_RATIO = 0.25  # The subject's depth over the median, below which a truck sweeps them out of the picture.
HARD_COVER = (0.27, 0.47)  # A hard subject's share of the picture. Past one half, the median depth would be theirs.
MOST_SWEEP = 0.3  # The share of the picture that the subject may cross.


class Style(NamedTuple):
    dozen: tuple[int, int, int, int, int]  # Shots in twelve: static, of one, two and three primitives, and orbits.
    degrees: tuple[float, float]  # The largest component of the move.
    frame: tuple[float, float]  # Metres that the picture spans at the subject.
    aim: tuple[float, float]  # The height at which the picture's centre meets the subject.
    pace: float  # Metres that the subject may cover.
    peopled: float  # The share of shots with a subject.


EASY = Style(dozen=(1, 5, 3, 2, 1), degrees=(2, 9), frame=(2.2, 3.6), aim=(0.95, 1.35), pace=0.7, peopled=0.85)
HARD = Style(dozen=(1, 5, 2, 1, 3), degrees=(1, 3.5), frame=(0.85, 1.15), aim=(1.25, 1.4), pace=0.25, peopled=1)


class View(NamedTuple):
    pose: np.ndarray
    fov: float
    depth: float
    depth_ratio: float  # The subject's depth over the median.


@dataclass(frozen=True, eq=False)
class Shot:
    """Everything that decides a clip's pixels."""

    scene: str  # Shots of one scene share its layout and colours.
    poses: np.ndarray  # Frames x 4 x 4, camera to world, with camera axes x right, y down and z forward.
    fov: float  # Degrees, across and down alike.
    depth: float  # The median over the first frame, subject included.
    seed: int  # Of the subject and of the camera's flaws.
    subject: bool
    hard: bool
    defocus: float = 0  # The blur of what lies behind the subject, as a standard deviation in pixels.

    @property
    def times(self) -> np.ndarray:
        return np.linspace(0, 1, len(self.poses))

    @property
    def trajectory(self) -> Trajectory:
        return Trajectory(self.poses, self.times, self.depth)

    @property
    def labels(self) -> Labels:
        return self.trajectory.labels()


def plan_shots(count: int, seed: int, hard: bool = False, frames: int = FRAMES) -> list[Shot]:
    """Shots that cover the primitives evenly. A longer plan begins with the shorter one.

    Hard shots are slow, close on the subject, and filmed with blur, noise, flicker and a dull background.
    """
    name = f"{seed}-hard" if hard else str(seed)
    rng, times = Random(name), np.linspace(0, 1, frames)
    label_sets = islice(_label_sets(rng, HARD if hard else EASY), count)
    return [_plan(rng, scene_name(name, index), labels, hard, times) for index, labels in enumerate(label_sets)]


def scene_name(plan: str, shot: int) -> str:
    """The scene in which a plan's shot is filmed. The kinds of scene take turns."""
    kinds, number = list(KINDS), shot // SHOTS_A_SCENE
    return f"{kinds[number % len(kinds)]}-{plan}-{number}"


def subject_faces(seed: int, hard: bool, times: np.ndarray) -> list[Face]:
    return build_person(seed, (HARD if hard else EASY).pace, times)


def eased(done: np.ndarray) -> np.ndarray:
    """The share of its way that a move has covered, if it starts and ends at rest."""
    return 3 * done**2 - 2 * done**3


def _label_sets(rng: Random, style: Style) -> Iterator[Labels]:
    """Deal from shuffled decks, so that no set comes twice before the rest of its deck has come once."""
    decks = [[STATIC]]
    for size in (1, 2, 3):
        moving = (labels for labels in valid_sets(size) if labels != STATIC)
        decks.append([labels for labels in moving if Motion.named(labels).labels() == labels])
    rising = [{"crane-up", "tilt-down"}, *({"crane-up", "tilt-down", f"arc-{way}"} for way in DIRECTIONS["arc"])]
    decks.append([way for move in ({"arc-clockwise"}, *rising) for way in (frozenset(move), reverse(frozenset(move)))])
    piles = [cycle(rng.sample(deck, len(deck))) for deck in decks]
    while True:
        dozen = [labels for pile, count in zip(piles, style.dozen, strict=True) for labels in islice(pile, count)]
        yield from rng.sample(dozen, len(dozen))


def _plan(rng: Random, scene: str, labels: Labels, hard: bool, times: np.ndarray) -> Shot:
    style, signs = HARD if hard else EASY, Motion.named(labels)
    orbits = signs.truck * signs.pan < 0 or signs.crane * signs.tilt < 0
    seed, subject = rng.getrandbits(32), rng.random() < style.peopled or orbits
    views = _views(rng, scene, subject_faces(seed, hard, times) if subject else [], hard)

    # Travel is measured at the median depth. If that lies far behind the subject, a truck sweeps them out of the
    # picture and an orbit counts as a mere pan, so look for a view in which it does not.
    best = next(views)
    for _ in range(MOST_TRIES):
        if best.depth_ratio < (WEAKEST_NAMED if orbits else LEAST_DEPTH_RATIO):
            best = max(best, next(views), key=lambda view: view.depth_ratio)
    motion = _motion(rng, signs, style, best)
    poses = best.pose @ _path(motion, best.depth, times, ease=rng.uniform(0, 0.7))
    return Shot(scene, poses.round(9), best.fov, best.depth, seed, subject, hard)  # Machines differ in the last bits.


def _views(rng: Random, scene: str, subject: list[Face], hard: bool) -> Iterator[View]:
    scenery = build_scene(scene).faces
    while True:
        pose, fov, distance = _framing(rng, HARD if hard else EASY)
        camera = projection(pose, fov)
        body = subject[1:]  # The first face is their shadow.
        if not hard or HARD_COVER[0] < np.mean(depth_map(body, camera) < FAR) < HARD_COVER[1]:
            depth = round(float(np.median(depth_map(scenery + subject, camera))), 3)
            yield View(pose, fov, depth, distance / depth)


def _framing(rng: Random, style: Style) -> tuple[np.ndarray, float, float]:
    """A first pose that looks at the subject, its field of view, and the subject's depth."""
    fov, frame, aim = round(rng.uniform(27, 67), 1), rng.uniform(*style.frame), rng.uniform(*style.aim)
    distance = frame / 2 / math.tan(math.radians(fov) / 2)
    height = min(max(aim + distance * rng.uniform(-0.08, 0.3), 1.1), 2.2)
    pose = np.eye(4)
    pose[:3, :3] = _rotation(0, rng.uniform(-0.3, 0.3), 0) @ _rotation(math.asin((aim - height) / distance), 0, 0)
    pose[:3, 3] = np.array([frame * rng.uniform(-0.08, 0.08), -aim, 0]) - distance * pose[:3, 2]
    return pose, fov, distance


def _motion(rng: Random, signs: Motion, style: Style, view: View) -> Motion:
    """Sizes for the named moves, and a little drift in the others."""
    _, fov, depth, depth_ratio = view
    if not any(signs):
        return signs
    shares = {
        move: sign * rng.uniform(0.7, 1) if sign else rng.uniform(-MOST_DRIFT, MOST_DRIFT)
        for move, sign in signs._asdict().items()
    }
    pivot = min(max(depth_ratio, WEAKEST_NAMED), 1 / WEAKEST_NAMED)
    for travel, turn in (("truck", "pan"), ("crane", "tilt")):
        if getattr(signs, travel) * getattr(signs, turn) < 0:  # Turn just enough to hold the subject in place.
            shares[turn] = getattr(signs, turn) / max(pivot, 1)
            shares[travel] = -pivot * shares[turn]
    slowest, fastest = style.degrees
    if not (signs.pan or signs.tilt or signs.truck or signs.crane):
        slowest *= 1.5  # A degree of roll or dolly moves far fewer pixels than a degree of pan.
    degrees = rng.uniform(slowest, fastest) / max(map(abs, shares.values()))
    travel_share = math.hypot(shares["truck"], shares["crane"], shares["dolly"])
    sweep = max(abs(shares["pan"] + shares["truck"] / depth_ratio), abs(shares["tilt"] + shares["crane"] / depth_ratio))
    # Slow a move that would take the camera into the scenery, or the subject out of the picture.
    degrees = min(degrees, math.degrees(MOST_TRAVEL / depth) / travel_share, MOST_SWEEP * fov / max(sweep, 1e-6))
    return Motion(**{move: share * degrees for move, share in shares.items()})


def _path(motion: Motion, depth: float, times: np.ndarray, ease: float) -> np.ndarray:
    """Poses relative to the first. `ease` blends a steady speed with one that starts and ends at rest."""
    pan, tilt, roll, truck, crane, dolly = map(math.radians, motion)
    poses = np.tile(np.eye(4), (len(times), 1, 1))
    for pose, done in zip(poses, times + ease * (eased(times) - times), strict=True):
        bow = -done * (min(truck * pan, 0) + min(crane * tilt, 0)) / 2  # An orbit follows its circle, not the tangent.
        pose[:3, :3] = _rotation(done * tilt, -done * pan, done * roll)
        pose[:3, 3] = done * depth * np.array([-truck, -crane, dolly + bow])
    return poses


def _rotation(x: float, y: float, z: float) -> np.ndarray:
    return Rotation.from_rotvec([x, y, z]).as_matrix()
