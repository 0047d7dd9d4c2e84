import subprocess
import sys

import pytest
from support.files import perfect, read_jsonl, right_with_chance, write_jsonl, write_run

FAILURE = "[LMMS_EVAL_REQUEST_FAILED after 5 retries] Connection error."


def values(entries, metric="answer_accuracy"):
    return {entry["model"]: entry["metrics"][metric]["value"] for entry in entries}


def test_saved_replies_are_read_anew(data, tmp_path, command):
    samples = write_run(tmp_path, data, "m", lambda doc: "?")
    rows = [row | {"filtered_resps": f"It is ({row['answer_accuracy']['gold']})."} for row in read_jsonl(samples)]
    samples.write_text(write_jsonl(samples, rows).read_text().replace("parser:2", "parser:0"))
    [entry] = command("score", samples, "--format", "json")
    assert entry["metrics"]["answer_accuracy"]["value"] == 1 and "parser:0" not in str(entry)


def test_a_limited_run_is_scored_only_when_asked_and_is_marked(data, tmp_path, command):
    write_run(tmp_path, data, "m", perfect, only=slice(88))
    assert "88 of 90 items. Missing: c88, c89" in command("score", tmp_path, "--data", data, fails=True)
    assert "Missing: doc_id 88, doc_id 89" in command("score", tmp_path, fails=True)
    assert "partial: 88 of 90" in command("score", tmp_path, "--partial")


def test_shards_and_retries_merge_by_id(data, tmp_path, command):
    write_run(tmp_path / "a", data, "m", perfect, only=slice(50), model_args="model_version=m,base_url=http://a")
    write_run(tmp_path / "b", data, "m", lambda doc: FAILURE if doc["id"] == "c70" else "?", only=slice(50, None))
    assert values(command("score", tmp_path, "--format", "json")) == {"m": None}
    write_run(tmp_path / "c", data, "m", perfect, only=slice(70, 71))
    assert values(command("score", tmp_path, "--format", "json")) == {"m": 51 / 90}
    write_run(tmp_path / "d", data, "m", perfect, only=slice(60, 61))
    assert "reply differently to c60" in command("score", tmp_path, fails=True)


def test_predictions_files_of_one_name_are_not_merged(data, tmp_path, command):
    rows = [{"id": row["id"], "labels": row["labels"]} for row in read_jsonl(data)]
    for folder, part in (("a", rows[:50]), ("b", rows[50:])):
        (tmp_path / folder).mkdir()
        write_jsonl(tmp_path / folder / "p.jsonl", part)
    entries = command("score", tmp_path, "--partial", "--data", data, "--format", "json")
    assert {entry["model"]: entry["items"] for entry in entries} == {"p [a]": 50, "p [b]": 40}


def test_a_shard_of_blanks_is_an_outage(data, tmp_path, command):
    write_run(tmp_path / "a", data, "m", perfect, only=slice(50))
    write_run(tmp_path / "b", data, "m", lambda doc: "", only=slice(50, None))
    assert values(command("score", tmp_path, "--format", "json")) == {"m": None}


def test_repeated_runs_and_other_arguments_stay_apart(data, tmp_path, command):
    write_run(tmp_path, data, "m", perfect, stamp="1")
    write_run(tmp_path, data, "m", right_with_chance(0), stamp="2")
    assert values(command("score", tmp_path, "--format", "json")) == {"m [1]": 1, "m [2]": 0}
    write_run(tmp_path / "x", data, "m", perfect, only=slice(50), stamp="3")
    write_run(tmp_path / "x", data, "m", perfect, only=slice(50, None), stamp="4", gen_kwargs={"temperature": 1})
    assert "of 90 items" in command("score", tmp_path / "x", fails=True)


def test_each_model_keeps_one_name_of_its_own(data, tmp_path, command):
    write_run(tmp_path / "a", data, "/runs/lr-4/final", perfect, "vqa")
    write_run(tmp_path / "b", data, "/runs/lr-5/final", perfect, "cls")
    write_run(tmp_path / "c", data, "llava-hf/llava-1.5-7b-hf_finetuned_r16", perfect, "cls")
    names = {entry["model"] for entry in command("score", tmp_path, "--format", "json")}
    assert names == {"final (lr-4)", "final (lr-5)", "llava-hf/llava-1.5-7b-hf_finetuned_r16"}


