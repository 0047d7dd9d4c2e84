from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from lmms_eval_tasks import PRIMITIVES
from lmms_eval_tasks.data.synthetic import plan_shots, render
from lmms_eval_tasks.geometry import measure
from lmms_eval_tasks.motion.taxonomy import is_valid, mirror, reverse, valid_sets
from lmms_eval_tasks.tasks.variants import BUILT_IN

FLIP = np.diag([-1.0, 1, 1, 1])


def test_the_valid_sets_have_one_to_three_primitives():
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
    assert [changed(shot).labels for shot in shots] == [BUILT_IN[probe].labels(shot.labels) for shot in shots]
    agreed = 0
    for shot in shots[:12]:
        frames = BUILT_IN[probe].frames(list(map(Image.fromarray, render(shot))), "id")
        agreed += measure(np.array(frames)).labels == measure(render(changed(shot))).labels == changed(shot).labels
    assert agreed >= 10
