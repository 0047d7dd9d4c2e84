import pytest
from support.files import perfect, right_with_chance, write_run

from lmms_eval_tasks.motion.taxonomy import reverse


def test_only_real_differences_are_called(data, tmp_path, command):
    for seed, (name, skill) in enumerate({"best": 1, "good": 0.62, "close": 0.6, "guess": 0.25}.items()):
        write_run(tmp_path / name, data, name, right_with_chance(skill, seed))
    entries = {entry["model"]: entry for entry in command("compare", tmp_path, "--format", "json")}
    assert {name: (entry["rank"], entry["above_chance"]) for name, entry in entries.items()} == {
        "best": (1, True),
        "good": (2, True),
        "close": (3, True),
        "guess": (4, False),
    }
    assert entries["good"]["ahead_of"] == ["guess"] and "2-4" in command("compare", tmp_path)
    assert command("score", tmp_path / "good", "--format", "json")[0]["metrics"] == entries["good"]["metrics"]


def test_other_signatures_are_ranked_apart_and_lost_frames_are_flagged(data, tmp_path, command):
    write_run(tmp_path / "a", data, "a", perfect)
    write_run(tmp_path / "b", data, "b", perfect, form="video")
    assert [entry["p_values"] for entry in command("compare", tmp_path, "--format", "json")] == [{}, {}]
    printed = command("compare", tmp_path)
    assert "differs in input (video against frames)" in printed and "does not get all 8 frames" in printed


def test_the_papers_rows_stand_only_beside_the_whole_test_split(data, release, tmp_path, command):
    write_run(tmp_path / "own", data, "m", perfect, "cls")
    write_run(tmp_path / "part", release, "m", perfect, "cls", only=slice(100))
    write_run(tmp_path / "whole", release, "m", perfect, "cls")
    for form in ("table", "markdown", "csv", "latex"):
        assert "with constraints (reported)" in command("compare", tmp_path / "whole", "--format", form)
        printed = command("compare", tmp_path / "own", tmp_path / "part", "--partial", "--format", form)
        assert "reported" not in printed and "not the release" in printed


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (lambda doc: doc["gold"].replace("truck", "pan").replace("crane", "tilt"), "rotation_for_translation"),
        (lambda doc: doc["gold"].replace("pan", "truck").replace("tilt", "crane"), "translation_for_rotation"),
        (lambda doc: ", ".join(reverse(frozenset(doc["labels"]))), "direction_flipped"),
        (lambda doc: doc["gold"].replace("static", "dolly-in"), "static_missed"),
        (lambda doc: "static", "static_invented"),
        (lambda doc: doc["gold"] + ", static" * (doc["gold"] != "static") + ", arc-clockwise", "impossible_set"),
    ],
)
def test_each_known_fault_is_found(data, tmp_path, command, reply, fault):
    write_run(tmp_path / "faulty", data, "faulty", reply, "cls")
    write_run(tmp_path / "sound", data, "sound", perfect, "cls")
    sound, faulty = (entry["diagnosis"]["faults"] for entry in command("compare", tmp_path, "--format", "json"))
    assert set(sound.values()) == {0} and faulty[fault] > 0.8


def test_diagnosis_by_primitive_size_and_letter(data, tmp_path, command):
    write_run(tmp_path, data, "m", lambda doc: "pan-left" if doc["gold"] == "truck-left" else doc["gold"], "cls")
    write_run(tmp_path, data, "m", lambda doc: "C")
    vqa, cls = (entry["diagnosis"] for entry in command("compare", tmp_path, "--format", "json"))
    assert cls["mistaken_for"] == {"truck-left": {"pan-left": 4}}
    assert cls["accuracy_by_size"] == {"1": 56 / 60, "2": 1}
    pan = cls["primitives"]["pan-left"]
    assert (pan["recall"], pan["precision"]) == (1, pan["support"] / (pan["support"] + 4))
    assert vqa["letters"]["C"]["chosen"] == 1 and "pan-left (4)" in command("compare", tmp_path, "--details")


def test_a_log_whose_gold_was_edited_is_not_ranked_with_the_others(data, tmp_path, command):
    write_run(tmp_path / "a", data, "a", perfect)
    write_run(tmp_path / "b", data, "b", lambda doc: "A")
    samples = next((tmp_path / "b").rglob("*.jsonl"))
    samples.write_text(samples.read_text().replace('"gold": "B"', '"gold": "A"'))
    assert "Not ranked with" in command("compare", tmp_path)


def test_no_output_replaces_an_input(data, tmp_path, command):
    first, second = (write_run(tmp_path / name, data, name, perfect) for name in "ab")
    saved = first.read_bytes()
    assert "names the folder" in command("compare", first, "--html", tmp_path, fails=True)
    assert "names the file" in command("compare", "--figures", first, second, fails=True)
    assert "would overwrite" in command("compare", "--html", first, second, fails=True)
    assert first.read_bytes() == saved
