"""Plan shots by the recipe of MultiCamVideo (Bai et al., 2025), from whose videos the benchmark's clips were cut.

A camera makes one move in 5.4 seconds, and a shot is one second of it. Its labels are whatever its poses come to: a
camera that circles while it looks down also rolls, and some shots lie close to a threshold.
"""

import math
from itertools import cycle, islice
from random import Random

import numpy as np
from scipy.spatial.transform import Rotation

from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.data.synthetic.raster import depth_map, focal_length, projection
from lmms_eval_tasks.data.synthetic.scenes import build_scene
from lmms_eval_tasks.data.synthetic.shots import Shot, eased, scene_name, subject_faces

DURATION = 5.4  # Seconds.
FIELDS_OF_VIEW = (27, 37, 53, 67)
DISTANCES = (3, 10)  # Metres from the person at the start.
STEEPEST = 45  # Degrees by which the camera looks down at the start.
TURNS = {"pan": (5, 45), "tilt": (5, 30), "arc": (15, 75)}  # Degrees.
TRAVELS = (0.25, 1)  # As a share of the distance.
MOVES = ("static", *TURNS, "truck", "crane", "dolly")

APERTURE = 0.015  # Its diameter in metres.
CHEST = np.array([0, -1.2, 0])  # What the camera looks at. As everywhere, y points down.
CLEARANCE = 0.5  # Metres between the camera and anything else.
WEDGE = 0.4  # Radians to each side of the person's front, within which the scenes leave room for a camera.
FURTHEST = 11  # Metres in front of the person, where a room ends.
RIGHT, DOWN, FORWARD = np.eye(3)


def plan_multicam(count: int, seed: int, frames: int = FRAMES) -> list[Shot]:
    """Shots that take the moves in turn. A longer plan begins with the shorter one."""
    name = f"{seed}-multicam"
    rng, times = Random(name), np.linspace(0, 1, frames)
    moves = islice(cycle(MOVES), count)
    return [_plan(rng, scene_name(name, index), move, times) for index, move in enumerate(moves)]


def _plan(rng: Random, scene: str, move: str, times: np.ndarray) -> Shot:
    seed, fov, scenery = rng.getrandbits(32), rng.choice(FIELDS_OF_VIEW), build_scene(scene)
    poses = _second(rng, move, times)
    while not all(_has_room(pose[:3, 3], scenery.ceiling) for pose in poses[[0, -1]]):
        poses = _second(rng, move, times)
    faces = scenery.faces + subject_faces(seed, False, times)
    depth = round(float(np.median(depth_map(faces, projection(poses[0], fov)))), 3)
    distance = float(np.linalg.norm(poses[0, :3, 3] - CHEST))
    blur_circle = APERTURE * focal_length(fov) * abs(1 / distance - 1 / depth)  # A thin lens, focused on the person.
    defocus = round(blur_circle / 4, 2)  # A disc's standard deviation is a quarter of its diameter.
    return Shot(scene, poses.round(9), fov, depth, seed, subject=True, hard=False, defocus=defocus)


def _second(rng: Random, move: str, times: np.ndarray) -> np.ndarray:
    """The poses during a random second of a random move of this kind."""
    distance, pitch, bearing = rng.uniform(*DISTANCES), rng.uniform(0, STEEPEST), rng.uniform(-math.pi, math.pi)
    start = Rotation.from_euler("YX", [bearing, -math.radians(pitch)])
    offset = -distance * start.apply(FORWARD)

    done = (rng.uniform(0, DURATION - 1) + times) / DURATION
    if rng.random() < 0.5:
        done = eased(done)
    done *= rng.choice([-1, 1])

    poses = np.tile(np.eye(4), (len(times), 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = start.as_matrix(), CHEST + offset
    if move in TURNS:
        axis = start.apply(RIGHT) if move == "tilt" else DOWN
        turns = Rotation.from_rotvec(np.outer(done * rng.uniform(*TURNS[move]), axis), degrees=True)
        poses[:, :3, :3] = (turns * start).as_matrix()
        if move == "arc":
            poses[:, :3, 3] = CHEST + turns.apply(offset)
    elif move != "static":
        direction = start.apply({"truck": RIGHT, "crane": DOWN, "dolly": FORWARD}[move])
        poses[:, :3, 3] += np.outer(done * distance * rng.uniform(*TRAVELS), direction)
    return poses


def _has_room(position: np.ndarray, ceiling: float) -> bool:
    across, height, in_front = position * (1, -1, -1)
    in_wedge = abs(across) < WEDGE * in_front and 2 * CLEARANCE < in_front < FURTHEST
    return bool(in_wedge and CLEARANCE < height < ceiling - CLEARANCE)
