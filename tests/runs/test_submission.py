import json
import shutil

import pytest
import yaml
from support.files import perfect, right_with_chance, write_jsonl, write_run

from lmms_eval_tasks.analysis.verification import verify
from lmms_eval_tasks.api import load_gold
from lmms_eval_tasks.data.hub import remember_check
from lmms_eval_tasks.data.release import REPOSITORY
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.samples import run_note
from lmms_eval_tasks.tasks.prompts import BARE

SECRETS = (
    "pretrained=/home/ada/checkpoints/step-9,api_key=opensesame,base_url=https://ada:opensesame@lab.test/v1,"
    'config={"headers":{"Authorization":"Bearer opensesame"}},cache_dir=~/ada/cache,max_pixels=602112'
)


def edit(file, change):
    content = json.loads(file.read_text())
    change(content)
    file.write_text(json.dumps(content))


def exports(folder):
    return [file.read_text() for file in folder.rglob("*") if file.is_file()]


@pytest.fixture
def submitted(release, tmp_path, command):
    for task in ("vqa", "cls"):
        write_run(tmp_path / "runs", release, "", right_with_chance(0.6), task, model_args=SECRETS)
    command("submit", tmp_path / "runs", "--out", tmp_path / "out", "--data", release)
    return tmp_path / "out" / "submission.json"


@pytest.fixture
def small(data, tmp_path, command):
    write_run(tmp_path / "runs", data, "m", right_with_chance(0.6), "cls")
    command("submit", tmp_path / "runs", "--out", tmp_path / "out", "--data", data)
    return tmp_path / "out" / "submission.json"


def test_a_submission_verifies_compares_and_exports(submitted, release, tmp_path, command):
    assert command("verify", submitted.parent, "--data", release).count("Verified 1228 replies (the release)") == 2
    original = command("score", tmp_path / "runs", "--format", "json")
    again = command("score", submitted.parent, "--data", release, "--format", "json")
    assert [entry["metrics"] for entry in again] == [entry["metrics"] for entry in original]
    accuracy = original[0]["metrics"]["answer_accuracy"]["value"]
    listed = yaml.safe_load((submitted.parent / ".eval_results" / "cameramotion.yaml").read_text())
    assert {entry["dataset"]["task_id"]: entry["value"] for entry in listed}[
        "cameramotion_vqa_test_answer_accuracy"
    ] == accuracy
    assert {(entry["dataset"]["revision"], entry["date"]) for entry in listed} == {("c" * 40, "2027-01-01")}
    [record] = submitted.parent.glob("data/cameramotion/*/step-9/*.json")
    assert accuracy in [
        result["score_details"]["score"] for result in json.loads(record.read_text())["evaluation_results"]
    ]


def test_no_key_address_or_local_path_is_exported(submitted, release, tmp_path, command):
    texts = exports(submitted.parent) + [
        str(command("compare", tmp_path / "runs", "--format", form)) for form in ("csv", "markdown", "latex", "json")
    ]
    assert "602112" in submitted.read_text()
    for private in ("opensesame", "/ada", "lab.test", str(tmp_path), str(release)):
        assert not any(private in text for text in texts), private
    for name in ("https://lab.test/m", "/home/ada/m", "sk-0123456789abcdef", " "):
        options = ("--out", tmp_path / "b", "--name", name)
        assert "--name lab/model" in command("submit", tmp_path / "runs", "--task", "vqa", *options, fails=True)


def pass_for_older(result):
    result["signature"] = result["signature"].rpartition(":")[0] + ":1"
    result["metrics"]["instance_accuracy"]["value"] += 1 / 90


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
        (lambda result: result.update(task="cameramotion_cls_mirror"), "own YAML"),
        (lambda result: result.update(official=True), "official is False"),
        (lambda result: result.update(counted_as_wrong=3), "counted_as_wrong is 0"),
        (lambda result: result.update(signature=result["signature"] + "0"), "Upgrade cameramotion"),
        (lambda result: pass_for_older(result), "instance_accuracy value is"),
        (lambda result: result.pop("items"), "at results.0.items"),
    ],
)
def test_any_mismatch_fails_and_is_never_ranked(small, data, command, tamper, message):
    edit(small, lambda content: tamper(content["results"][0]))
    for name in ("verify", "score", "compare"):
        assert message in command(name, small, "--data", data, fails=True)
    verdict = verify(small, load_gold(str(data)))
    assert (
        not verdict.runs and verdict.public_reason and not {"c0", "c9", str(small)} & set(verdict.public_reason.split())
    )


def test_verify_goes_on_past_bad_files(small, data, tmp_path, command):
    bad = {
        "torn.json": small.read_text()[:500],
        "other.json": "{}",
        "later.json": small.read_text().replace(": 2,", ": 3,", 1),
    }
    for name, text in bad.items():
        (tmp_path / name).write_text(text)
    paths = [*(tmp_path / name for name in bad), small, tmp_path / "runs", tmp_path / "absent.json"]
    summary, *reasons = command("verify", *paths, "--data", data, fails=True).split("\n")
    assert "5 of 6" in summary
    causes = ("not JSON", "not a submission", "later release", "has no submission.json", "no such file")
    assert all(cause in reason for cause, reason in zip(causes, reasons, strict=True))


