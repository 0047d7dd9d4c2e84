"""What each of the harness's backends needs so that its model sees all 8 frames, in order.

`benchmarks/backends.py` checks these tables against the backends' own code. Entries marked "read" were not run.
"""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from lmms_eval_tasks.runs.models import Model

Needs = dict[str, str] | str  # The arguments that a backend needs, or the reason why none help.


class Rule(NamedTuple):
    """`works` takes the backend's arguments that bear on the frames, under the backend's own names and defaults."""

    works: Callable[..., Any]
    fix: str = ""  # Arguments that work, where the defaults do not.

    @property
    def needed(self) -> dict[str, str]:
        return dict(pair.split("=") for pair in self.fix.split(",") if pair)

    def advice(self, arguments: Mapping[str, str]) -> str:
        """What to change in the arguments. Empty if they work."""
        given = [name for name in inspect.signature(self.works).parameters if name in arguments]
        with suppress(TypeError, ZeroDivisionError):  # The backend fails on such a value too.
            if self.works(**{name: _typed(arguments[name]) for name in given}):
                return ""
        extra = ["--force_simple" if name == "force_simple" else name for name in given if name not in self.needed]
        steps = [f"use --model_args {as_arguments(self.needed)}"] if self.fix else []
        return ", and ".join([*steps, f"drop {' and '.join(extra)}"] if extra else steps)


def _qwen_takes_all(count: int, fps: float | None, limit: int) -> bool:
    """qwen_vl_utils goes by a rate if there is one. Otherwise it rounds the count to an even one, and fails above 8."""
    return min(fps, limit) >= 8 if fps else round(count / 2) == 4


def _qwen3_vl(
    max_num_frames: int = 32,
    fps: float | None = None,
    total_pixels: int | None = None,
    force_simple: bool = False,
    interleave_visuals: bool = False,
) -> bool:
    if (force_simple and interleave_visuals) or (total_pixels and not fps):
        return False
    return _qwen_takes_all(min(max_num_frames, 8) if force_simple else max_num_frames, fps, max_num_frames)


def _qwen3_5(
    fps: float = 2,
    max_num_frames: int = 768,
    max_frames: int | None = None,
    force_simple: bool = False,
    interleave_visuals: bool = False,
) -> bool:
    return min(fps, max_frames or max_num_frames) >= 8 and not (force_simple and interleave_visuals)


def _openai(
    max_frames_num: int = 10, video_fps: float = 8, pass_video_url: bool = False, force_simple: bool = False
) -> bool:
    """The chat variant caches frames by the id() of freed images, so earlier ones replace later ones at random."""
    return max_frames_num >= 8 and (round(8 / video_fps) <= 1 if force_simple else pass_video_url)


def _llava_vid(
    max_frames_num: int = 20, force_sample: bool = False, video_fps: int = 1, video_decode_backend: str = "decord"
) -> bool:
    by_rate = not force_sample and round(8 / video_fps) == 1 and max_frames_num >= 8
    return video_decode_backend == "decord" and (by_rate or (force_sample and max_frames_num == 8))


def _each(backends: str, entry: Rule | str) -> dict[str, Rule | str]:
    return dict.fromkeys(backends.split(), entry)


# Aliases, and subclasses that inherit the request code.
SAME_AS = {
    "async_hf": "async_hf_model",
    "async_openai_compatible": "async_openai",
    "async_openai_compatible_chat": "async_openai",
    "dummy_video_reader": "dummy",
    "gemini_api": "gemini",
    "internvl3_5": "internvl3",
    "litellm": "openai",
    "litellm_chat": "openai",
    "litellm_compatible": "openai",
    "openai_compatible": "openai",
    "openai_compatible_chat": "openai",
    "vqtoken": "llava_onevision",
}
OMNI = "baichuan_omni minicpm_o omnivinci qwen2_5_omni qwen3_omni"  # read
ONE_AT_A_TIME = f"internvl_hf internvl2 internvl3 llava_hf llava_onevision videollama3 {OMNI}".split()

SERVE = "Serve the model, and use --model openai"
ANY_ARGUMENTS = Rule(lambda: True)
NOT_SIMPLE = Rule(lambda force_simple=False: not force_simple)
IMAGE_MODALITY = Rule(lambda modality="image": modality == "image")
# Interleaving passes on only the visuals that the prompt has placeholders for, and ours has none.
NOT_INTERLEAVED = Rule(lambda force_simple=False, interleave_visuals=False: not (force_simple and interleave_visuals))

