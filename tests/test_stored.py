"""Files as release 0.1.0 read and wrote them. They must open in every later release, so never regenerate them."""

from pathlib import Path

STORED = Path(__file__).with_name("stored")


def test_samples_a_manifest_and_a_submission_still_open(command):
    entries = command("score", STORED, "--data", STORED / "clips.csv", "--format", "json")
    assert [(entry["task"], entry["items"]) for entry in entries] == [
        (task, 4) for task in ("cameramotion_vqa", "cameramotion_cls") for _ in ("samples", "submission")
    ]
    assert {entry["metrics"]["instance_accuracy"]["value"] for entry in entries[2:]} == {0.5}
