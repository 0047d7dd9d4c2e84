import json

import numpy as np
import pandas as pd
import pytest
from support.files import read_jsonl, write_jsonl, write_run

from lmms_eval_tasks import PRIMITIVES
from lmms_eval_tasks.data.sources import load_clips


def values(entries, metric):
    return {entry["model"]: entry["metrics"][metric]["value"] for entry in entries}


@pytest.fixture
def truth(data):
    clips = load_clips(str(data)).clips
    vectors = [[int(name in clip.labels) for name in PRIMITIVES] for clip in clips]
    rows = [{"id": clip.id, "labels": clip.labels, "reply": clip.answer} for clip in clips]
    return pd.DataFrame(rows).assign(vector=vectors)


@pytest.fixture
def score(data, tmp_path, command):
    """Saves a table as pandas does. Returns the primary score or, with `fails=True`, the refusal."""

    def score(table, *options, fails=False):
        table.to_csv(tmp_path / "p.csv")
        result = command("score", tmp_path / "p.csv", "--data", data, "--format", "json", *options, fails=fails)
        return result if fails else next(iter(result[0]["metrics"].values()))["value"]

    return score


@pytest.mark.parametrize(
    ("column", "wrap"),
    [
        *(("labels", wrap) for wrap in (set, frozenset, tuple, np.array, json.dumps)),
        ("labels", lambda names: list(np.array(names))),
        ("labels", lambda names: repr(np.array(names))),
        ("vector", lambda bits: np.array(bits, np.float32) * 0.75 + 1e-5),
        ("vector", lambda bits: list(np.array(bits, bool))),
        ("vector", lambda bits: list(np.array(bits, np.float32))),
        ("vector", lambda bits: f"tensor({bits}, device='cuda:0')"),
        ("reply", lambda letter: [f"It's the background that shifts.\n\n{letter}"]),
        ("reply", lambda letter: [[np.str_(letter)]]),
    ],
)
def test_cells_as_python_prints_them(truth, score, column, wrap):
    assert score(truth[["id"]].assign(**{column: truth[column].map(wrap)})) == 1


def test_a_folder_gives_every_form_that_excel_and_pandas_save(truth, data, tmp_path, command, caplog):
    table = truth[["id"]].assign(reply="Answer: " + truth.reply + " – café")
    for orient in ("columns", "records", "split", "index", "table"):
        table.to_json(tmp_path / f"{orient}.json", orient=orient, indent=2)
    table.to_json(tmp_path / "lines.json", orient="records", lines=True)
    table.to_csv(tmp_path / "windows.csv", sep=";", encoding="cp1252", lineterminator="\r\n")
    table.to_csv(tmp_path / "unicode.txt", sep="\t", encoding="utf-16", index=False)
    table.assign(video="a.mp4").to_csv(tmp_path / "with-paths.csv", lineterminator="\r")
    models = {file.stem for file in tmp_path.iterdir()}
    (tmp_path / "notes.txt").write_text("id\nwhat the runs were for")
    (tmp_path / "config.json").write_text('{"id": "run 3", "seed": 1}')
    entries = command("score", tmp_path, "--data", data, "--format", "json")
    assert values(entries, "answer_accuracy") == dict.fromkeys(models, 1) and "Left out" not in caplog.text
    (tmp_path / "records.json").write_text((tmp_path / "records.json").read_text()[:-30])
    command("score", tmp_path, "--data", data)
    assert "records.json, line" in caplog.text


@pytest.mark.parametrize(
    ("column", "rival", "cell"),
    [
        ("labels", "y_pred", 3),
        ("labels", "videollama", "static"),
        ("labels", "said", "The camera pans to the left."),
        ("labels", "answer", "B"),
        ("labels", "probs", str([0.25] * 15)),
        ("reply", "second_try", "(C)"),
        ("vector", "model_output", "no idea"),
    ],
)
def test_a_second_column_that_could_be_the_prediction_is_refused(truth, score, column, rival, cell):
    assert f"either `{column}` or `{rival}`" in score(truth[["id", column]].assign(**{rival: cell}), fails=True)


def test_columns_that_cannot_be_the_prediction_are_passed_over(truth, score):
    others = {"output_tokens": 7, "video": "pan left.mp4", "question": "(A) static", "model": "m", "gold": truth.labels}
    assert score(truth[["id", "labels"]].assign(**others)) == 1
    assert score(truth[["id", "reply"]].assign(**others, answer="A", reasoning="I think that it pans left.")) == 1


