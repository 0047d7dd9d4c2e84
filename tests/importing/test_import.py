import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import av
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation
from support.files import read_jsonl

from lmms_eval_tasks.data.manifest import read_manifest
from lmms_eval_tasks.data.synthetic import plan_shots, render
from lmms_eval_tasks.motion.trajectory import Motion

FPS = 8
WALK = ("pan-left", "truck-right dolly-in", "arc-clockwise", "static", "tilt-up crane-up")
WALK_LABELS = [set(second.split()) for second in WALK]
SHOT = replace(plan_shots(1, seed=5)[0], subject=False)


def steps_of(labels, degrees=3):
    return [degrees * np.array(Motion.named(frozenset(labels.split()))) / FPS] * FPS


def film(steps):
    """The frames and poses of a camera that takes these steps, in degrees at the scene's true depth."""
    poses = [SHOT.poses[0]]
    for pan, tilt, roll, truck, crane, dolly in np.radians(steps[:-1]):
        step = np.eye(4)
        step[:3, :3] = Rotation.from_rotvec([tilt, -pan, roll]).as_matrix()
        step[:3, 3] = SHOT.depth * np.array([-truck, -crane, dolly])
        poses.append(poses[-1] @ step)
    return render(replace(SHOT, poses=np.array(poses))), np.array(poses)


@cache
def walk():
    return film([step for second in WALK for step in steps_of(second)])


def write_video(path, frames):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=FPS, options={"preset": "ultrafast", "crf": "18"})
        stream.height, stream.width = frames[0].shape[:2]
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode(None))
    return path


def write_frames(folder, frames, names):
    folder.mkdir()
    for frame, name in zip(frames, names, strict=True):
        Image.fromarray(frame).save(folder / f"{name}.jpg", quality=95)
    return folder


def write_poses(path, poses):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, poses.reshape(len(poses), -1))
    return "--poses", path, "--pose-format", "matrix"


def write_tum(path, times, poses):
    np.savetxt(path, np.column_stack([times, poses[:, :3, 3], Rotation.from_matrix(poses[:, :3, :3]).as_quat()]))
    return "--poses", path, "--pose-format", "tum"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "walk.mp4", walk()[0])


def labels_in(out):
    return [set(row["labels"]) for row in read_jsonl(out / "clips.jsonl")]


@pytest.mark.parametrize("unit", [1, 1000])
def test_the_depth_is_measured_in_any_unit_and_the_manifest_opens(command, tmp_path, out, video, unit):
    poses = walk()[1].copy()
    poses[:, :3, 3] *= unit
    assert "Kept 5 of 5 clips" in command("import", video, *write_poses(tmp_path / "p.txt", poses), "--out", out)
    assert labels_in(out) == WALK_LABELS
    assert [file.name for file in out.iterdir()] == ["clips.jsonl"]
    assert read_jsonl(out / "clips.jsonl")[3] == {
        "id": "walk-0003",
        "video": "../walk.mp4",
        "start": 3,
        "end": 4,
        "scene": "walk",
        "labels": ["static"],
        "labelled_by": "poses",
    }
    opened = read_manifest(out / "clips.jsonl")
    assert opened.source == "manifest" and len({clip.content for clip in opened.clips}) == 5


def test_a_given_depth_decides_the_labels(command, tmp_path, out, video):
    poses = write_poses(tmp_path / "p.txt", walk()[1])
    assert "2 of the kept clips other labels" in command(
        "import", video, *poses, "--depth", 5 * SHOT.depth, "--out", out
    )
    assert labels_in(out)[2:] == [{"pan-right"}, {"static"}, {"tilt-up"}]


def test_doubtful_clips_are_left_out_and_counted(command, tmp_path, out):
    near = np.add(steps_of("pan-left", 5), steps_of("tilt-up", 5 * 0.37))
    back = steps_of("pan-left", 6)[:5] + steps_of("pan-right", 9)[:3]
    frames, poses = film([*near, *back, *steps_of("tilt-down"), *steps_of("tilt-down")[:3]])
    video = write_video(tmp_path / "a.mp4", frames)
    said = command("import", video, *write_poses(tmp_path / "p.txt", poses), "--out", out)
    assert labels_in(out) == [{"tilt-down"}]
    for reason in ("a component is near", "the move turns back", "shorter than a second"):
        assert f"1 left out: {reason}" in said
    command("import", video, "--out", tmp_path / "model")
    assert labels_in(tmp_path / "model") == [{"tilt-down"}]


