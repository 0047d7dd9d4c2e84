from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from support.files import read_jsonl

from lmms_eval_tasks.data.synthetic import Shot, film, plan_multicam, plan_shots, render
from lmms_eval_tasks.data.synthetic.raster import FAR, depth_map, projection
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES, STATIC, is_valid, mirror, reverse

both_styles = pytest.mark.parametrize("hard", [False, True])


@cache
def planned(hard: bool = False) -> list[Shot]:
    return plan_shots(150, seed=0, hard=hard)


def shot_of(*labels: str, hard: bool = False) -> Shot:
    return next(shot for shot in planned(hard) if shot.labels == set(labels))


def track(shot: Shot) -> tuple[np.ndarray, np.ndarray]:
    """Where the scenery's corners start and end, in pixels right of and below the picture's centre."""
    frames = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in render(replace(shot, subject=False))]
    start = end = cv2.goodFeaturesToTrack(frames[0], 300, 0.01, 8)
    for step in range(7):
        end = cv2.calcOpticalFlowPyrLK(frames[step], frames[step + 1], end, None, winSize=(11, 11))[0]
    kept = (abs(end - 167.5) < 160).all(axis=(1, 2))
    return start[kept, 0] - 167.5, end[kept, 0] - 167.5


def rotation_error(shot: Shot) -> float:
    """Pixels by which the corners depart from the best pure turn of the camera: the parallax."""
    focal = 168 / np.tan(np.radians(shot.fov / 2))
    rays = [np.c_[points, np.full(len(points), focal)] for points in track(shot)]
    start, end = (focal * ray / np.linalg.norm(ray, axis=1, keepdims=True) for ray in rays)
    error = np.zeros(len(start))
    for _ in range(4):
        good = error <= np.quantile(error, 0.8)
        left, _, right = np.linalg.svd(start[good].T @ end[good])
        error = np.linalg.norm(start @ left @ right - end, axis=1)
    return np.quantile(error, 0.75)


@pytest.mark.parametrize(
    ("label", "flow"),
    [
        ("pan-left", "right"),
        ("pan-right", "left"),
        ("tilt-up", "down"),
        ("tilt-down", "up"),
        ("roll-clockwise", "counterclockwise"),
        ("roll-counterclockwise", "clockwise"),
        ("truck-left", "right"),
        ("truck-right", "left"),
        ("crane-up", "down"),
        ("crane-down", "up"),
        ("dolly-in", "outwards"),
        ("dolly-out", "inwards"),
        ("arc-clockwise", "left"),
        ("arc-counterclockwise", "right"),
    ],
)
def test_the_scenery_flows_as_the_label_says(label: str, flow: str) -> None:
    start, end = track(shot_of(label))
    places, steps = start @ [1, 1j], (end - start) @ [1, 1j]
    outwards = places / abs(places)
    ways = {"right": 1, "down": 1j, "outwards": outwards, "clockwise": 1j * outwards}
    ways |= {"left": -1, "up": -1j, "inwards": -outwards, "counterclockwise": -1j * outwards}
    pixels = {name: np.median((steps / way).real) for name, way in ways.items()}
    assert pixels[flow] > 2
    assert max(pixels, key=pixels.get) == flow


@pytest.mark.parametrize(("turn", "travel"), [("pan-left", "truck-left"), ("tilt-up", "crane-up")])
def test_travel_has_parallax_and_a_turn_has_none(turn: str, travel: str) -> None:
    turns, travels = ([rotation_error(shot) for shot in planned() if shot.labels == {name}] for name in (turn, travel))
    assert max(turns) < min(travels)
    assert np.median(travels) > 5 * np.median(turns)


@both_styles
@pytest.mark.parametrize("labels", [["arc-clockwise"], ["crane-up", "tilt-down"]])
def test_an_orbit_holds_the_subject_in_place(labels: list[str], hard: bool) -> None:
    shot = shot_of(*labels, hard=hard)
    chest = projection(shot.poses, shot.fov) @ [0, -1.3, 0, 1]
    assert np.ptp(chest[:, :2] / chest[:, 2:], axis=0).max() < 10


def test_a_clockwise_arc_moves_left_while_panning_right() -> None:
    first, *_, last = shot_of("arc-clockwise").poses
    right = first[:3, 0]
    assert (last[:3, 3] - first[:3, 3]) @ right < 0 < last[:3, 2] @ right


def test_only_the_subject_moves_in_a_static_shot() -> None:
    shot = replace(shot_of("static"), subject=True)
    empty, peopled = render(replace(shot, subject=False)), render(shot)
    assert (empty == empty[0]).all()
    assert 0.01 < (peopled[0] != peopled[-1]).any(axis=-1).mean() < 0.3


def test_textures_do_not_shimmer() -> None:
    shot = replace(shot_of("pan-left"), subject=False)
    poses = shot.poses.copy()
    poses[:, :3, 3] = poses[0, :3, 3]  # Without its drift, the turn is exactly a homography.
    first, second = render(replace(shot, poses=poses))[:2]
    cameras = projection(poses, shot.fov)[:, :, :3]
    moved = cv2.warpPerspective(first, cameras[1] @ np.linalg.inv(cameras[0]), (336, 336), flags=cv2.INTER_CUBIC)
    assert cv2.absdiff(moved, second)[24:-24, 24:-24].mean() < 2.5


