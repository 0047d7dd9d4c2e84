"""YAMLs that include ours, and the settings for ablations. The signature must follow what is really sent."""

from pathlib import Path

import pytest
from support.harness import Oracle, api, evaluate, refusal
from support.servers import ChatApi, serving

import cameramotion_cls
import cameramotion_vqa

VQA, CLS = (
    Path(package.__file__).with_name(f"{package.__name__}.yaml") for package in (cameramotion_vqa, cameramotion_cls)
)
HOOKS = """
from PIL import ImageEnhance

from cameramotion_cls import utils as cls
from lmms_eval_tasks.harness.hooks import Docs
from lmms_eval_tasks.tasks.variants import Variant

def darken(frames, clip_id):
    return [ImageEnhance.Brightness(frame).enhance(0.5 if clip_id.endswith("0") else 1) for frame in frames]

dark_docs = Docs(cls.TASK.vary(Variant("dark", "Some clips are darker.", frames=darken)))

def four_frames(doc):
    return cls.doc_to_visual(doc)[::2]

def same_frames(doc):
    return cls.doc_to_visual(doc)

def with_a_system_turn(doc):
    return [{"role": "system", "content": [{"type": "text", "text": "Be brief."}]}, *cls.doc_to_messages(doc)]

def reworded(placeholder):
    return cls.docs(placeholder).map(lambda doc: {"question": "Which move?"})

def crash(doc):
    raise KeyError("oops")
"""
YAMLS = {
    "worded": (VQA, 'doc_to_text: "Choose: {{question}}"'),
    "framed": (VQA, "lmms_eval_specific_kwargs: {default: {pre_prompt: 'Look. ', post_prompt: ' Letter:'}}"),
    "four": (VQA, "doc_to_visual: !function hooks.four_frames"),
    "briefed": (VQA, "doc_to_messages: !function hooks.with_a_system_turn"),
    "renamed": (VQA, "doc_to_visual: !function hooks.same_frames"),
    "mapped": (CLS, "process_docs: !function hooks.reworded"),
    "dark": (CLS, "process_docs: !function hooks.dark_docs"),
    "crashing": (VQA, "doc_to_visual: !function hooks.crash"),
}


@pytest.fixture
def own(tmp_path):
    """The options that find the YAMLs."""
    (folder := tmp_path / "own").mkdir()
    (folder / "hooks.py").write_text(HOOKS)
    for name, (base, line) in YAMLS.items():
        (folder / f"{name}.yaml").write_text(f"include: {base}\ntask: {name}\ntag: mine\n{line}\n")
    return "--include_path", folder


def test_each_change_gets_a_signature_and_a_caveat_of_its_own(clips, own, tmp_path, command):
    model, tasks = ChatApi(Oracle(clips)), "cameramotion_vqa,worded,framed,four,briefed,renamed,mapped"
    with serving(model) as address:
        _, printed = evaluate(tmp_path / "out", clips, *api(address), *own, "--tasks", tasks)
    prompts = [request["prompt"] for request in model.requests]
    assert sum(prompt.startswith("Choose: Identify") for prompt in prompts) == 12
    assert sum(prompt.startswith("Look. The 8") and prompt.endswith(" Letter:") for prompt in prompts) == 12
    assert sum(request["frames"] == 4 for request in model.requests) == 12

    entries = {entry["task"]: entry for entry in command("score", tmp_path / "out", "--format", "json")}
    assert {task: entry["caveat"].partition("; ")[2] for task, entry in entries.items()} == {
        **dict.fromkeys(["cameramotion_vqa", "renamed"], ""),
        **dict.fromkeys(["worded", "framed", "briefed"], "own prompt"),
        "four": "4 frames, own frames",
        "mapped": "own frames, own prompt",
    }
    assert entries.pop("renamed")["signature"] == entries["cameramotion_vqa"]["signature"]
    assert len({entry["signature"] for entry in entries.values()}) == len(entries)
    assert "four (own clips, not the release; 4 frames, own frames)" in printed
    assert not (tmp_path / "out" / "journal").exists()


def test_a_probe_from_outside_the_package_gets_its_paired_figures(clips, own, tmp_path, command):
    """The oracle does not know the two darkened clips again."""
    with serving(ChatApi(Oracle(clips))) as address:
        evaluate(tmp_path / "out", clips, *api(address), *own, "--tasks", "cameramotion_cls,dark")
    [dark] = [entry for entry in command("compare", tmp_path / "out", "--format", "json") if entry["task"] == "dark"]
    assert dark["signature"].startswith("cameramotion_cls_dark:")
    assert dark["paired"]["right_on_both"]["value"] == 10 / 12
    assert dark["paired"]["as_it_should"]["value"] >= 10 / 12


def test_a_run_that_crashes_never_exits_0(clips, own, tmp_path):
    assert "KeyError" in refusal(tmp_path, clips, "--model", "dummy", *own, "--tasks", "crashing")


def test_frames_and_prompts_can_be_set(clips, tmp_path, command):
    (template := tmp_path / "prompt.txt").write_text('{frames} stills. {options}\nReply as {"answer": ...}\n')
    model, tasks = ChatApi(lambda *_: "A"), ("--tasks", "cameramotion_vqa", "--limit", 1)
    with serving(model) as address:
        for settings in ({"CAMERAMOTION_PROMPT": template, "CAMERAMOTION_FRAMES": 3}, {"CAMERAMOTION_PROMPT": "bare"}):
            evaluate(tmp_path / "out", clips, *api(address), *tasks, **settings)
    own, bare = model.requests
    assert (
        own["frames"] == 3 and own["prompt"].startswith("3 stills. (A) ") and own["prompt"].endswith('"answer": ...}')
    )
    assert (
        bare["frames"] == 8 and bare["prompt"].startswith("Identify") and bare["prompt"].splitlines()[-1][:3] == "(D)"
    )
    entries = command("score", tmp_path / "out", "--partial", "--format", "json")
    assert {entry["caveat"].partition("; ")[2] for entry in entries} == {"3 frames, own prompt", "bare prompt"}


@pytest.mark.parametrize(
    ("options", "settings", "message"),
    [
        (("--model_args", "max_frames_num=4"), {}, "CAMERAMOTION_FRAMES"),
        (("--repeats", 3), {}, "--seed"),
        (("--num_fewshot", 2), {}, "drop num_fewshot"),
        (("--reasoning_tags", '[["<a>", "</a>"]]'), {}, "drop reasoning_tags"),
        ((), {"CAMERAMOTION_FRAME": 4}, "CAMERAMOTION_FRAME is no setting"),
        ((), {"CAMERAMOTION_FRAMES": 16}, "fewer than"),
        ((), {"CAMERAMOTION_PROMPT": "short"}, "Use `bare`"),
    ],
)
def test_no_setting_is_silently_ignored(clips, tmp_path, options, settings, message):
    printed = refusal(tmp_path, clips, "--model", "dummy", "--tasks", "cameramotion_vqa", *options, **settings)
    assert message in printed and "Traceback" not in printed