def test_without_texture_only_clips_that_need_no_depth_are_kept(command, tmp_path, out):
    video = write_video(tmp_path / "fog.mp4", np.full_like(walk()[0], 128))
    said = command("import", video, *write_poses(tmp_path / "p.txt", walk()[1]), "--out", out)
    assert labels_in(out) == [{"pan-left"}, {"static"}] and "3 left out: the camera travels" in said


@pytest.mark.parametrize(
    ("mistake", "depth"),
    [(np.linalg.inv, ()), (np.linalg.inv, ("--depth", SHOT.depth)), (lambda poses: poses * (1, -1, -1, 1), ())],
)
def test_poses_of_another_convention_stop_the_import(command, tmp_path, out, video, mistake, depth):
    poses = write_poses(tmp_path / "p.txt", mistake(walk()[1]))
    assert "another convention" in command("import", video, *poses, *depth, "--out", out, fails=True)
    assert not list(out.iterdir())


@pytest.mark.parametrize("depth", [(), ("--depth", SHOT.depth)])
def test_travel_that_the_pixels_do_not_show_gives_no_clip(command, tmp_path, out, depth):
    video = write_video(tmp_path / "frozen.mp4", walk()[0][[0] * FPS])
    poses = write_poses(tmp_path / "p.txt", walk()[1][FPS : 2 * FPS])
    command("import", video, *poses, *depth, "--out", out, fails=True)
    assert not list(out.iterdir())


def test_something_that_fills_the_picture_of_a_still_camera_spoils_only_its_clip(command, tmp_path, out):
    frames, poses = walk()
    video = write_video(tmp_path / "a.mp4", frames[[*[0] * 2 * FPS, *range(FPS)]])
    said = command("import", video, *write_poses(tmp_path / "p.txt", poses[[0] * 3 * FPS]), "--out", out)
    assert labels_in(out) == [{"static"}] * 2 and "1 left out: the poses disagree" in said


def test_a_subjects_movement_is_not_taken_for_the_parallax_of_drifting_poses(command, tmp_path, out):
    frames, poses = walk()[0][[0] * FPS], walk()[1][[0] * FPS]
    for number in range(FPS):
        frames[number, :, 70:266] = walk()[0][0, :, 70 + 2 * number : 266 + 2 * number]
        poses[number, :3, 3] += 1e-6 * number * poses[0, :3, 0]
    video = write_video(tmp_path / "a.mp4", frames)
    assert "no clip" in command("import", video, *write_poses(tmp_path / "p.txt", poses), "--out", out, fails=True)


def test_without_poses_the_set_is_model_labelled(command, out, video):
    assert "model-labelled" in command("import", video, "--out", out)
    assert read_manifest(out / "clips.jsonl").source == "model-labelled"
    kept = read_jsonl(out / "clips.jsonl")
    assert sum(set(row["labels"]) == WALK_LABELS[row["start"]] for row in kept) >= 3


def test_poses_with_times_are_interpolated_and_frames_beyond_them_left_out(command, tmp_path, out, video):
    taken = [0, 3, 7, 8, 12, 15, 16, 19, 23, 24, 27]
    poses = write_tum(tmp_path / "p.txt", 1.3e9 + np.array(taken) / FPS, walk()[1][taken])
    assert "2 left out: some frames have no pose" in command("import", video, *poses, "--out", out)
    assert labels_in(out) == WALK_LABELS[:3]


def test_frames_named_by_their_times_find_their_poses(command, tmp_path, out):
    (frames, poses), times = walk(), 1.3e9 + np.arange(5 * FPS) / FPS
    folder = write_frames(tmp_path / "rgb", frames[2 * FPS :], [f"{time:.6f}" for time in times[2 * FPS :]])
    command("import", folder, *write_tum(tmp_path / "p.txt", times, poses), "--fps", FPS, "--out", out)
    assert labels_in(out) == WALK_LABELS[2:]
    assert len(read_manifest(out / "clips.jsonl").clips) == 3


