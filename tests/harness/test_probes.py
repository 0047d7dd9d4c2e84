"""Each probe exposes the fault that it is for, and passes a perfect model."""

import numpy as np
import pytest
from support.files import read_jsonl, write_jsonl
from support.harness import Oracle, api, evaluate
from support.servers import ChatApi, serving

TASKS = ("--tasks", "cameramotion,cameramotion_probes")


def always_a(oracle):
    return lambda prompt, frames: "A" if "(A)" in prompt else "pan-left"


def ignores_order(oracle):
    return lambda prompt, frames: oracle(prompt, min(frames, frames[::-1], key=lambda f: [i.tobytes() for i in f]))


def follows_the_subject(oracle):
    def model(prompt, frames):
        red = [np.argwhere((np.asarray(frame) == (255, 0, 0)).all(-1)) for frame in frames]
        if not (frames and len(red[0]) and len(red[-1])):
            return oracle(prompt, frames)
        return "pan-left" if red[-1][:, 1].mean() > red[0][:, 1].mean() else "pan-right"

    return model


@pytest.fixture
def probed(clips, tmp_path, command):
    def run(fault):
        with serving(ChatApi(fault(Oracle(clips)))) as address:
            evaluate(tmp_path / "out", clips, *api(address), *TASKS)
        entries = command("compare", tmp_path / "out", "--format", "json")
        paired = {entry["task"].rpartition("_")[2]: entry["paired"] for entry in entries if "paired" in entry}
        return {probe: tuple(figure["value"] for figure in figures.values()) for probe, figures in paired.items()}

    return run


def test_a_perfect_model_passes(probed):
    figures = probed(lambda oracle: oracle)
    assert figures["mirror"] == figures["reverse"] == figures["freeze"] == figures["circular"] == (1, 1, 0)
    assert figures["distractor"] == (1, 1, 1)
    assert figures["blind"] == (0.25, 0.75, 0.25)


def test_a_constant_answer_is_exposed(probed):
    figures = probed(always_a)
    assert figures["circular"] == figures["mirror"] == figures["freeze"] == (0, 0, 1)
    assert figures["blind"] == (0.25, 0, 1)


def test_ignoring_the_order_of_frames_is_exposed(probed):
    assert probed(ignores_order)["reverse"][1:] == (0, 1)


def test_following_the_subject_is_exposed(probed):
    figures = probed(follows_the_subject)
    assert figures["distractor"][1] <= 1 / 12 and figures["mirror"] == figures["reverse"] == (1, 1, 0)


def test_cues_from_a_file_are_put_in_the_prompt_and_the_signature(clips, tmp_path, command):
    rows = read_jsonl(clips)
    cues = [{"id": row["id"], "labels": row["labels"] if n % 2 else "tilt up, pan left"} for n, row in enumerate(rows)]
    model = ChatApi(lambda prompt, _: prompt.partition("motion: [")[2].partition("]")[0] or "I cannot tell.")
    with serving(model) as address:
        tasks, file = ("--tasks", "cameramotion_cls,cameramotion_cls_guided"), write_jsonl(tmp_path / "c.jsonl", cues)
        evaluate(tmp_path / "out", clips, *api(address), *tasks, CAMERAMOTION_CUES=str(file))
    assert sum("\nPer-second camera motion: [pan-left and tilt-up]\n" in r["prompt"] for r in model.requests) == 6
    guided = command("compare", tmp_path / "out", "--format", "json")[1]
    assert "|cues:file-" in guided["signature"]
    assert guided["paired"]["gain"]["value"] == guided["paired"]["cues_alone"]["value"] == 0.5
