from itertools import accumulate

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lmms_eval_tasks.motion.taxonomy import is_valid, mirror, reverse
from lmms_eval_tasks.motion.trajectory import Trajectory

FLIP = np.diag([-1.0, 1, 1, 1])


def pose(turn=(0, 0, 0), step=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_rotvec(turn, degrees=True).as_matrix(), step
    return matrix


def trajectory(poses, depth=10):
    """The path, started from a pose that is neither upright nor at the origin."""
    return Trajectory(pose((20, -70, 10), (3, 4, 5)) @ np.array(poses), np.arange(len(poses)), depth)


@pytest.mark.parametrize(
    ("turn", "step", "labels"),
    [
        ((0, 0.1, 0), (0, 0, 0), "static"),
        ((0, 5, 0), (0, 0, 0), "pan-right"),
        ((5, 1.7, 0), (0, 0, 0), "tilt-up"),
        ((5, 1.9, 0), (0, 0, 0), "tilt-up pan-right"),
        ((0, 0, 5), (0, -1, 1), "roll-clockwise crane-up dolly-in"),
        ((0, 5, 0), (-1, 0, 0), "arc-clockwise"),
        ((0, 5, 0), (1, 0, 0), "pan-right truck-right"),
    ],
)
def test_poses_are_named_in_the_cameras_own_axes(turn, step, labels):
    assert trajectory([pose(), pose(turn, step)]).labels() == set(labels.split())


@pytest.mark.parametrize("degrees", [1, 45, 120, 180, 360, 720])
@pytest.mark.parametrize("count", [6, 100])
def test_an_orbit_is_an_arc_and_a_turn_is_a_pan_at_any_size(degrees, count):
    turns = [pose((0, angle, 0)) for angle in np.linspace(0, degrees, count)]
    orbit = trajectory([turn @ pose(step=(0, 0, -10)) for turn in turns])
    assert orbit.labels() == {"arc-clockwise"}
    assert orbit.motion() == pytest.approx((-degrees, 0, 0, degrees, 0, 0), abs=1e-6)
    assert trajectory(turns).labels() == {"pan-right"}


@pytest.mark.parametrize("size", [0.01, 0.1, 1, 10, 40])
def test_mirrored_and_reversed_paths_get_the_mirrored_and_opposite_labels(size):
    rng = np.random.default_rng(0)
    for _ in range(50):
        steps = [pose(rng.normal(0, size, 3), rng.normal(0, size / 6, 3)) for _ in range(rng.integers(1, 12))]
        poses = np.array(list(accumulate(steps, np.matmul, initial=np.eye(4))))
        labels = trajectory(poses).labels()
        assert is_valid(labels)
        assert trajectory(FLIP @ poses @ FLIP).labels() == mirror(labels)
        assert trajectory(poses[::-1]).labels() == reverse(labels)
        assert trajectory(poses[::-1]).motion() == pytest.approx(-np.array(trajectory(poses).motion()))
