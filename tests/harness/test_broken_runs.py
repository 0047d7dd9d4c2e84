"""Replies that are unfinished, keys that are echoed, and files that are torn, through the real harness."""

import pytest
from support.harness import Oracle, api, evaluate, refusal, start
from support.servers import ChatApi, Sent, serving

VQA = ("--tasks", "cameramotion_vqa")


def test_unfinished_replies_withhold_the_score_until_a_larger_budget_finishes_them(clips, tmp_path, command):
    oracle, output = Oracle(clips), tmp_path / "out"
    broken = [Sent(None), "", "!!!!!!!!", Sent("So the answer is A. Wait, let me", 64), "Error: No video was provided."]
    first = ChatApi(lambda prompt, frames: broken.pop() if broken else oracle(prompt, frames))
    with serving(first) as address:
        results, printed = evaluate(output, clips, *api(address, threads=1), *VQA, "--gen_kwargs", "max_new_tokens=64")
    row = results["cameramotion_vqa"]
    assert (row["answer_accuracy"], row["unfinished_rate"], row["unanswered_rate"]) == (None, 4 / 12, 1 / 12)
    assert "budget of 64 tokens" in printed and "budget of 64 tokens" in " ".join(command("score", output).split())
    [entry] = command("score", output, "--count-as-wrong", "--format", "json")
    assert entry["metrics"]["answer_accuracy"]["value"] == 7 / 12 and "4 unfinished counted as wrong" in entry["caveat"]

    second = ChatApi(oracle)
    with serving(second) as address:
        assert "differs in model_version" in refusal(
            output, clips, *api(address, "other"), *VQA, CAMERAMOTION_RESUME=output
        )
        results, printed = evaluate(output, clips, *api(address), *VQA, CAMERAMOTION_RESUME=output)
    assert len(second.requests) == 4 and results["cameramotion_vqa"]["answer_accuracy"] == 11 / 12
    [entry] = command("score", output, "--format", "json")
    assert entry["metrics"]["answer_accuracy"]["value"] == 11 / 12
    assert "64 or 4096 tokens" in str(entry["notes"]) and "another server" in str(entry["notes"])
    assert "finished on another server" in printed


def test_counting_as_wrong_is_said_and_no_cut_off_reply_is_cached(clips, tmp_path):
    oracle, broken = Oracle(clips), [Sent("So the answer is A. Wait, let me", 4096), None]
    model = ChatApi(lambda prompt, frames: broken.pop() if broken else oracle(prompt, frames))
    with serving(model) as address:
        options = (*api(address, threads=1), *VQA, "--use_cache", tmp_path / "cache")
        results, printed = evaluate(tmp_path / "a", clips, *options, CAMERAMOTION_COUNT_AS_WRONG=1)
        assert results["cameramotion_vqa"]["answer_accuracy"] == 10 / 12
        assert "1 failed and 1 unfinished counted as wrong" in printed
        results, _ = evaluate(tmp_path / "b", clips, *options)
    assert results["cameramotion_vqa"]["answer_accuracy"] == 1 and len(model.requests) == 12 + 2


def test_no_secret_is_saved_or_published(clips, tmp_path, command):
    oracle, output = Oracle(clips), tmp_path / "out"
    arguments = 'cookie=session=crumb-1234,extra_body={"auth":{"pass":"nested-5678"}},num_image_token=64'
    echoing = ChatApi(
        lambda *request: f"You sent crumb-1234, nested-5678 and sk-from-the-environment. {oracle(*request)}"
    )
    with serving(echoing) as address:
        options = (*api(address.replace("//", "//me:in-the-address@"), more=arguments), *VQA)
        results, _ = evaluate(output, clips, *options, OPENAI_API_KEY="sk-from-the-environment")
    assert results["cameramotion_vqa"]["answer_accuracy"] == 1
    command("submit", output, "--out", tmp_path / "submission")
    command("compare", output, "--html", tmp_path / "submission" / "page.html")
    [samples] = output.rglob("*.jsonl")
    for file in [samples, *(file for file in (tmp_path / "submission").rglob("*") if file.is_file())]:
        for secret in ("crumb-1234", "nested-5678", "from-the-environment", "in-the-address"):
            assert secret not in file.read_text(), file
    assert command("score", output, "--format", "json")[0]["arguments"]["num_image_token"] == "64"


