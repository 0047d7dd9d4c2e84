"""Files as each release read and wrote them. They must open in every later release, so never regenerate them."""

from pathlib import Path

import pytest

STORED = Path(__file__).with_name("stored")
DATA = ("--data", STORED / "clips.csv")
BOTH = ["cameramotion_vqa", "cameramotion_cls"]


@pytest.mark.parametrize(
    ("place", "tasks"),
    [
        ("dummy", BOTH),
        ("journal", BOTH[1:]),
        ("submission.json", BOTH),
        ("0.2.0/dummy", BOTH),
        ("0.2.0/journal", BOTH[1:]),
    ],
)
def test_saved_replies_still_open(command, place, tasks):
    entries = command("score", STORED / place, *DATA, "--format", "json")
    assert [(entry["model"], entry["task"], entry["items"]) for entry in entries] == [
        ("dummy", task, 4) for task in tasks
    ]
    assert entries[-1]["metrics"]["instance_accuracy"]["value"] == 0.5


def test_a_manifest_with_stretches_and_splits_still_opens(command):
    assert command("prepare", "--data", STORED / "0.2.0" / "clips.jsonl", "--split", "all").startswith("2 clips")
