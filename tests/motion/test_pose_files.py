import json
import random
import struct

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.poses import PoseFormat
from lmms_eval_tasks.motion.poses.seconds import label_poses

FPS, DEPTH = 10, 4
TURN, TRAVEL = np.array([2, 5, -3]), np.array([0.1, -0.2, 0.3])  # A second: every axis differs in size or sign.
DEGREES = (-5, 2, -3, *np.degrees(np.array([-0.1, 0.2, 0.3]) / DEPTH))
NAMES = {"pan-right", "roll-counterclockwise", "dolly-in"}


def camera_path(seconds=3):
    """A steady move in the camera's own axes, from a pose that is neither upright nor at the origin."""
    start, step = np.eye(4), np.eye(4)
    start[:3, :3], start[:3, 3] = Rotation.from_rotvec([0.4, -1.1, 0.3]).as_matrix(), (3, 4, 5)
    step[:3, :3], step[:3, 3] = Rotation.from_rotvec(TURN / FPS, degrees=True).as_matrix(), TRAVEL / FPS
    return np.array([start @ np.linalg.matrix_power(step, frame) for frame in range(seconds * FPS)])


def lines(rows):
    return "".join(" ".join(map(str, np.ravel(row))) + "\n" for row in rows)


def quaternion(pose):
    return Rotation.from_matrix(pose[:3, :3]).as_quat()


def tum(poses, times=None):
    times = 1305031098.5 + np.arange(len(poses)) / FPS if times is None else times
    return "# t x y z\n" + lines([t, *pose[:3, 3], *quaternion(pose)] for t, pose in zip(times, poses, strict=True))


def colmap_images(poses):
    images = [
        (f"walk {frame}.jpg", [*np.roll(quaternion(pose), 1), *pose[:3, 3]])
        for frame, pose in enumerate(np.linalg.inv(poses))
    ]
    return list(enumerate(random.Random(0).sample(images, len(images))))


def colmap_text(poses):
    points = ("", "1.5 2.5 -1 3 4 7", "1 2 3 4 5 6 7 8 9 10 11 12")
    rows = (f"{n} {' '.join(map(str, pose))} 1 {name}\n{points[n % 3]}\n" for n, (name, pose) in colmap_images(poses))
    return "# Image list\n" + "".join(rows)


def colmap_binary(poses):
    images = (
        struct.pack("<I7dI", n, *pose, 1) + name.encode() + b"\0" + struct.pack("<Q", n % 3) + bytes(24 * (n % 3))
        for n, (name, pose) in colmap_images(poses)
    )
    return struct.pack("<Q", len(poses)) + b"".join(images)


def nerfstudio(poses, frames=None):
    listed = [
        {"file_path": f"images/{frame}.png", "transform_matrix": (poses[frame] * (1, -1, -1, 1)).tolist()}
        for frame in frames or range(len(poses))
    ]
    return json.dumps({"frames": listed[::-1]})


def realestate(poses, tick=1e6 / FPS, zoom=0.0):
    rows = ([n * tick, 0.5 + n * zoom, 0.9, 0.5, 0.5, 0, 0, *m[:3].flat] for n, m in enumerate(np.linalg.inv(poses)))
    return "https://www.youtube.com/watch?v=0\n" + lines(rows)


def multicam(poses):
    def text(pose):
        right, down, forward, position = (pose * (1, 1, 1, 100))[:3].T * (1, -1, 1)  # A left-handed world.
        rows = [*forward, 0], [*right, 0], [*-down, 0], [*position, 1]
        return "".join(f"[{' '.join(map(str, row))}] " for row in rows)

    frames = {f"frame{n}": {"cam01": text(pose), "cam02": text(poses[-1 - n])} for n, pose in enumerate(poses)}
    return json.dumps(frames, sort_keys=True)


FILES = [
    ("matrix", "poses.txt", lines),
    ("matrix", "poses.csv", lambda poses: "\ufeff" + lines(poses[:, :3]).replace(" ", ",").replace("\n", "\r\n\r\n")),
    ("kitti", "00.txt", lambda poses: lines(poses[:, :3])),
    ("tum", "groundtruth.txt", tum),
    ("colmap", "images.txt", colmap_text),
    ("colmap", "images.txt", lambda poses: colmap_text(poses).replace("\n\n", "\n")),
    ("colmap", "images.bin", colmap_binary),
    ("nerfstudio", "transforms.json", nerfstudio),
    ("realestate10k", "clip.txt", realestate),
    ("realestate10k", "preset.txt", lambda poses: realestate(poses, tick=0).partition("\n")[2]),
    ("multicam", "camera_extrinsics.json", multicam),
]


