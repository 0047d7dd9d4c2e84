import pytest
from lmms_eval.models import MODEL_REGISTRY_V2 as REGISTRY

from lmms_eval_tasks.harness.backends import ONE_AT_A_TIME, SAME_AS, TABLES, Rule, frame_problem, needs
from lmms_eval_tasks.runs.models import Model


def problem(backend, form, batch_size=1, **arguments):
    return frame_problem(Model("model", backend, tuple(arguments.items())), form, batch_size)


def test_every_name_is_a_backend_and_every_alias_is_known():
    listed = {*ONE_AT_A_TIME, *(name for table in TABLES.values() for name in table)}
    assert listed | set(SAME_AS) <= set(REGISTRY.list_model_names())
    for name in listed:
        assert all(SAME_AS[alias] == name for alias in REGISTRY.get_manifest(name).aliases)


@pytest.mark.parametrize("form", TABLES)
def test_the_named_arguments_are_enough_and_are_named_only_where_needed(form):
    for backend, entry in TABLES[form].items():
        if isinstance(entry, Rule):
            assert not problem(backend, form, **needs(backend, form))
            assert bool(problem(backend, form)) == bool(needs(backend, form))


@pytest.mark.parametrize(
    ("backend", "form", "arguments", "fix"),
    [
        ("qwen3_vl", "video", {"max_num_frames": "8", "fps": "2"}, "use --model_args max_num_frames=8, and drop fps"),
        ("qwen3_5", "video", {"fps": "fast"}, "use --model_args fps=8"),
        ("qwen2_5_vl", "video", {"force_simple": "True"}, "drop --force_simple. Or unset CAMERAMOTION_INPUT"),
        ("litellm_chat", "video", {}, "use --model_args max_frames_num=8 --force_simple"),
        ("async_openai", "video", {}, "Unset CAMERAMOTION_INPUT"),
        ("internvl3_5", "frames", {"modality": "video"}, "drop modality"),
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


def test_an_unknown_backend_is_not_refused():
    assert needs("new", "video") is None
    assert not any(problem("new", form, batch_size=4) for form in TABLES)