EVERY_FORM = {
    **_each("huggingface async_hf_model", f"it fails on every input. {SERVE}"),
    "video_llava": f"it fails on every input. {SERVE}",  # read
}
# Of a flat list of images, the first two keep only the first. The others take frames only as a video file.
CONTAINERS = {"videollama3": "list", "plm": "list", "llava_vid": "mp4", "llama_vid": "mp4", "auroracap": "mp4"}
FRAMES_OR_VIDEO = {
    **_each(  # read
        "bagel_unig2u cogvlm2 fuyu instructblip internvl lfm2_5_vl llava_sglang minicpm_v minimonkey mmada vita vora"
        " xcomposer2_4KHD",
        f"it does not pass on a sequence of images. {SERVE}",
    ),
    **_each("internvideo2 videochat2", f"it takes one image, or a video without its last frame. {SERVE}"),  # read
    "llava_vid": Rule(_llava_vid, "max_frames_num=8,force_sample=True"),
    "llama_vid": Rule(lambda num_frames=100: num_frames >= 8),  # read
    "auroracap": Rule(  # read
        lambda max_frames_num=16, video_decode_backend="pyav": (
            max_frames_num >= 8 if video_decode_backend == "pyav" else max_frames_num == 8
        )
    ),
}
FRAMES = {
    **_each("qwen2_5_vl qwen3_vl qwen3_5 llava_onevision1_5", NOT_INTERLEAVED),
    **_each("internvl2 internvl3", IMAGE_MODALITY),
    "gemini": Rule(lambda force_simple=False, interleave=False: not (force_simple and interleave)),
    "qwen2_vl": Rule(lambda interleave_visuals=False: not interleave_visuals),  # read
    "internvideo2_5": Rule(lambda modality="video": modality == "image", "modality=image"),  # read
    **_each(OMNI, NOT_SIMPLE),
    **_each(  # read
        "cambrians_vsc cambrians_vsc_streaming cambrians_vsr llava_onevision_moviechat moviechat mplug_owl_video oryx"
        " videochat_flash vila",
        "it takes only videos. Set CAMERAMOTION_INPUT=video, and check how many frames it samples",
    ),
}
VIDEO = {
    **_each("cameramotion_geometry dummy", ANY_ARGUMENTS),
    "qwen2_5_vl": Rule(
        lambda max_num_frames=32, fps=None, force_simple=False: not force_simple and (fps or max_num_frames) >= 8
    ),
    "qwen3_vl": Rule(_qwen3_vl, "max_num_frames=8"),
    "qwen3_5": Rule(_qwen3_5, "fps=8"),
    "internvl_hf": Rule(lambda num_frames=32: num_frames == 8, "num_frames=8"),
    **_each("internvl2 internvl3", "it repeats some frames or drops the last"),
    "llava_hf": Rule(
        lambda max_frames_num=32, force_simple=False: force_simple and max_frames_num == 8,
        "max_frames_num=8,force_simple=True",
    ),
    "llava_onevision": Rule(lambda max_frames_num=32: max_frames_num == 8, "max_frames_num=8"),
    "llava_onevision1_5": Rule(
        lambda max_num_frames=32, force_simple=False: max_num_frames == 8 and not force_simple, "max_num_frames=8"
    ),
    "videollama3": "it samples one or two frames",
    "openai": Rule(_openai, "max_frames_num=8,force_simple=True"),
    "async_openai": "it replaces some frames by earlier ones",
    "vllm": Rule(  # Its chat variant has the same fault as openai's.
        lambda max_frame_num=32, force_simple=False: force_simple and max_frame_num == 8,
        "max_frame_num=8,force_simple=True",
    ),
    "vllm_generate": Rule(
        lambda nframes=32, fps=None, max_frame_num=768: _qwen_takes_all(nframes, fps, max_frame_num), "nframes=8"
    ),
    "claude": Rule(lambda max_frames_num=10: max_frames_num == 8, "max_frames_num=8"),
    "sglang": "its engine samples 4 frames",  # read
    "gemini": "its API samples about one frame",  # read
}
BLIND = {
    **_each("llava_hf llava_vid videollama3 plm", "it needs a picture. Leave out cameramotion_vqa_blind"),  # plm: read
    **_each("internvl2 internvl3", IMAGE_MODALITY),
    **_each("qwen2_5_omni qwen3_omni", NOT_SIMPLE),  # read
}
TABLES = {
    "frames": EVERY_FORM | FRAMES_OR_VIDEO | FRAMES,
    "video": EVERY_FORM | FRAMES_OR_VIDEO | VIDEO,
    "none": EVERY_FORM | BLIND,
}


def needs(backend: str, form: str, frames: int = 8) -> Needs | None:
    """None where it is not known. A backend that is not listed is taken to pass on a list of images."""
    entry = _entry(backend, form)
    return entry.needed if isinstance(entry, Rule) else entry


def frame_problem(model: Model, form: str, batch_size: int | str = 1, frames: int = 8) -> str:
    """Why the model does not get its input intact in that form, with the fix. Empty if no reason is known."""
    entry = _entry(model.backend, form)
    problem = entry.advice(dict(model.arguments)) if isinstance(entry, Rule) else entry
    if not problem:
        is_batched = str(batch_size) != "1" and SAME_AS.get(model.backend, model.backend) in ONE_AT_A_TIME
        return f"{model.backend} takes one request at a time: use --batch_size 1" if is_batched else ""
    if form == "none":
        return f"{model.backend} cannot be asked a question without frames: {problem}"
    if form == "video" and entry is not _entry(model.backend, "frames"):
        problem += f". {'Or unset' if isinstance(entry, Rule) else 'Unset'} CAMERAMOTION_INPUT to send 8 images"
    return f"{model.backend} does not get all 8 frames with {form} input: {problem}"


def caveat(backend: str, form: str) -> str:
    """A few words to stand beside the score of a backend whose handling of frames is not known. Otherwise empty."""
    return "unchecked backend" if needs(backend, form) is None else ""


def as_arguments(needed: dict[str, str]) -> str:
    """What follows --model_args on a command line."""
    pairs = ",".join(f"{name}={value}" for name, value in needed.items() if name != "force_simple")
    return f"{pairs} --force_simple" if "force_simple" in needed else pairs


def _entry(backend: str, form: str) -> Rule | str | None:
    return TABLES[form].get(SAME_AS.get(backend, backend), None if form == "video" else ANY_ARGUMENTS)


def _typed(text: str) -> bool | float | str | None:
    with suppress(ValueError):
        return float(text)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)