@pytest.mark.parametrize(
    ("column", "cell", "task", "cause"),
    [
        ("reply", 2, "vqa", "the replies are numbers"),
        ("reply", "stop", "vqa", "no row holds an answer to --task vqa"),
        ("reply", "B", "cls", "no row holds an answer to --task cls"),
        ("reply", None, "vqa", "`reply` is empty in every row"),
        ("labels", "[]", "cls", "`labels` is empty in every row"),
        ("vector", str([0.86] + [0.01] * 14), "cls", "add up to 1"),
    ],
)
def test_a_column_that_means_something_else_is_refused(truth, score, column, cell, task, cause):
    assert cause in score(truth[["id"]].assign(**{column: cell}), "--task", task, fails=True)


@pytest.mark.parametrize("lost", ["Request timed out.", "nan", None])
def test_lost_replies_withhold_the_score(truth, score, lost):
    table = truth[["id"]].assign(reply=truth.reply.where(truth.index < 30, lost))
    assert score(table) is None
    assert score(table, "--count-as-wrong") == 30 / 90


def test_every_form_of_predictions_scores_alike_and_ranks_with_harness_runs(data, tmp_path, command):
    said = {row["id"]: row["labels"] if n % 3 else ["pan-left"] for n, row in enumerate(read_jsonl(data))}
    vectors = {key: [0.5 if name in labels else 0.49 for name in PRIMITIVES] for key, labels in said.items()}
    write_run(tmp_path, data, "harness", lambda doc: ", ".join(said[doc["id"]]), "cls")
    write_jsonl(tmp_path / "reply.jsonl", [{"id": k, "reply": f"I see {' and '.join(v)}."} for k, v in said.items()])
    write_jsonl(tmp_path / "labels.jsonl", [{"id": k, "labels": v} for k, v in reversed(said.items())])
    write_jsonl(tmp_path / "vector.jsonl", [{"id": k, "vector": v} for k, v in vectors.items()])
    lines = [["ID", *(name.title() for name in PRIMITIVES[::-1])], *([k, *v[::-1]] for k, v in vectors.items())]
    sheet = "\r\n".join(";".join(str(cell).replace(".", ",") for cell in line) for line in lines)
    (tmp_path / "sheet.csv").write_bytes(f"\ufeffRun 3\r\n\r\n{sheet}".encode())
    (tmp_path / "clips.jsonl").write_text(data.read_text())  # A manifest has labels too, but is no model.
    entries = command("compare", tmp_path, "--data", data, "--format", "json")
    assert set(values(entries, "macro_f1")) == {"harness", "reply", "labels", "vector", "sheet"}
    assert len({json.dumps([entry["metrics"], entry["signature"], entry["rank"]]) for entry in entries}) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[2:], "2 missing ids: c0, c1"),
        (lambda rows: [*rows, {"id": 7, "labels": []}], "1 unknown ids: 7"),
        (lambda rows: [*rows, rows[4]], "duplicate ids: c4 (line 5 and line 91)"),
        (lambda rows: [{"id": "c0", "labels": "zoom in"}], "line 1: `labels`"),
        (lambda rows: [{"id": "c0", "vector": [1] * 14}], "15 numbers"),
        (lambda rows: [{"id": "c0", "vector": [float("nan")] * 15}], "not a number"),
        (lambda rows: [{"id": "c0", "vector": [97.5] * 15}], "from 0 to 1"),
        (lambda rows: [row | {"prediction": "static"} for row in rows], "either `labels` or `prediction`"),
        (lambda rows: [{"id": "c0", "answer": "A"}], "exactly one of"),
        (lambda rows: [{"id": "c0", "reply": "A" * 1_000_001}], "past the limit"),
        (lambda rows: [{"id": row["id"], "reply": "Hm."} for row in rows], "Add --task"),
    ],
)
def test_bad_predictions_get_no_score(data, tmp_path, command, change, message):
    file = write_jsonl(tmp_path / "p.jsonl", change([{"id": r["id"], "labels": r["labels"]} for r in read_jsonl(data)]))
    assert message in command("score", file, "--data", data, fails=True)
