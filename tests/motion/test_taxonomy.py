import random
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from lmms_eval_tasks import PRIMITIVES
from lmms_eval_tasks.data.synthetic import plan_shots, render
from lmms_eval_tasks.geometry import measure
from lmms_eval_tasks.motion.taxonomy import is_valid, mirror, reverse, valid_sets
from lmms_eval_tasks.motion.trajectory import Motion, Trajectory
from lmms_eval_tasks.tasks.probes import PROBES

FLIP = np.diag([-1.0, 1, 1, 1])


def pose(turn=(0, 0, 0), step=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_rotvec(turn, degrees=True).as_matrix(), step
    return matrix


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
def test_poses_are_named_in_the_first_cameras_axes(turn, step, labels):
    first = pose((20, -70, 10), (3, 4, 5))
    assert Trajectory(np.array([first, first @ pose(turn, step)]), np.arange(2), depth=10).labels() == set(
        labels.split()
    )


def test_any_motion_has_a_valid_name():
    rng = random.Random(0)
    assert all(is_valid(Motion(*(rng.gauss(0, 2) for _ in range(6))).labels()) for _ in range(2000))
    assert len(PRIMITIVES) == 15 and [len(valid_sets(size)) for size in (1, 2, 3, 4)] == [15, 84, 280, 0]


def test_label_transforms_commute_undo_themselves_and_keep_sets_valid():
    for labels in valid_sets(1) + valid_sets(2) + valid_sets(3):
        assert mirror(mirror(labels)) == reverse(reverse(labels)) == labels
        assert mirror(reverse(labels)) == reverse(mirror(labels))
        assert is_valid(mirror(labels)) and is_valid(reverse(labels))


@pytest.mark.parametrize("probe", ["mirror", "reverse"])
def test_probes_agree_with_re_rendered_camera_paths(probe):
    def changed(shot):
        first = shot.poses[0]
        mirrored = first @ FLIP @ np.linalg.inv(first) @ shot.poses @ FLIP
        return replace(shot, poses=mirrored if probe == "mirror" else shot.poses[::-1])

    shots = plan_shots(120, seed=3)
    assert [changed(shot).labels for shot in shots] == [PROBES[probe].labels(shot.labels) for shot in shots]
    agreed = 0
    for shot in shots[:12]:
        frames = PROBES[probe].frames(map(Image.fromarray, render(shot)), "id")
        agreed += measure(np.array(frames)).labels == measure(render(changed(shot))).labels == changed(shot).labels
    assert agreed >= 10
