"""Each probe exposes the fault that it is for, and accuses no model of a fault that it lacks."""

import random

import numpy as np
import pytest
from support.files import levels, perfect, read_jsonl, write_jsonl, write_run
from support.harness import Oracle, api, evaluate
from support.servers import ChatApi, serving

from cameramotion_cls import utils
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES

PROBES = ("cls_mirror", "cls_reverse", "cls_freeze", "cls_distractor", "vqa_blind", "vqa_circular")


def by_probe(entries):
    return {entry["task"].rpartition("_")[2]: entry for entry in entries if "paired" in entry}


def figures(entry):
    return tuple(figure["value"] for figure in entry["paired"].values())


def findings(probes):
    return {probe: entry["finding"] for probe, entry in probes.items() if entry["finding"]}


def ball_positions(frames):
    red = [np.argwhere((np.asarray(frame) == (255, 0, 0)).all(-1)) for frame in frames]
    return [pixels.mean(0) for pixels in red if len(pixels)]


@pytest.fixture
def clips(clips):
    """Each stands alone, as three scenes are too few to prove a fault."""
    return write_jsonl(clips, [row | {"scene": row["id"]} for row in read_jsonl(clips)])


@pytest.fixture
def probed(tmp_path, command):
    def run(data, reply, probes=PROBES, **options):
        for task in sorted({*probes, *(probe[:3] for probe in probes)}):
            write_run(tmp_path / "out", data, "m", reply, task, **options)
        return by_probe(command("compare", tmp_path / "out", "--format", "json"))

    return run


def test_in_the_harness_a_perfect_model_passes_and_cues_from_a_file_reach_the_prompt(clips, tmp_path, command):
    rows, oracle = read_jsonl(clips), Oracle(clips)
    cues = [{"id": row["id"], "labels": row["labels"] if n % 2 else "tilt up, pan left"} for n, row in enumerate(rows)]
    model = ChatApi(lambda prompt, frames: prompt.partition("motion: [")[2].partition("]")[0] or oracle(prompt, frames))
    with serving(model) as address:
        tasks = ("--tasks", "cameramotion,cameramotion_probes,cameramotion_cls_guided")
        evaluate(
            tmp_path / "out", clips, *api(address), *tasks, CAMERAMOTION_CUES=write_jsonl(tmp_path / "c.jsonl", cues)
        )
    probes = by_probe(command("compare", tmp_path / "out", "--format", "json"))
    assert {probe: figures(entry) for probe, entry in probes.items()} == {
        **dict.fromkeys(("mirror", "reverse", "freeze", "circular"), (1, 1, 0)),
        "distractor": (1, 1, 1, 0, 0),
        "blind": (0.25, 0.75, 0.25),
        "guided": (-0.5, 0.5),
    }
    assert not findings(probes) and probes["freeze"]["above_chance"] and "|cues:file-" in probes["guided"]["signature"]
    assert sum("\nPer-second camera motion: [pan-left and tilt-up]\n" in r["prompt"] for r in model.requests) == 6


def test_a_constant_answer_is_exposed(data, probed):
    probes = probed(data, lambda doc: "A" if doc["options"] else "pan-left")
    assert figures(probes["circular"]) == figures(probes["freeze"]) == (0, 0, 1) == figures(probes["mirror"])
    assert figures(probes["blind"]) == (probes["blind"]["metrics"]["answer_accuracy"]["value"], 0, 1)
    assert set(findings(probes)) == set(probes) - {"distractor"} and probes["circular"]["finding"] == "picks a position"


def test_a_model_that_answers_nothing_is_accused_of_nothing_else(data, probed):
    probes = probed(data, lambda doc: "I cannot tell.")
    assert findings(probes) == dict.fromkeys(probes, "no answers")
    assert {entry["paired"]["unchanged"]["value"] for entry in probes.values()} == {None}
    assert probes["distractor"]["paired"]["as_it_should"]["value"] is None


def test_a_guesser_is_accused_of_nothing_and_gets_the_chance_level(data, probed):
    rng = random.Random(0)
    probes = probed(data, lambda doc: rng.choice("ABCD" if doc["options"] else PRIMITIVES))
    assert not findings(probes) and not any(entry["above_chance"] for entry in probes.values())
    assert (probes["circular"]["chance"], probes["freeze"]["chance"]) == (1 / 256, 1 / 15)
    assert figures(probes["distractor"])[3:] == pytest.approx((0.25, 0.25), abs=0.12)


def test_always_saying_static_is_not_naming_motion_from_one_picture(data, probed):
    assert not findings(probed(data, lambda doc: "static", ["cls_freeze"]))


def test_ignoring_the_order_of_frames_is_exposed(clips, probed):
    oracle = Oracle(clips)

    def model(doc):
        frames = utils.doc_to_visual(doc)
        return oracle(utils.doc_to_text(doc), min(frames, frames[::-1], key=lambda order: order[0].tobytes()))

    probes = probed(clips, model, ["cls_reverse"])
    assert figures(probes["reverse"])[1:] == (0, 1) and findings(probes) == {"reverse": "ignores the order of frames"}


@pytest.mark.parametrize(
    ("ways", "frames", "finding"),
    [(("left", "right"), 2, "follows the ball"), (("right", "left"), 8, "follows the ball, taking it for scenery")],
)
def test_following_the_ball_is_exposed(clips, probed, ways, frames, finding):
    def reply(doc):
        path = ball_positions(utils.doc_to_visual(doc))
        return f"pan-{ways[int(path[-1][1] > path[0][1])]}" if path else perfect(doc)

    probes = probed(clips, reply, ["cls_distractor", "cls_mirror", "cls_reverse"], frames=frames)
    assert findings(probes) == {"distractor": finding} and figures(probes["distractor"])[1] <= 1 / 12
    assert figures(probes["mirror"]) == figures(probes["reverse"]) == (1, 1, 0)


@pytest.mark.parametrize(("probe", "expected"), [("reverse", [7, 0]), ("freeze", [0, 0]), ("mirror", [0, 7])])
def test_probes_work_on_two_frames(data, probed, probe, expected):
    def reply(doc):
        is_probed = probe in doc["signature"] and doc["id"] == "c0"
        return "" if is_probed and levels(utils.doc_to_visual(doc)) != expected else perfect(doc)

    assert figures(probed(data, reply, [f"cls_{probe}"], frames=2)[probe]) == (1, 1, 0)
