import numpy as np
import pytest
from support.files import levels, perfect, read_jsonl, write_release, write_run

from lmms_eval_tasks import PRIMITIVES, InputError, load_clips, load_results, load_scores


def test_clips_are_those_that_a_model_is_asked_about(rendered):
    clips, rows = load_clips(rendered), read_jsonl(rendered)
    assert clips.column_names == ["id", "scene", "frames", "labels", "vector", "question", "options", "answer"]
    for clip, row in zip(clips, rows, strict=True):
        assert all(clip[name] == row[name] for name in ("id", "scene", "labels", "options", "answer"))
        assert list(np.compress(clip["vector"], PRIMITIVES)) == row["labels"]
        assert [frame.size for frame in clip["frames"]] == [(336, 336)] * 8


def test_a_split_is_honoured_or_refused(rendered, tmp_path):
    release = write_release(tmp_path, frames=15, test=2, val=3)
    assert (len(load_clips(release)), len(load_clips(release, "val"))) == (2, 3)
    assert levels(load_clips(release)[0]["frames"]) == list(range(0, 15, 2))
    with pytest.raises(InputError, match="no `split` column"):
        load_clips(rendered, "train")


def test_results_add_up_to_the_scores_that_the_command_prints(data, tmp_path, command):
    write_run(tmp_path, data, "m", lambda doc: "A")
    write_run(tmp_path, data, "m", perfect, "cls")
    results, scores = load_results(tmp_path), load_scores(str(tmp_path)).set_index("task")
    assert {"model", "task", "id", "gold", "reply", "parsed", "status", "correct"} <= set(results) and len(
        results
    ) == 180
    printed = command("score", tmp_path, "--format", "json")[0]["metrics"]["answer_accuracy"]
    accuracy = results.groupby("task").correct.mean()
    assert accuracy["cameramotion_vqa"] == scores.answer_accuracy["cameramotion_vqa"] == printed["value"]
    assert scores.answer_accuracy_low["cameramotion_vqa"] == printed["low"]
    assert accuracy["cameramotion_cls"] == scores.macro_f1["cameramotion_cls"] == 1
    with pytest.raises(InputError, match="does not exist"):
        load_scores(tmp_path / "gone")
