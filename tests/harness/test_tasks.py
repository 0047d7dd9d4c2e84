"""Through the real `lmms-eval` command and its `openai` backend."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.files import read_jsonl, write_jsonl, write_release
from support.harness import BIN, Oracle, api, evaluate, start
from support.servers import ChatApi, serving

import cameramotion_vqa

BOTH = ("--tasks", "cameramotion_vqa,cameramotion_cls")


def test_a_perfect_model_scores_1_and_changed_data_is_not_served_from_the_cache(clips, tmp_path, command):
    model, cache = ChatApi(Oracle(clips)), ("--use_cache", tmp_path / "cache")
    with serving(model) as address:
        results, printed = evaluate(tmp_path / "first", clips, *api(address), *BOTH, *cache, "--batch_size", 3)
        assert results["cameramotion_vqa"]["answer_accuracy"] == results["cameramotion_cls"]["instance_accuracy"] == 1
        assert "own clips, not the release" in printed and [] not in results["cameramotion_vqa"].values()
        assert len(model.requests) == 24
        assert {(r["frames"], r["temperature"], r.get("stop")) for r in model.requests} == {(8, 0, None)}
        assert not (tmp_path / "first" / "journal").exists()
        for entry in command("score", tmp_path / "first", "--format", "json"):
            assert all(results[entry["task"]][name] == figure["value"] for name, figure in entry["metrics"].items())

        # The same prompts at the same positions, but two clips trade their pixels.
        rows = read_jsonl(clips)
        rows[0]["video"], rows[1]["video"] = rows[1]["video"], rows[0]["video"]
        results, _ = evaluate(tmp_path / "second", write_jsonl(clips, rows), *api(address), *BOTH, *cache)
        assert results["cameramotion_cls"]["instance_accuracy"] == 10 / 12


def test_beside_its_own_folder_as_in_the_checkout_a_task_name_runs_just_that_task(clips, tmp_path):
    shutil.copytree(Path(cameramotion_vqa.__file__).parent, tmp_path / "cameramotion_vqa")
    with serving(ChatApi(Oracle(clips))) as address:
        results, _ = evaluate(tmp_path, clips, *api(address), "--tasks", "cameramotion_vqa")
    assert {task: row["answer_accuracy"] for task, row in results.items()} == {"cameramotion_vqa": 1}


def test_an_outage_gives_no_score_and_is_not_cached(clips, tmp_path):
    oracle, options = Oracle(clips), (*BOTH, "--use_cache", tmp_path / "cache")
    model = ChatApi(lambda prompt, frames: None if len(model.requests) <= 3 else oracle(prompt, frames))
    with serving(model) as address:
        results, printed = evaluate(tmp_path / "out", clips, *api(address, threads=1), *options)
        failed = next(row for row in results.values() if row["failed_rate"])
        assert failed["failed_rate"] == 3 / 12
        assert {failed.get(name) for name in ("answer_accuracy", "instance_accuracy", "macro_f1")} == {None}
        assert "3 of 12 requests failed" in printed and "CAMERAMOTION_RESUME" in printed
        results, _ = evaluate(tmp_path / "out", clips, *api(address, threads=1), *options)
    assert len(model.requests) == 24 + 3
    assert results["cameramotion_vqa"]["answer_accuracy"] == results["cameramotion_cls"]["instance_accuracy"] == 1


def test_a_killed_run_is_finished_without_asking_again(clips, tmp_path, command):
    oracle, output = Oracle(clips), tmp_path / "out"

    def dying(prompt, frames):
        if len(first.requests) == 15:
            process.kill()
        return None if len(first.requests) == 2 else oracle(prompt, frames)

    first, second = ChatApi(dying), ChatApi(oracle)
    with serving(first) as address:
        process = start(output, clips, *api(address, threads=1), *BOTH)
        process.communicate(timeout=600)
    saved = command("score", output, "--partial", "--format", "json")
    assert sorted(entry["metrics"]["failed_rate"]["value"] for entry in saved) == [0, 1 / 7]
    with serving(second) as address:
        results, _ = evaluate(output, clips, *api(address), *BOTH, CAMERAMOTION_RESUME=str(output))
    assert len(second.requests) == 24 - 13
    assert results["cameramotion_vqa"]["answer_accuracy"] == results["cameramotion_cls"]["instance_accuracy"] == 1
    assert [entry["items"] for entry in command("score", output, "--format", "json")] == [12, 12]

    # With nothing left to ask, no server is needed, and the folder still holds one run of each task.
    evaluate(output, clips, *api(address), *BOTH, CAMERAMOTION_RESUME=str(output))
    assert [entry["model"] for entry in command("score", output, "--format", "json")] == ["stand-in"] * 2


def test_shards_merge_and_a_baseline_is_paired_only_with_its_own_task(tmp_path, command):
    data, model = write_release(tmp_path / "data", test=10), ("--model", "dummy", "--model_args", "response=B")
    _, printed = evaluate(tmp_path / "out" / "a", data, *model, *BOTH, "--limit", 6)
    assert "an unchecked local copy; partial: 6 of 10" in printed
    [baseline] = (tmp_path / "out").rglob("*_vqa.jsonl")
    include = ("--include_path", Path(cameramotion_vqa.__file__).parent)
    options = ("--tasks", "cameramotion", "--offset", 4, "--baseline", baseline, *include)
    results, printed = evaluate(tmp_path / "out" / "b", data, *model, *options)
    assert results["cameramotion_vqa"]["answer_accuracy"] == 2 / 6
    assert results["cameramotion_vqa"]["paired_baseline_score"] == 50
    assert "paired_pvalue" not in results["cameramotion_cls"] and "Diff" not in printed
    merged = command("score", tmp_path / "out", "--task", "vqa", "--format", "json")
    assert [entry["metrics"]["answer_accuracy"]["value"] for entry in merged] == [3 / 10]


@pytest.mark.parametrize(
    ("data", "model", "message"),
    [
        ("", "dummy", "CAMERAMOTION_DATA=demo"),
        ("clips.jsonl", "dummy", "clips.jsonl, line 2: `labels`"),
        ("demo", "lfm2_5_vl", "lfm2_5_vl does not get all 8 frames"),
    ],
)
def test_a_run_that_cannot_be_right_ends_before_the_model_is_loaded(clips, data, model, message):
    rows = read_jsonl(clips)
    write_jsonl(clips, [rows[0], rows[1] | {"labels": "zoom in"}])
    process = start(clips.parent, data, "--model", model, *BOTH)
    printed = process.communicate(timeout=600)[0]
    assert process.returncode == 1 and message in printed and "Traceback" not in printed


def test_the_reference_model_in_two_processes_with_video_input(rendered, tmp_path, command):
    """Seven items split unevenly, and leave the circular probe one whole question and three loose rotations."""
    launcher = (BIN / "accelerate", "launch", "--multi_gpu", "--num_processes=2", "--main_process_port=0")
    tasks = ("--tasks", "cameramotion,cameramotion_probes,cameramotion_guided", "--limit", 7)
    settings = {"launcher": (*launcher, "-m", "lmms_eval"), "ACCELERATE_USE_CPU": "true", "CAMERAMOTION_INPUT": "video"}
    results, printed = evaluate(tmp_path, rendered, "--model", "cameramotion_geometry", *tasks, **settings)
    entries = command("compare", tmp_path, "--partial", "--format", "json")
    assert len(entries) == 10 and {entry["items"] for entry in entries} == {7} and "rank 1" in printed
    for entry in entries:
        assert all(results[entry["task"]][name] == figure["value"] for name, figure in entry["metrics"].items())
    assert results["cameramotion_vqa_circular"]["answer_accuracy"] == 1
    assert results["cameramotion_vqa_blind"]["unanswered_rate"] == 1
    assert results["cameramotion_cls_freeze"]["instance_accuracy"] == 1
    for task in ("cls", "cls_mirror", "cls_reverse", "cls_distractor", "cls_guided"):
        assert results[f"cameramotion_{task}"]["instance_accuracy"] >= 6 / 7


def test_other_runs_load_next_to_nothing_of_ours():
    script = "import sys, lmms_eval.models; print(*sorted(sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if name.startswith(("lmms_eval_tasks.", "torch"))] == [
        "lmms_eval_tasks.errors",
        "lmms_eval_tasks.harness",
        "lmms_eval_tasks.harness.patches",
        "lmms_eval_tasks.harness.registration",
    ]