def test_a_folders_exports_are_checked_and_what_users_fill_in_is_kept(submitted, release, tmp_path, command):
    folder, [record] = submitted.parent, submitted.parent.glob("data/*/*/*/*.json")
    edit(record, lambda content: content["source_metadata"].update(source_organization_name="Our lab"))
    command("submit", tmp_path / "runs", "--out", folder, "--data", release)
    assert "Our lab" in record.read_text() and "passed" in command("verify", folder, "--data", release)
    listing = folder / ".eval_results" / "cameramotion.yaml"
    listing.write_text(listing.read_text().replace("value: 0.", "value: 0.9", 1))
    assert f"{listing}: an export does not match" in command("verify", folder, "--data", release, fails=True)
    listing.unlink()
    edit(record, lambda content: content["evaluation_results"][0]["score_details"].update(score=0.9))
    assert f"{record}: an export does not match" in command("verify", folder, "--data", release, fails=True)


def test_a_run_keeps_its_facts_and_broken_replies_are_counted_in_every_export(release, tmp_path, command):
    def reply(doc):
        return {"0": "[LMMS_EVAL_REQUEST_FAILED] at lab.test", "1": "So it is A. Wait, let me"}.get(doc["id"][0], "A")

    def facts(doc):
        note = run_note(Model("m", "some_backend"), seed="7", servers=["one", "two"])
        return {"run": note, "length": (16 if doc["id"][0] == "1" else 1, 16)}

    samples, out = write_run(tmp_path / "runs", release, "m", reply, facts=facts), tmp_path / "out"
    assert "add --count-as-wrong" in command("submit", samples, "--out", out, "--data", release, fails=True)
    command("submit", samples, "--out", out, "--data", release, "--count-as-wrong")
    [original], [again] = (
        command("score", *options, "--data", release, "--format", "json")
        for options in ([samples, "--count-as-wrong"], [out])
    )
    assert all(again[key] == original[key] for key in ("metrics", "caveat", "notes", "date"))
    assert again["counted_as_wrong"] > 100 and "another server" in str(again["notes"])
    assert "unchecked backend" in again["caveat"] and "unfinished counted as wrong" in again["caveat"]
    assert [again["caveat"] in " ".join(text.split()) and "lab.test" not in text for text in exports(out)] == [True] * 3
    assert json.loads((out / "submission.json").read_text())["results"][0]["seed"] == "7"


def test_ablations_and_own_yamls_are_never_official(release, tmp_path, command):
    write_run(tmp_path / "a" / "stock", release, "m", perfect)
    write_run(tmp_path / "a" / "bare", release, "m", perfect, prompt=BARE)
    write_run(
        tmp_path / "b", release, "m", perfect, facts=lambda doc: {"run": run_note(Model("m", "openai"), task="mine")}
    )
    found = []
    for name in "ab":
        command("submit", tmp_path / name, "--out", tmp_path / f"out-{name}", "--data", release)
        command("verify", tmp_path / f"out-{name}", "--data", release)
        found += json.loads((tmp_path / f"out-{name}" / "submission.json").read_text())["results"]
    assert [(result["task"], result["official"], result["caveat"]) for result in found] == [
        ("cameramotion_vqa", False, "bare prompt"),
        ("cameramotion_vqa", True, ""),
        ("mine", False, "own YAML"),
    ]
    assert "bare" not in (tmp_path / "out-a" / ".eval_results" / "cameramotion.yaml").read_text()


def test_a_submission_is_named_after_the_clips_as_they_are_now(submitted, release, tmp_path, command):
    copy = shutil.copytree(release, tmp_path / "copy")
    assert "unchecked local copy" in command("verify", submitted, "--data", copy)
    command("submit", write_run(tmp_path / "on-copy", copy, "m", perfect), "--out", tmp_path / "b", "--data", copy)
    assert not any(REPOSITORY in text for text in exports(tmp_path / "b"))
    remember_check(copy, "test", revision="d" * 40)
    [entry] = command("score", tmp_path / "b", "--data", copy, "--format", "json")
    assert "data:release|" in entry["signature"] and (entry["caveat"], entry["revision"]) == ("", "d" * 40)


def test_two_checkpoints_of_one_name_stay_two_models(data, tmp_path, command):
    for folder, task in (("a", "vqa"), ("b", "cls")):
        samples = write_run(tmp_path / folder, data, "", perfect, task, model_args=f"pretrained=/{folder}/step-9")
        command("submit", samples, "--out", tmp_path / "out" / folder, "--data", data)
    assert (
        len({entry["model"] for entry in command("score", tmp_path / "out", "--data", data, "--format", "json")}) == 2
    )


def test_predictions_can_be_submitted(data, tmp_path, command):
    file = write_jsonl(tmp_path / "probe.jsonl", [{"id": f"c{number}", "labels": ["static"]} for number in range(90)])
    command("submit", file, "--out", tmp_path / "out", "--data", data)
    [entry] = command("score", tmp_path / "out", "--data", data, "--format", "json")
    assert (entry["origin"], entry["metrics"]["instance_accuracy"]["value"]) == ("predictions", 4 / 90)


def test_own_clips_cannot_pass_for_the_release(data, release, tmp_path, command):
    samples = write_run(tmp_path / "runs", data, "m", perfect)
    command("submit", samples, "--out", tmp_path / "out", "--data", data)
    file = tmp_path / "out" / "submission.json"
    assert not any(REPOSITORY in path.read_text() for path in file.parent.rglob("*") if path.is_file())
    assert "own clips, not the release" in command("verify", file, "--data", data)
    assert "not the release" in command("verify", file, fails=True)
    assert "not the release" in command("compare", file, fails=True)
    assert "made on other clips" in command("verify", file, "--data", release, fails=True)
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


def test_a_run_on_other_clips_than_the_named_ones_is_not_submitted(data, tmp_path, command):
    write_run(tmp_path / "runs", "demo", "m", perfect)
    refusal = command("submit", tmp_path / "runs", "--data", data, "--out", tmp_path / "out", fails=True)
    assert "not made on --data" in refusal
    assert "no such file" in command("verify", tmp_path / "out", "--data", data, fails=True)
