"""How each of the harness's backends samples its input, as a rule that says whether every frame gets through.

A video holds its frames in one second, so its frame count is also its rate. `benchmarks/backends.py` checks these
tables against the backends' own code. Entries marked "read" come from the source and were not run.
"""

from collections.abc import Callable
from typing import Any, NamedTuple


class Rule(NamedTuple):
    """`works` takes the frame count, then the arguments that bear on it, under the backend's names and defaults."""

    works: Callable[..., Any]
    fix: str = ""  # Arguments that work where the defaults do not. {} stands for the frame count.


Entry = Rule | str  # Text is the reason why no arguments help.

QWEN_FPS = 2
QWEN_MIN_FRAMES = 4


def _qwen_takes_all(frames: int, count: float, fps: float | None, limit: float) -> bool:
    """qwen_vl_utils goes by a rate if there is one, and otherwise by a count. Either way it takes frames in pairs."""
    if fps:
        return frames % 2 == 0 and min(max(fps, QWEN_MIN_FRAMES), limit) >= frames
    return 2 * round(count / 2) == frames


def _qwen2_5_vl(frames: int, max_num_frames: int = 32, fps: float | None = None, force_simple: bool = False) -> bool:
    if force_simple:
        return _qwen_takes_all(frames, 0, QWEN_FPS, max_num_frames)
    pairs = max(1, min(max_num_frames, frames) // 2)
    return _qwen_takes_all(frames, 2 * pairs, fps, frames)


def _qwen3_vl(
    frames: int,
    max_num_frames: int = 32,
    fps: float | None = None,
    total_pixels: int | None = None,
    force_simple: bool = False,
    interleave_visuals: bool = False,
) -> bool:
    if force_simple and interleave_visuals:
        return False
    count = min(max_num_frames, frames) if force_simple else max_num_frames
    rate = fps or (QWEN_FPS if total_pixels else None)
    return _qwen_takes_all(frames, count, rate, max_num_frames)


def _qwen3_5(
    frames: int,
    fps: float = QWEN_FPS,
    max_num_frames: int = 768,
    max_frames: int | None = None,
    force_simple: bool = False,
    interleave_visuals: bool = False,
) -> bool:
    return _qwen3_vl(frames, max_frames or max_num_frames, fps or QWEN_FPS, None, force_simple, interleave_visuals)


def _llava_onevision1_5(frames: int, max_num_frames: int = 32, force_simple: bool = False) -> bool:
    """It spreads what qwen_vl_utils took over exactly `max_num_frames`."""
    return max_num_frames == frames and _qwen_takes_all(frames, frames, QWEN_FPS if force_simple else None, frames)


def _openai(
    frames: int,
    max_frames_num: int = 10,
    video_fps: float | None = None,
    pass_video_url: bool = False,
    force_simple: bool = False,
) -> bool:
    """The chat variant caches frames by the id() of freed images, so earlier ones replace later ones at random."""
    if max_frames_num < frames:
        return False
    if force_simple:
        return not video_fps or round(frames / video_fps) <= 1
    return pass_video_url


def _vllm(frames: int, max_frame_num: int = 32, force_simple: bool = False) -> bool:
    """Its chat variant has the same fault as openai's."""
    return force_simple and max_frame_num == frames


def _vllm_generate(frames: int, nframes: int = 32, fps: float | None = None, max_frame_num: int = 768) -> bool:
    return _qwen_takes_all(frames, nframes, fps, max_frame_num)


def _llava_hf(frames: int, max_frames_num: int = 32, force_simple: bool = False) -> bool:
    return force_simple and max_frames_num == frames


def _llava_vid(
    frames: int,
    max_frames_num: int = 20,
    force_sample: bool = False,
    video_fps: int = 1,
    video_decode_backend: str = "decord",
) -> bool:
    if video_decode_backend != "decord":
        return False
    if force_sample:
        return max_frames_num == frames
    return round(frames / video_fps) == 1 and max_frames_num >= frames


def _srt_api(frames: int, modality: str = "video", max_frames_num: int = 32, force_sample: bool = False) -> bool:
    """Unless it is forced, it takes one frame a second."""
    return modality == "video" and (max_frames_num == frames if force_sample else frames == 1)


def _auroracap(frames: int, max_frames_num: int = 16, video_decode_backend: str = "pyav") -> bool:
    return max_frames_num >= frames if video_decode_backend == "pyav" else max_frames_num == frames


def _each(backends: str, entry: Entry) -> dict[str, Entry]:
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
# Of a flat list of images, the first two keep only the first. The others take frames only as a video file.
CONTAINERS = {"videollama3": "list", "plm": "list", "llava_vid": "mp4", "llama_vid": "mp4", "auroracap": "mp4"}

SERVE = "Serve the model, and use --model openai"
ANY_ARGUMENTS = Rule(lambda _: True)
NOT_SIMPLE = Rule(lambda _, force_simple=False: not force_simple)
IMAGE_MODALITY = Rule(lambda _, modality="image": modality == "image")
# Interleaving passes on only the visuals that the prompt has placeholders for, and ours has none.
NOT_INTERLEAVED = Rule(
    lambda _, force_simple=False, interleave_visuals=False: not (force_simple and interleave_visuals)
)
EXACT_COUNT = "max_frames_num={}"

EVERY_FORM = {
    **_each("cameramotion_geometry dummy", ANY_ARGUMENTS),
    **_each("huggingface async_hf_model", f"it fails on every input. {SERVE}"),
    "video_llava": f"it fails on every input. {SERVE}",  # read
    "batch_gpt4": "it sends images as plain text, and cannot read its results. Use --model openai",  # read
}
FRAMES_OR_VIDEO = {
    **_each(  # read
        "bagel_unig2u cogvlm2 fuyu instructblip internvl lfm2_5_vl llava_sglang minicpm_v minimonkey mmada vita vora"
        " xcomposer2_4KHD",
        f"it does not pass on a sequence of images. {SERVE}",
    ),
    **_each("internvideo2 videochat2", f"it takes one image, or a video without its last frame. {SERVE}"),  # read
    "llava_vid": Rule(_llava_vid, f"{EXACT_COUNT},force_sample=True"),
    "llama_vid": Rule(lambda frames, num_frames=100: num_frames >= frames),  # read
    "auroracap": Rule(_auroracap, EXACT_COUNT),  # read
}
FRAMES = {
    **_each("async_openai claude internvl_hf llava_hf llava_onevision openai", ANY_ARGUMENTS),
    **_each("sglang videollama3 vllm vllm_generate", ANY_ARGUMENTS),
    "plm": ANY_ARGUMENTS,  # read
    **_each("qwen2_5_vl qwen3_vl qwen3_5 llava_onevision1_5", NOT_INTERLEAVED),
    **_each("internvl2 internvl3", IMAGE_MODALITY),
    "gemini": Rule(lambda _, force_simple=False, interleave=False: not (force_simple and interleave)),
    "srt_api": Rule(lambda _, modality="video": modality in ("image", "multi-images"), "modality=image"),
    "qwen2_vl": Rule(lambda _, interleave_visuals=False: not interleave_visuals),  # read
    "internvideo2_5": Rule(lambda _, modality="video": modality == "image", "modality=image"),  # read
    **_each(OMNI, NOT_SIMPLE),
    **_each(  # read
        "cambrians_vsc cambrians_vsc_streaming cambrians_vsr llava_onevision_moviechat moviechat mplug_owl_video oryx"
        " videochat_flash vila",
        "it takes only videos. Set CAMERAMOTION_INPUT=video, and check how many frames it samples",
    ),
}
VIDEO = {
    "qwen2_5_vl": Rule(_qwen2_5_vl, "max_num_frames={}"),
    "qwen3_vl": Rule(_qwen3_vl, "max_num_frames={}"),
    "qwen3_5": Rule(_qwen3_5, "fps={}"),
    "internvl_hf": Rule(lambda frames, num_frames=32: num_frames == frames, "num_frames={}"),
    **_each("internvl2 internvl3", "it repeats some frames or drops the last"),
    "llava_hf": Rule(_llava_hf, f"{EXACT_COUNT},force_simple=True"),
    "llava_onevision": Rule(lambda frames, max_frames_num=32: max_frames_num == frames, EXACT_COUNT),
    "llava_onevision1_5": Rule(_llava_onevision1_5, "max_num_frames={}"),
    "videollama3": "it samples one or two frames",
    "openai": Rule(_openai, f"{EXACT_COUNT},force_simple=True"),
    "async_openai": "it replaces some frames by earlier ones",
    "vllm": Rule(_vllm, "max_frame_num={},force_simple=True"),
    "vllm_generate": Rule(_vllm_generate, "nframes={}"),
    "claude": Rule(lambda frames, max_frames_num=10: max_frames_num == frames, EXACT_COUNT),
    "srt_api": Rule(_srt_api, f"{EXACT_COUNT},force_sample=True"),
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