def test_trial_runs_do_not_hold_up_a_complete_one(data, tmp_path, command):
    for stamp, (reply, only) in enumerate([(perfect, None), (lambda doc: "x", 4), (lambda doc: "y", 4)]):
        write_run(tmp_path, data, "m", reply, only=slice(only), stamp=str(stamp))
    assert values(command("score", tmp_path, "--format", "json")) == {"m": 1}


def test_what_could_mislead_is_said(data, release, tmp_path, command, caplog):
    write_run(tmp_path, data, "m", lambda doc: "" if doc["id"] < "c2" else "A")
    assert "12 of 90 replies are unfinished" in command("score", tmp_path)
    assert "does not exist" in command("score", tmp_path, "--data", tmp_path / "gone.csv", fails=True)
    command("score", tmp_path, "--data", release)
    assert "was not made on --data" in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-40], "line 90: not JSON"),
        (lambda text: text + text.partition("\n")[0], "line 91: duplicate id c0"),
        (lambda text: text + '{"doc_id": 3, "filtered_resps": "A"}', "line 91: not a sample"),
        (lambda text: "", "line 1"),
    ],
)
def test_a_cut_off_or_foreign_file_is_named_with_its_line(data, tmp_path, command, change, message):
    samples = write_run(tmp_path, data, "m", perfect)
    samples.write_text(change(samples.read_text()))
    assert f"{samples}, {message}" in command("score", tmp_path, fails=True)


def test_the_commands_import_neither_torch_nor_the_harness(data, tmp_path):
    write_run(tmp_path, data, "m", perfect)
    submit = ["submit", tmp_path, "--out", tmp_path / "s"]
    for arguments in (["compare", tmp_path, "--html", tmp_path / "p.html"], submit):
        start = [sys.executable, "-X", "importtime", "-c", "from lmms_eval_tasks.cli import main; main()"]
        imports = subprocess.run(
            [*start, *arguments, "--data", data], capture_output=True, text=True, check=True
        ).stderr
        assert not {"torch", "lmms_eval", "datasets"} & {
            line.split()[-1] for line in imports.splitlines() if line.strip()
        }


def test_large_logs_are_read_by_several_processes_with_the_same_result(data, tmp_path, command, monkeypatch):
    for folder, chance in (("weak", 0.3), ("strong", 0.9)):
        for seed in range(3):
            write_run(tmp_path / folder / str(seed), data, f"m{seed}", right_with_chance(chance, seed), task="cls")
    alone = {folder: command("score", tmp_path / folder, "--format", "json") for folder in ("weak", "strong")}
    monkeypatch.setattr("lmms_eval_tasks.runs.logs.WORTH_A_PROCESS", 1)
    for folder, expected in alone.items():
        monkeypatch.chdir(tmp_path / folder)  # The same relative paths, and the same processes.
        assert command("score", ".", "--format", "json") == expected
    next(tmp_path.glob("strong/1/*.jsonl")).write_text('{"doc_id": 0, "filtered_resps')
    assert "cameramotion_cls.jsonl, line 1: not JSON" in command("score", ".", fails=True)


def test_a_split_chooses_among_the_runs(data, release, tmp_path, command):
    write_run(tmp_path, data, "whole", perfect)
    assert "They are on: all" in command("score", tmp_path, "--split", "test", fails=True)
    write_run(tmp_path / "more", release, "tested", perfect)
    assert values(command("score", tmp_path, "--split", "test", "--format", "json")) == {"tested": 1}


def test_a_single_scene_gets_no_verdict_on_chance(data, tmp_path, command):
    rows = [row | {"video": str(data.parent / "frames"), "scene": "hall"} for row in read_jsonl(data)]
    write_run(tmp_path / "runs", write_jsonl(tmp_path / "clips.jsonl", rows), "m", perfect)
    [entry] = command("compare", tmp_path / "runs", "--format", "json")
    assert entry["above_chance"] is None and "all of one scene" in command("compare", tmp_path / "runs")
