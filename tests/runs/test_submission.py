import json

import pytest
import yaml
from support.files import perfect, right_with_chance, write_run

from lmms_eval_tasks.data.release import REPOSITORY

SECRETS = (
    "pretrained=/home/ada/checkpoints/step-9,api_key=opensesame,base_url=https://ada:opensesame@lab.test/v1,"
    'config={"headers":{"Authorization":"Bearer opensesame"}},cache_dir=~/ada/cache,max_pixels=602112'
)


@pytest.fixture
def submitted(release, tmp_path, command):
    for task in ("vqa", "cls"):
        write_run(tmp_path / "runs", release, "", right_with_chance(0.6), task, model_args=SECRETS)
    command("submit", tmp_path / "runs", "--out", tmp_path / "out", "--data", release)
    return tmp_path / "out" / "submission.json"


def test_a_submission_verifies_compares_and_exports(submitted, release, tmp_path, command):
    assert command("verify", submitted, "--data", release).count("Verified 1228 replies (the release)") == 2
    original = command("score", tmp_path / "runs", "--format", "json")
    again = command("score", submitted.parent, "--data", release, "--format", "json")
    assert [entry["metrics"] for entry in again] == [entry["metrics"] for entry in original]
    accuracy = original[0]["metrics"]["answer_accuracy"]["value"]
    listed = yaml.safe_load((submitted.parent / ".eval_results" / "cameramotion.yaml").read_text())
    assert {entry["dataset"]["task_id"]: entry["value"] for entry in listed}[
        "cameramotion_vqa_test_answer_accuracy"
    ] == accuracy
    [record] = submitted.parent.glob("data/cameramotion/*/step-9/*.json")
    assert accuracy in [
        result["score_details"]["score"] for result in json.loads(record.read_text())["evaluation_results"]
    ]


def test_no_key_address_or_local_path_is_exported(submitted, release, tmp_path, command):
    exports = [file.read_text() for file in submitted.parent.rglob("*") if file.is_file()]
    exports += [command("compare", tmp_path / "runs", "--format", form) for form in ("csv", "markdown", "latex")]
    exports += [str(command("compare", tmp_path / "runs", "--format", "json"))]
    assert "602112" in submitted.read_text()
    for private in ("opensesame", "/ada", "lab.test", str(tmp_path), str(release)):
        assert not any(private in export for export in exports), private


@pytest.mark.parametrize(
    ("tamper", "message"),
    [
        (lambda result: result["metrics"]["macro_f1"].update(value=0.99), "macro_f1 value is"),
        (lambda result: result["metrics"]["macro_f1"].update(high=0.99), "macro_f1 high is"),
        (lambda result: result["metrics"].update(bonus={"value": 1.0}), "bonus value is None"),
        (lambda result: [reply.update(reply="static") for reply in result["replies"]], "instance_accuracy value is"),
        (lambda result: result["replies"][0].update(reply="[LMMS_EVAL_BUDGET_EXCEEDED]"), "requests failed"),
        (lambda result: result["replies"].pop(), "1 missing ids"),
        (lambda result: result["replies"].append(result["replies"][0]), "duplicate ids"),
        (lambda result: result.update(signature=result["signature"].replace("hash:", "hash:0")), "differs in hash"),
        (lambda result: result.update(task="cameramotion_cls_mirror"), "task is cameramotion_cls, not"),
        (lambda result: result.pop("items"), "at results.0.items"),
    ],
)
def test_any_mismatch_fails(submitted, release, command, tamper, message):
    content = json.loads(submitted.read_text())
    tamper(content["results"][0])
    submitted.write_text(json.dumps(content))
    assert message in command("verify", submitted, "--data", release, fails=True)


def test_own_clips_cannot_pass_for_the_release(data, release, tmp_path, command):
    samples = write_run(tmp_path / "runs", data, "m", perfect)
    command("submit", samples, "--out", tmp_path / "out", "--data", data)
    file = tmp_path / "out" / "submission.json"
    assert not any(REPOSITORY in path.read_text() for path in file.parent.rglob("*") if path.is_file())
    assert "own clips, not the release" in command("verify", file, "--data", data)
    assert "not the release" in command("verify", file, fails=True)
    assert "differs in data" in command("verify", file, "--data", release, fails=True)
    samples.write_text(samples.read_text().replace("data:manifest|split:all", "data:release|split:test"))
    assert "differs in data (release against manifest)" in command(
        "submit", samples, "--out", tmp_path / "b", "--data", data, fails=True
    )


def test_partial_failed_and_mixed_runs_are_refused_and_nothing_is_overwritten(data, tmp_path, command):
    def submit(folder, *options, fails=True):
        return command("submit", tmp_path / folder, "--out", tmp_path / "out", "--data", data, *options, fails=fails)

    write_run(tmp_path / "part", data, "m", perfect, only=slice(8))
    write_run(tmp_path / "failed", data, "m", lambda doc: "Batch failed" if doc["id"] == "c3" else "A")
    for name in "ab":
        write_run(tmp_path / "two" / name, data, name, perfect)
    assert "8 of 90" in submit("part") and "1 of 90 requests failed" in submit("failed") and "'a', 'b'" in submit("two")
    assert not (tmp_path / "out").exists()
    submit("two", "--model", "a", fails=False)
    assert "holds another submission" in submit("two", "--model", "b")


def test_choosing_one_of_two_repeats_keeps_the_models_other_tasks(data, tmp_path, command):
    for stamp, task in enumerate(["vqa", "vqa", "cls"]):
        write_run(tmp_path / "runs", data, "m", perfect, task, stamp=str(stamp))
    options = ("submit", tmp_path / "runs", "--out", tmp_path / "out", "--data", data, "--model")
    assert "'m [0]', 'm [1]'" in command(*options, "m", fails=True)
    assert "Wrote cameramotion_vqa, cameramotion_cls" in command(*options, "m [1]")
