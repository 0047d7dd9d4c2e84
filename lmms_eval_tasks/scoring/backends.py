"""What each of the harness's backends needs so that its model sees all 8 frames, in order."""

from lmms_eval_tasks.scoring.models import Model

USE_FRAMES = "Unset CAMERAMOTION_INPUT to send the 8 frames as images"
ALIASES = {
    "openai_compatible": "openai",
    "openai_compatible_chat": "openai",
    "async_openai_compatible": "async_openai",
    "async_openai_compatible_chat": "async_openai",
    "litellm_chat": "litellm",
    "litellm_compatible": "litellm",
    "gemini_api": "gemini",
}

# For each backend, the arguments that it needs, or the reason why nothing helps.
Needs = dict[str, str] | str
BROKEN = "it fails on every input. Serve the model, and use --model openai"
REPLACES_FRAMES = f"it replaces some of a video's frames by earlier ones. {USE_FRAMES}"
NEEDS: dict[str, dict[str, Needs]] = {
    "frames": {
        "huggingface": BROKEN,
        "lfm2_5_vl": "it passes on only the first image. Serve the model, and use --model openai",
        "llava_vid": {"max_frames_num": "8", "force_sample": "True"},  # It is handed the frames in an mp4.
    },
    "video": {
        "async_openai": REPLACES_FRAMES,
        "cameramotion_geometry": {},
        "claude": {"max_frames_num": "8"},
        "dummy": {},
        "gemini": f"it samples about one frame. {USE_FRAMES}",
        "huggingface": BROKEN,
        "internvl2": f"it repeats some frames and drops the last. {USE_FRAMES}",
        "internvl3": f"it repeats some frames and drops the last. {USE_FRAMES}",
        "internvl_hf": {"num_frames": "8"},
        "llava_hf": f"it fails on a video this short. {USE_FRAMES}",
        "llava_onevision": {"max_frames_num": "8"},
        "llava_onevision1_5": {"max_num_frames": "8"},
        "llava_vid": {"max_frames_num": "8", "force_sample": "True"},
        "openai": REPLACES_FRAMES,
        "qwen2_5_vl": {},
        "qwen3_5": {"fps": "8"},
        "qwen3_vl": {"max_num_frames": "8"},
        "sglang": f"it samples 4 frames. {USE_FRAMES}",
        "videollama3": f"it samples one frame. {USE_FRAMES}",
        "vllm": REPLACES_FRAMES,
    },
}


def needs(backend: str, form: str) -> Needs | None:
    """None where it is not known. Any backend is taken to pass on a list of images."""
    return NEEDS.get(form, {}).get(ALIASES.get(backend, backend), None if form == "video" else {})


def frame_problem(model: Model, form: str) -> str:
    """Why the model does not get all 8 frames in that input form, with the fix. Empty if no reason is known."""
    needed, given = needs(model.backend, form) or {}, dict(model.arguments)
    if isinstance(needed, dict):
        if all(given.get(name, "").lower() == value.lower() for name, value in needed.items()):
            return ""
        needed = f"it needs --model_args {as_arguments(needed)}"
    return f"{model.backend} does not get all 8 frames with {form} input: {needed}"


def as_arguments(needed: dict[str, str]) -> str:
    return ",".join(f"{name}={value}" for name, value in needed.items())