@both_styles
def test_near_things_hide_far_ones_at_the_stated_depth(hard: bool, monkeypatch: pytest.MonkeyPatch) -> None:
    faces = []
    monkeypatch.setattr(film, "draw", lambda frames, drawn, *_, **__: faces.extend(drawn))
    for shot in planned(hard)[:20:4]:
        faces.clear()
        render(shot)
        camera, painted = projection(shot.poses[0], shot.fov), np.inf
        for face in faces:
            depth = depth_map([face], camera)
            painted = np.where(depth < FAR, depth, painted)
        assert (painted > depth_map(faces, camera) + 0.5).mean() < 0.002
        assert np.median(painted) == pytest.approx(shot.depth, rel=0.03)


@both_styles
def test_any_120_shots_are_balanced(hard: bool) -> None:
    for first in (0, 7, 30):
        counts = Counter(shot.labels for shot in planned(hard)[first : first + 120])
        assert all(map(is_valid, counts))
        assert 9 <= counts[STATIC] <= 11
        assert min(counts[frozenset({name})] for name in PRIMITIVES) >= 3
        for size in (1, 2, 3):
            sized = [count for labels, count in counts.items() if len(labels) == size]
            assert max(sized) <= 0.2 * sum(sized)


@both_styles
def test_moves_are_gentle_and_their_labels_are_not_close_calls(hard: bool) -> None:
    for shot in planned(hard):
        sizes = np.abs(shot.trajectory.motion())
        assert 27 <= shot.fov <= 67
        if shot.labels == STATIC:
            assert (shot.poses == shot.poses[0]).all()
        else:
            assert 0.95 < sizes.max() < (3.6 if hard else 9.1)
            assert all(share < 0.2 or share > 0.5 for share in sizes / sizes.max())


def test_a_hard_subject_fills_much_of_the_frame() -> None:
    for shot in planned(hard=True)[:6]:
        changed = cv2.absdiff(render(shot)[0], render(replace(shot, subject=False))[0]).max(axis=-1) > 8
        assert 0.25 < changed.mean() < 0.55


def test_a_plan_depends_only_on_its_seed() -> None:
    for short, long in zip(plan_shots(9, seed=0), planned(), strict=False):
        assert short.scene == long.scene
        assert (short.poses == long.poses).all()
    assert {shot.scene for shot in plan_shots(9, seed=1)}.isdisjoint(shot.scene for shot in planned())
    assert set(Counter(shot.scene for shot in planned()[:120]).values()) == {4}


def test_the_plan_is_the_one_that_this_version_has_always_made() -> None:
    """If this fails after a deliberate change, raise RENDERER_VERSION."""
    assert sum(shot.depth + shot.fov + shot.poses.sum() for shot in planned()) == pytest.approx(6511.287, abs=0.01)


@both_styles
def test_threads_render_the_same_pixels(hard: bool) -> None:
    shots = planned(hard)[:12:3]
    with ThreadPoolExecutor(4) as pool:
        clips = list(pool.map(render, shots))
    for shot, clip in zip(shots, clips, strict=True):
        assert (clip.shape, clip.dtype) == ((8, 336, 336, 3), np.uint8)
        assert (clip == render(shot)).all()


def test_another_camera_path_is_rendered_and_labelled() -> None:
    shot = replace(shot_of("truck-left"), subject=False)
    backwards = replace(shot, poses=shot.poses[::-1])
    assert backwards.labels == reverse(shot.labels)
    assert cv2.absdiff(render(backwards)[0], render(shot)[-1]).mean() < 0.1

    flip = np.diag([-1, 1, 1, 1])
    mirrored = replace(shot, poses=flip @ shot.poses @ flip)
    start, end = track(mirrored)
    assert mirrored.labels == mirror(shot.labels)
    assert np.median(end - start, axis=0)[0] < -2


@pytest.mark.parametrize("plan", [plan_shots, plan_multicam])
def test_more_frames_sample_the_same_shots_more_finely(plan) -> None:
    for usual, fine in zip(plan(6, seed=3), plan(6, seed=3, frames=15), strict=True):
        assert fine.poses[::2] == pytest.approx(usual.poses, abs=1e-8)
        assert fine.labels == usual.labels
    assert cv2.absdiff(render(fine)[::2], render(usual)).mean() < 0.5


def test_multicam_shots_follow_the_recipe() -> None:
    shots = plan_multicam(84, seed=0)
    assert {shot.fov for shot in shots} == {27, 37, 53, 67}
    assert {label for shot in shots for label in shot.labels} == set(PRIMITIVES)
    pitches = [np.degrees(np.arcsin(shot.poses[0, 1, 2])) for shot in shots if shot.labels == STATIC]
    assert 0 <= min(pitches) < max(pitches) - 10 < 35
    # The fastest second of an eased move covers under 28% of it.
    assert max(abs(shot.trajectory.motion().tilt) for shot in shots) < 0.28 * 30
    assert max(abs(shot.trajectory.motion().pan) for shot in shots) < 0.28 * 75


def test_the_command_renders_each_recipe_at_any_count(tmp_path, command) -> None:
    command("render", tmp_path / "set", "--clips", 2, "--multicam", "--frames", 10)
    rows = read_jsonl(tmp_path / "set" / "clips.jsonl")
    assert [len(list((tmp_path / "set" / row["video"]).iterdir())) for row in rows] == [10, 10]
    assert rows[0]["labels"] == ["static"]
    assert "Choose one" in command("render", tmp_path / "both", "--multicam", "--hard", fails=True)