@pytest.fixture
def label(tmp_path):
    def run(form, content, name="poses.txt", **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(label_poses(tmp_path / name, PoseFormat(form), **{"fps": FPS, "depth": DEPTH} | options))

    return run


@pytest.mark.parametrize(("form", "name", "write"), FILES)
def test_every_format_gives_the_same_move(label, form, name, write):
    seconds = [span for span in label(form, write(camera_path()), name) if span.camera != "cam02"]
    assert [(span.start, span.end, span.labels, span.zoom) for span in seconds] == [
        (start, start + 1, NAMES, 1) for start in range(3)
    ]
    whole = label(form, write(camera_path()), name, whole=True)[0]
    assert (whole.start, whole.end) == (0, 3)
    assert whole.motion == pytest.approx(2.9 * np.array(DEGREES), abs=0.1)


@pytest.mark.parametrize("shape", [(4, 4), (3, 4), (16,), (12,)])
def test_arrays_are_read_in_any_of_their_shapes(tmp_path, shape):
    np.save(tmp_path / "p.npy", camera_path().reshape(30, 16)[:, : np.prod(shape)].reshape(30, *shape).astype("f4"))
    assert [span.labels for span in label_poses(tmp_path / "p.npy", PoseFormat.matrix, FPS, DEPTH)] == [NAMES] * 3


def test_a_projects_folder_stands_for_its_file(label, tmp_path):
    spans = label("colmap", colmap_binary(camera_path()), "sparse/0/images.bin")
    assert list(label_poses(tmp_path, PoseFormat.colmap, FPS, DEPTH)) == spans


@pytest.mark.parametrize(("frames", "ends"), [(2, [0.2]), (11, [1.1]), (24, [1, 2.4]), (25, [1, 2, 2.5])])
def test_a_short_remainder_joins_the_second_before_it(label, frames, ends):
    assert [(span.end, span.labels) for span in label("matrix", lines(camera_path()[:frames]))] == [
        (end, NAMES) for end in ends
    ]


def test_each_camera_of_a_file_is_labelled(label):
    first, second = label("multicam", multicam(camera_path()), whole=True)
    assert (first.camera, second.camera) == ("cam01", "cam02")
    assert second.motion == pytest.approx(-np.array(first.motion))


def test_poses_with_times_are_interpolated_to_the_frames(label):
    kept = [0, 1, 4, 5, 11, 12, 13, 19, 22, 29]
    for span in label("tum", tum(camera_path()[kept], np.array(kept) / FPS + 7), fps=20)[:2]:
        assert span.motion == pytest.approx(0.95 * np.array(DEGREES), abs=0.05)


def test_missing_pictures_keep_their_time_and_a_long_gap_is_not_filled_in(label):
    spans = label("nerfstudio", nerfstudio(camera_path(5), [*range(8), *range(12, 22), *range(38, 50)]))
    assert [span.problem or span.labels for span in spans] == [NAMES, NAMES, "no-pose", "no-pose", NAMES]


def test_a_change_of_focal_length_is_a_zoom_and_needs_no_depth(label):
    (span,) = label("realestate10k", realestate(camera_path()[[0] * 11], zoom=0.05), depth=None, whole=True)
    assert (span.labels, span.zoom) == ({"static"}, 2)


def changed(frame, change):
    poses = camera_path()
    poses[frame] = change(poses[frame])
    return lines(poses)


@pytest.mark.parametrize(
    ("form", "content", "message"),
    [
        ("matrix", changed(4, lambda pose: pose * (2, 2, 2, 1)), "line 5: .* scales"),
        ("matrix", changed(4, lambda pose: pose * (-1, 1, 1, 1)), "line 5: .* mirror"),
        ("matrix", "# title\n\n" + changed(4, np.transpose), "line 7: .* transposed"),
        ("matrix", changed(4, lambda pose: pose * np.nan), "line 5: .* not finite"),
        ("matrix", lines(camera_path())[:-30], "line 30: it has 1. numbers"),
        ("matrix", lines(camera_path()[:1]), "fewer than 2 poses"),
        ("matrix", "", "no poses"),
        ("matrix", "#REF! 0 0\n" + lines(camera_path()), "line 1: '#REF!' is not a number"),
        ("kitti", tum(camera_path()), "line 2: it has 8 numbers. Expected 12"),
        ("tum", "time x y z a b c d\n", "line 1: 'time' is not a number"),
        ("tum", "0 0 0 0 0 0 0 1\n1 0 0 0 0 0 0 2\n", "line 2: .* quaternion"),
        ("tum", tum(camera_path()[:3], [0, 2, 1]), "line 4: the time is earlier"),
        ("tum", tum(camera_path()[:3], [0, 33, 67]), "33.5 seconds apart. Give their times in seconds"),
        ("tum", tum(camera_path()[:2], [0, 3e7]), "unit of its times"),
        ("colmap", tum(camera_path()), "line 2: expected IMAGE_ID"),
        ("colmap", colmap_text(camera_path()).replace("walk 3.", "walk 2."), "two poses for walk 2.jpg"),
        ("nerfstudio", multicam(camera_path()), "no list of `frames`"),
        ("nerfstudio", '{"frames": [{"file_path": "a"}]}', r"frames\[0\]: expected"),
        ("multicam", nerfstudio(camera_path()), "no cameras under `frame0`"),
        ("multicam", multicam(camera_path()).replace("cam02", "cam03", 1), "frame0, cam02: expected 16"),
        ("multicam", "{\n[", "line 2: not JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_line_and_the_cause(label, form, content, message):
    with pytest.raises(InputError, match=message):
        label(form, content)


@pytest.mark.parametrize(("form", "name", "write"), FILES)
def test_a_cut_off_or_damaged_file_never_crashes_the_reader(label, form, name, write):
    content, rng, refusals = write(camera_path(1)), random.Random(0), 0
    content = content if isinstance(content, bytes) else content.encode()
    for _ in range(30):
        at = rng.randrange(len(content))
        try:
            label(form, content[:at] + rng.choice([b"", rng.randbytes(2) + content[at + 2 :], content[at + 9 :]]), name)
        except InputError:
            refusals += 1
    assert refusals


@pytest.mark.parametrize(
    ("options", "message"),
    [({"fps": None}, "with --fps"), ({"depth": None}, "with --depth"), ({"depth": -1}, "--depth is -1")],
)
def test_neither_the_rate_nor_the_depth_is_guessed(label, options, message):
    with pytest.raises(InputError, match=message):
        label("matrix", lines(camera_path()), **options)
