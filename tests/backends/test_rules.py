import pytest
from lmms_eval.models import MODEL_REGISTRY_V2 as REGISTRY

from lmms_eval_tasks.harness.backends import budget_problem, caveat, frame_problem, ignored_argument, needs
from lmms_eval_tasks.harness.sampling import ONE_AT_A_TIME, SAME_AS, TABLES
from lmms_eval_tasks.runs.models import Model


def model(backend, **arguments):
    return Model("model", backend, tuple(arguments.items()))


def problem(backend, form, batch_size=1, frames=8, **arguments):
    return frame_problem(model(backend, **arguments), form, batch_size, frames)


def test_every_name_is_a_backend_and_every_alias_is_known():
    listed = {*ONE_AT_A_TIME, *(name for table in TABLES.values() for name in table)}
    assert listed | set(SAME_AS) <= set(REGISTRY.list_model_names())
    for name in listed:
        assert all(SAME_AS[alias] == name for alias in REGISTRY.get_manifest(name).aliases)


@pytest.mark.parametrize("form", TABLES)
def test_at_any_count_the_named_arguments_are_enough_or_the_count_is_odd(form):
    for backend in TABLES[form]:
        if isinstance(needs(backend, form), str):
            continue
        for frames in range(1, 65):
            needed = needs(backend, form, frames)
            if isinstance(needed, str):
                assert frames % 2 and "CAMERAMOTION_FRAMES even" in problem(backend, form, frames=frames)
            else:
                assert not problem(backend, form, frames=frames, **needed)


@pytest.mark.parametrize(
    ("backend", "form", "arguments", "fix"),
    [
        ("qwen3_vl", "video", {"max_num_frames": "8", "fps": "2"}, "use --model_args max_num_frames=8, and drop fps"),
        ("qwen3_5", "video", {"fps": "fast"}, "use --model_args fps=8"),
        ("qwen2_5_vl", "video", {"force_simple": "True"}, "drop --force_simple. Or unset CAMERAMOTION_INPUT"),
        ("litellm_chat", "video", {}, "use --model_args max_frames_num=8 --force_simple"),
        ("async_openai", "video", {}, "Unset CAMERAMOTION_INPUT"),
        ("internvl3_5", "frames", {"modality": "video"}, "drop modality"),
        ("srt_api", "frames", {}, "use --model_args modality=image"),
        ("batch_gpt4", "frames", {}, "plain text"),
        ("qwen2_5_vl", "video", {"frames": 40}, "all 40 frames with video input: use --model_args max_num_frames=40"),
        ("lfm2_5_vl", "frames", {}, "use --model openai"),
        ("videollama3", "none", {}, "Leave out cameramotion_vqa_blind"),
        ("videollama3", "frames", {"batch_size": "2"}, "use --batch_size 1"),
    ],
)
def test_a_refusal_names_the_fix(backend, form, arguments, fix):
    assert fix in problem(backend, form, **arguments)


def test_images_are_not_suggested_where_they_do_not_help():
    assert "CAMERAMOTION_INPUT" not in problem("llava_vid", "video") + problem("huggingface", "video")


def test_values_are_read_as_the_harness_reads_them():
    assert not problem("llava_vid", "frames", max_frames_num="8", force_sample="true")
    assert not problem("qwen3_5", "video", fps="8.0")
    assert problem("openai", "video", pass_video_url="False")


def test_an_unchecked_backend_is_not_refused_and_says_so():
    assert needs("new", "video") is None
    assert not any(problem("new", form, batch_size=4) for form in TABLES)
    assert all(caveat("new", form) == caveat("gemma3", form) == "unchecked backend" for form in TABLES)
    assert not any(caveat(backend, form) for backend in ("litellm", "vllm", "dummy", "") for form in TABLES)
    assert caveat("qwen2_vl", "video") and not caveat("qwen2_vl", "frames")


@pytest.mark.parametrize(
    ("backend", "arguments", "setting"),
    [
        ("openai", {"max_frames_num": "4"}, "CAMERAMOTION_FRAMES"),
        ("qwen2_5_vl", {"fps": "2"}, "CAMERAMOTION_FRAMES"),
        ("vllm", {"nframes": "16"}, "CAMERAMOTION_FRAMES"),
        ("new", {"max_num_frames": "2"}, "CAMERAMOTION_FRAMES"),
        ("openai", {"pass_video_url": "True"}, "CAMERAMOTION_INPUT=video"),
    ],
)
def test_an_argument_without_effect_is_named_but_its_saved_run_is_sound(backend, arguments, setting):
    assert setting in ignored_argument(model(backend, **arguments), "frames")
    assert not problem(backend, "frames", **arguments)


def test_an_argument_that_is_met_or_used_is_not_called_ignored():
    assert not ignored_argument(model("openai", max_frames_num="32", video_fps="None"), "frames")
    assert not ignored_argument(model("internvl_hf", num_frames="4"), "frames", frames=4)
    assert not ignored_argument(model("openai", pass_video_url="True"), "video")
    assert not ignored_argument(model("llava_vid", max_frames_num="8", force_sample="True", video_fps="1"), "frames")


def test_a_budget_that_the_backend_would_lower_is_refused():
    assert "max_new_tokens=4096" in budget_problem("claude", 8192)
    assert not budget_problem("claude", 4096) and not budget_problem("openai", 32768)
