"""What `compare` puts side by side: one pair, one model's ablations, and its seeds."""

import json
from statistics import fmean, stdev

import pytest
from scipy.stats import binomtest
from support.files import perfect, read_jsonl, right_with_chance, write_jsonl, write_run

from lmms_eval_tasks.tasks.prompts import BARE, Prompt


def right_on(numbers):
    return lambda doc: doc["gold"] if int(doc["id"][1:]) in numbers else "I cannot tell."


def accuracy(entry):
    return entry["metrics"]["answer_accuracy"]


@pytest.fixture
def compared(tmp_path, command):
    return lambda *options: command("compare", tmp_path, *options, "--format", "json")


def test_the_p_of_a_pair_does_not_depend_on_the_other_runs(data, tmp_path, compared, command):
    write_run(tmp_path / "base", data, "base", right_on(range(40)))
    write_run(tmp_path / "ours", data, "ours", right_on(range(3, 55)))
    ours, base = compared("--against", "base")
    alone = ours["against"]
    assert "against" not in base and 0 < alone["low"] < alone["difference"] == pytest.approx(12 / 90)
    assert alone["p"] == alone["p_holm"] == pytest.approx(binomtest(15, 18).pvalue)
    for seed in range(3):
        write_run(tmp_path / str(seed), data, f"other-{seed}", right_on(range(seed, 40)))
    assert compared("--against", "base")[0]["against"] == alone | {"p_holm": pytest.approx(4 * alone["p"])}
    assert "Choose one of: 'ours', 'base'" in command("compare", tmp_path, "--against", "bas", fails=True)


def test_a_rank_is_the_place_by_score(data, tmp_path, compared):
    for name, count in {"a": 50, "b": 49, "c": 49, "d": 48}.items():
        write_run(tmp_path / name, data, name, right_on(range(count)))
    assert [(entry["rank"], entry["ahead_of"]) for entry in compared()] == [(1, []), (2, []), (2, []), (4, [])]


def test_ablations_are_paired_with_their_own_stock_run_and_ranked_with_no_other(data, tmp_path, compared):
    write_run(tmp_path / "other", data, "other", right_on(range(70)))
    write_run(tmp_path / "lone", data, "lone", perfect, frames=2)
    prompts = [BARE, Prompt("own", "Look. {question}"), Prompt("own", "Think. {question}")]
    for number, options in enumerate([{}, {"frames": 4}, *({"prompt": prompt} for prompt in prompts)]):
        write_run(tmp_path / str(number), data, "m", right_on(range(50 + 10 * number)), **options)
    other, stock, *ablated = compared()
    assert (other["rank"], list(other["p_values"])) == (1, ["m"]) and not any(entry["p_values"] for entry in ablated)
    lone, *ablations = sorted(ablated, key=lambda entry: entry.get("ablation", {}).get("difference", 0))
    assert "not paired" in lone["notes"][0]
    found = [entry["ablation"] for entry in ablations]
    assert [round(90 * each["difference"]) for each in found] == [10, 20, 30, 40]
    assert all(each["stock"] == accuracy(stock) and each["of"] == "m" and each["p_holm"] < 0.01 for each in found)
    assert [each["change"] for each in found[:2]] == ["4 frames", "bare prompt"] and found[2]["change"] != found[3][
        "change"
    ]


def test_seeds_become_one_row_of_which_one_can_be_submitted(data, tmp_path, compared, command):
    for seed in range(3):
        config = {"random_seed": seed} if seed else {}
        write_run(tmp_path / str(seed), data, "m", right_with_chance(0.8, seed), **config)
        write_run(tmp_path / str(seed), data, "m", right_with_chance(0.8, seed), "vqa_blind", **config)
    write_run(tmp_path / "weak", data, "weak", right_with_chance(0.3))
    single = {entry["model"]: accuracy(entry) for entry in command("score", tmp_path, "--format", "json")[:3]}
    values = [estimate["value"] for estimate in single.values()]
    pooled, weak, blind = compared("--against", "m")
    assert (pooled["model"], pooled["ahead_of"]) == ("m", ["weak"])
    assert (
        {seed["model"] for seed in pooled["seeds"]} == set(single) == {"m [seed default]", "m [seed 1]", "m [seed 2]"}
    )
    assert (accuracy(pooled)["value"], accuracy(pooled)["sd"]) == pytest.approx((fmean(values), stdev(values)))
    assert accuracy(pooled)["low"] == pytest.approx(fmean(estimate["low"] for estimate in single.values()), abs=0.01)
    assert weak["against"]["difference"] == pytest.approx(accuracy(weak)["value"] - fmean(values))
    assert blind["paired"]["as_it_should"]["value"] == 0  # Each seed is paired with its own base run.

    options = ("submit", tmp_path, "--out", tmp_path / "out", "--data", data, "--model")
    assert "'m [seed 2]'" in command(*options, "m", fails=True)
    command(*options, "m [seed default]")
    result = json.loads((tmp_path / "out" / "submission.json").read_text())["results"][0]
    assert accuracy(result) == single["m [seed default]"]
    assert [len(entry["seeds"]) for entry in compared("--data", data) if "seeds" in entry] == [3, 3]


def test_one_name_never_stands_for_two_models(data, tmp_path, compared):
    for number, (more, task) in enumerate([("", "vqa"), (",adapter=one", "vqa"), (",adapter=two", "cls")]):
        write_run(tmp_path / str(number), data, f"m{more}", perfect, task, random_seed=number)
    names = {entry["model"] for entry in compared()}
    assert len(names) == 3 and not any("one" in name or "two" in name for name in names)


def test_the_labellers_own_score_is_meaningless_and_not_ranked(data, tmp_path, command):
    rows = [
        row | {"video": str(data.parent / "frames"), "labelled_by": "cameramotion_geometry"} for row in read_jsonl(data)
    ]
    labelled, runs = write_jsonl(tmp_path / "clips.jsonl", rows), tmp_path / "runs"
    samples = write_run(runs / "a", labelled, "", perfect, model_args="")
    samples.with_name("20270101_000000_results.json").write_text('{"config": {"model": "cameramotion_geometry"}}')
    write_run(runs / "b", labelled, "b", right_with_chance(0.5))
    first, last = command("compare", runs, "--format", "json")
    assert (
        (first["model"], first["rank"], first["p_values"]) == ("b", 1, {})
        and last["meaningless"]
        and "rank" not in last
    )
    for form in ("table", "markdown", "csv", "latex"):
        assert all("meaningless" in command(name, runs, "--format", form) for name in ("score", "compare"))
    command("submit", samples, "--out", tmp_path / "out", "--data", labelled)
    assert ["meaningless" in file.read_text() for file in (tmp_path / "out").rglob("*.json")] == [True, True]