def test_frames_that_a_reconstruction_skipped_are_filled_in(command, tmp_path, out):
    frames, poses = walk()
    folder = write_frames(tmp_path / "images", frames, range(len(frames)))
    listed = [
        {"file_path": f"images/{number}.png", "transform_matrix": (pose * (1, -1, -1, 1)).tolist()}
        for number, pose in enumerate(poses)
        if number not in (0, 10, 11, 20)
    ]
    (tmp_path / "transforms.json").write_text(json.dumps({"frames": listed}))
    command("import", folder, "--poses", tmp_path, "--pose-format", "nerfstudio", "--fps", FPS, "--out", out)
    assert labels_in(out) == WALK_LABELS[1:]


def test_a_multicam_folder_imports_by_its_layout(command, tmp_path, out):
    frames, poses = walk()
    unreal = (poses[:, :, [2, 0, 1, 3]] * (1, 1, -1, 100) * [[1], [-1], [1], [0.01]]).swapaxes(1, 2)
    cameras = {"cam01": slice(0, FPS), "cam02": slice(2 * FPS, 3 * FPS)}
    document = {f"frame{n}": {name: str(unreal[part][n]) for name, part in cameras.items()} for n in range(FPS)}
    for lens in ("f18_aperture10", "f50_aperture2.4"):
        scene = tmp_path / "set" / "train" / lens / "scene1"
        for name, part in cameras.items():
            write_video(scene / "videos" / f"{name}.mp4", frames[part])
        (scene / "cameras").mkdir()
        (scene / "cameras" / "camera_extrinsics.json").write_text(json.dumps(document))
    command("import", tmp_path / "set", "--out", out)
    rows = read_jsonl(out / "clips.jsonl")
    assert [row["scene"] for row in rows] == ["f18_aperture10/scene1"] * 2 + ["f50_aperture2.4/scene1"] * 2
    assert labels_in(out) == [{"pan-left"}, {"arc-clockwise"}] * 2 and len({row["id"] for row in rows}) == 4


def test_a_bad_video_is_reported_and_the_rest_go_on(command, tmp_path, out, caplog):
    frames, poses = walk()
    for name in ("short", "unposed", "wrong", "good", "good too"):
        write_video(tmp_path / "videos" / f"{name}.mp4", frames)
    (tmp_path / "videos" / "broken.mp4").write_text("no video")
    posed = {"broken": poses, "short": poses[1:], "wrong": np.linalg.inv(poses), "good": poses, "good too": poses}
    for name, its_poses in posed.items():
        write_poses(tmp_path / "poses" / f"{name}.txt", its_poses)
    options = ("--poses", tmp_path / "poses", "--pose-format", "matrix", "--out", out)
    assert "4 of 6 videos" in command("import", tmp_path / "videos", *options, fails=True)
    assert [row["scene"] for row in read_jsonl(out / "clips.jsonl")] == ["good too"] * 5 + ["good"] * 5
    for cause in ("broken.mp4 cannot be read", "has 39 poses, but", "named like", "wrong.mp4: the poses disagree"):
        assert cause in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--poses", "."), "needs --pose-format"),
        (("--pose-format", "tum"), "needs --poses"),
        (("--poses", "nowhere", "--pose-format", "tum"), "there is no nowhere"),
        (("--depth", 3), "Give --poses too"),
        (("--fps", 0), "--fps is 0"),
    ],
)
def test_no_option_is_ignored(command, out, options, message):
    assert message in command("import", "walk.mp4", *options, "--out", out, fails=True)


def test_an_earlier_manifest_is_never_overwritten(command, tmp_path):
    (tmp_path / "clips.jsonl").write_text("corrected labels")
    assert "exists already" in command("import", "walk.mp4", "--out", tmp_path, fails=True)
    assert (tmp_path / "clips.jsonl").read_text() == "corrected labels"


def test_a_killed_import_leaves_nothing(tmp_path, out, video):
    copies = [tmp_path / f"copy{number}.mp4" for number in range(200)]
    for copy in copies:
        copy.hardlink_to(video)
    program = "from lmms_eval_tasks.cli import main; main()"
    arguments = [sys.executable, "-c", program, "import", video, "missing.mp4", *copies, "--out", out]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        assert any("missing.mp4" in line for line in process.stderr)  # So the first video's rows have been written.
        process.kill()
    assert not list(out.iterdir())