def test_a_samples_file_torn_by_a_full_disk_blocks_neither_scoring_nor_resuming(clips, tmp_path, command):
    (output := tmp_path / "out").mkdir()
    model = ChatApi(Oracle(clips))
    (output / "stand-in").write_text("A file in the place of the harness's folder, so that it can save nothing.")
    with serving(model) as address:
        process = start(output, clips, *api(address), *VQA)
        process.communicate(timeout=600)
        [journal] = (output / "journal").iterdir()
        (output / "stand-in").unlink()
        (output / "stand-in").mkdir()
        (output / "stand-in" / "1_results.json").write_text("")
        (output / "stand-in" / "1_samples_cameramotion_vqa.jsonl").write_bytes(journal.read_bytes()[:-100])
        for folder in (output, output / "stand-in"):
            [entry] = command("score", folder, "--format", "json")
            assert (entry["model"], entry["metrics"]["answer_accuracy"]["value"]) == ("stand-in", 1)
        results, _ = evaluate(output, clips, *api(address), *VQA, CAMERAMOTION_RESUME=output)
    assert results["cameramotion_vqa"]["answer_accuracy"] == 1 and len(model.requests) == 12
    assert len(command("score", output, "--format", "json")) == 1


@pytest.mark.parametrize("backend", [("openai",), ("openai", "--force_simple"), ("async_openai",)])
def test_each_way_in_which_a_server_ends_a_reply_gets_its_status(clips, tmp_path, backend):
    replies = [
        Sent("So the answer is A. In frame 5 the", 900, "length"),
        Sent(None),
        Sent("So the answer is A. In frame 5 the", 900, "abort"),
        Sent(None, refusal="I cannot help with that."),
        Sent([{"type": "thinking", "thinking": "Perhaps B."}, {"type": "text", "text": "C"}]),
        "So the answer is A.",
    ]
    with serving(ChatApi(lambda *_: replies.pop())) as address:
        results, _ = evaluate(tmp_path, clips, *api(address), "--model", *backend, *VQA, "--limit", 6)
    rates = [results["cameramotion_vqa"][f"{status}_rate"] for status in ("unfinished", "failed", "unanswered")]
    assert rates == [2 / 6, 1 / 6, 1 / 6]


def test_the_cache_serves_only_a_run_with_the_same_arguments_and_seed(clips, tmp_path):
    model = ChatApi(lambda *_: "A")
    with serving(model) as address:
        options = (*api(address), *VQA, "--limit", 2, "--use_cache", tmp_path / "cache")
        for number, generation in enumerate(["seed=1", "seed=1", "seed=2", "seed=2,presence_penalty=1"]):
            evaluate(tmp_path / str(number), clips, *options, "--gen_kwargs", generation)
    assert [request["seed"] for request in model.requests] == [1, 1, 2, 2, 2, 2]


def test_what_a_backend_would_not_send_is_refused_or_said(clips, tmp_path, command):
    with serving(ChatApi(lambda *_: "A")) as address:
        unsent = ("--gen_kwargs", "top_p=0.5,reasoning_effort=high")
        assert "drop reasoning_effort from" in refusal(tmp_path, clips, *api(address), *VQA, *unsent)
        _, printed = evaluate(tmp_path, clips, *api(address, more="system_prompt=Be brief"), *VQA, "--seed", 1)
    assert "the backend ignored system_prompt, --seed" in printed
    assert "ignored system_prompt, --seed" in " ".join(command("score", tmp_path).split())
