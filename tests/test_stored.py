"""Files as each release read and wrote them. They must open in every later release, so never regenerate them."""

import json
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
        ("0.2.0/submission.json", BOTH),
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


def test_submissions_still_verify_and_an_older_one_shows_both_figures(command):
    printed = command("verify", STORED / "submission.json", STORED / "0.2.0" / "submission.json", *DATA)
    assert printed.count("Verified 4 replies") == 4 and "now, 0.500 [0.500, 0.500] as submitted" in printed
    entry = command("score", STORED / "submission.json", *DATA, "--format", "json")[0]
    assert entry["metrics"]["answer_accuracy"]["low"] < entry["as_submitted"]["answer_accuracy"]["low"] == 0.5


def with_a_reply_that_parsers_may_differ_on(content):
    content["results"][1]["replies"][0]["reply"] = "I would rather not say."
    return content["results"][1]


def stating(value):
    return {"value": value, "low": 0.0, "high": 1.0}


def edited(tmp_path, change):
    content = json.loads((STORED / "submission.json").read_text())
    change(content)
    (tmp_path / "edited.json").write_text(json.dumps(content))
    return tmp_path / "edited.json"


def test_an_older_figure_that_todays_parser_does_not_give_is_shown_but_never_ranked(tmp_path, command):
    file = edited(tmp_path, with_a_reply_that_parsers_may_differ_on)
    entry = command("compare", file, *DATA, "--format", "json")[0]
    assert [entry[key]["answer_accuracy"]["value"] for key in ("metrics", "as_submitted")] == [0.25, 0.5]


@pytest.mark.parametrize(
    "change",
    [
        lambda content: content["results"][0]["metrics"].update(instance_accuracy=stating(0.75)),
        lambda content: content["results"][0]["metrics"].update(macro_f1=stating(0.05)),
        lambda content: content["results"][1]["metrics"].update(answer_accuracy=stating(1.0)),
        lambda content: content["results"][1]["metrics"].update(answer_accuracy=stating(0.6)),
        lambda content: content["results"][1]["metrics"]["answer_accuracy"].update(low=0.9),
        lambda content: content["results"][0]["replies"][2].update(reply="dolly-in"),
        lambda content: content["results"][0]["replies"][2].update(reply="[LMMS_EVAL_REQUEST_FAILED]"),
        lambda content: content["results"][0]["metrics"].pop("macro_f1"),
        lambda content: content["results"][0].update(official=True),
        lambda content: content["results"][0].update(caveat=""),
        lambda content: content["libraries"].update({"cameramotion-vqa-eval": "0.2.0"}),
    ],
)
def test_an_edited_submission_does_not_pass_as_merely_old(tmp_path, command, change):
    assert "does not follow from its replies" in command("verify", edited(tmp_path, change), *DATA, fails=True)


def test_an_old_submission_with_an_empty_reply_verifies_and_its_cookie_goes_no_further(command, tmp_path):
    content = json.loads((STORED / "submission.json").read_text())
    content["arguments"]["cookie"] = "crumb-1234"
    cls, vqa = content["results"]
    vqa["replies"][1]["reply"] = "You sent crumb-1234."
    # The figures that 0.1.0 gives once the second reply, a wrong one, is empty.
    cls["replies"][1]["reply"] = ""
    for name, value in {"macro_f1": 0.8 / 15, "weighted_f1": 0.32, "unanswered_rate": 0.25}.items():
        cls["metrics"][name] = dict.fromkeys(("value", "low", "high"), value)
    (file := tmp_path / "submission.json").write_text(json.dumps(content))
    command("verify", file, *DATA)
    printed = command("compare", file, *DATA, "--format", "json", "--html", tmp_path / "page.html")
    assert "crumb" not in str(printed) + (tmp_path / "page.html").read_text()
