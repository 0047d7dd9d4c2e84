import json

import cv2
import numpy as np
import pytest

from lmms_eval_tasks import cli
from lmms_eval_tasks.errors import InputError


@pytest.fixture
def pan(tmp_path, film, write):
    return write(tmp_path / "a clip.mp4", film(pan=8, count=16))


def test_each_format(pan, command):
    assert command("label", pan) == "   0.00 -    1.00  pan-left\n   1.00 -    2.00  pan-left\n"
    assert command("label", pan, "--format", "prompt") == "Per-second camera motion: [pan-left, pan-left]\n"
    degrees = pytest.approx({"pan": 8, "tilt": 0, "roll": 0, "truck": 0, "crane": 0, "dolly": 0}, abs=0.5)
    assert command("label", pan, "--whole", "--format", "json") == [
        {
            "video": str(pan),
            "start": 0,
            "end": 2,
            "labels": ["pan-left"],
            "problem": None,
            "degrees": degrees,
            "zoom": 1,
        }
    ]


def test_a_zoom_is_static_in_json_and_named_in_text(tmp_path, film, write, command):
    video = write(tmp_path / "a.mp4", film(growth=0.8))
    [second] = command("label", video, "--format", "json")
    assert (second["labels"], second["zoom"]) == (["static"], pytest.approx(0.8, abs=0.01))
    assert command("label", video).split()[3:] == ["zoom-out"]


def test_a_folder_of_frames_needs_its_rate(tmp_path, film, command):
    for index, frame in enumerate(film(tilt=5, count=12)):
        cv2.imwrite(str(tmp_path / f"{index}.png"), frame)
    assert command("label", tmp_path, "--fps", 12).split() == ["0.00", "-", "1.00", "tilt-up"]
    assert "add --fps" in command("label", tmp_path, fails=True)


def test_it_goes_on_past_an_unreadable_video(tmp_path, pan, capsys):
    (tmp_path / "bad.mp4").write_text("not a video")
    files = [tmp_path / "bad.mp4", pan, tmp_path / "missing.mp4"]
    options = ["--whole", "--format", "json", "--predictions", str(tmp_path / "out.jsonl")]
    with pytest.raises(InputError, match=r"bad.mp4.*\n.*missing.mp4"):
        cli.app(["label", *map(str, files), *options], standalone_mode=False)
    assert [row["problem"] for row in json.loads(capsys.readouterr().out)] == ["unreadable", None, "unreadable"]
    assert json.loads((tmp_path / "out.jsonl").read_text())["id"] == "a clip"


def test_predictions_are_scored_against_the_moves_asked_for(tmp_path, film, write, command):
    videos = [write(tmp_path / "a.mp4", film(pan=4)), write(tmp_path / "b.mp4", film(tilt=4))]
    (tmp_path / "asked.csv").write_text("id,video,labels\na,a.mp4,pan-left\nb,b.mp4,dolly-in\n")
    for _ in range(2):  # Its own file may be written again.
        command("label", *videos, "--whole", "--predictions", tmp_path / "made.csv")
    table = command("score", tmp_path / "made.csv", "--data", tmp_path / "asked.csv", "--format", "csv")
    assert ",0.5," in table
    assert "exists" in command("label", *videos, "--whole", "--predictions", tmp_path / "asked.csv", fails=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--depth", 3], "Add --pose-format"),
        (["--whole", "--format", "prompt"], "each second"),
        (["--predictions", "out.csv"], "Add --whole"),
        (["--whole", "--predictions", "b.mp4"], ".csv or .jsonl"),
        (["other/a.mov", "--whole", "--predictions", "out.csv"], "repeated: a"),
    ],
)
def test_options_that_do_not_go_together_are_refused(command, options, message):
    assert message in command("label", "a.mp4", *options, fails=True)


def test_pose_files_are_named_like_videos(tmp_path, command):
    poses = np.tile(np.eye(4), (16, 1, 1))
    poses[:, 2, 3] = np.linspace(0, 0.3, 16)
    np.save(tmp_path / "poses.npy", poses)
    arguments = ["label", tmp_path / "poses.npy", "--pose-format", "matrix", "--fps", 8, "--depth", 2]
    assert command(*arguments, "--format", "prompt") == "Per-second camera motion: [dolly-in, dolly-in]\n"
    [whole] = command(*arguments, "--whole", "--format", "json")
    assert whole["degrees"]["dolly"] == pytest.approx(np.degrees(0.15), abs=0.01)
