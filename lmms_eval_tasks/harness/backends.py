"""Whether a backend's model gets every frame, in order, and what to change if it does not."""

import inspect
from collections.abc import Mapping
from contextlib import suppress

from lmms_eval_tasks.harness.sampling import ANY_ARGUMENTS, ONE_AT_A_TIME, SAME_AS, TABLES, Entry, Rule
from lmms_eval_tasks.harness.sampling import CONTAINERS as CONTAINERS
from lmms_eval_tasks.runs.models import Model

Needs = dict[str, str] | str  # The arguments that a backend needs, or the reason why none help.

# The backends' arguments for sampling a video. A limit that the clip stays within takes nothing from it.
COUNTS = ("nframes", "num_frame", "num_frames")
LIMITS = ("fps", "max_frame_num", "max_frames", "max_frames_num", "max_num_frames", "video_fps")
# The most new tokens that these backends pass on. They lower a larger budget in silence.
MOST_TOKENS = {"claude": 4096, "gpt4o_audio": 4096, "gpt4v": 4096, "qwen_vl_api": 1500}


def needs(backend: str, form: str, frames: int = 8) -> Needs | None:
    """None where it is not known. A backend that is not listed is taken to pass on a list of images."""
    entry = _entry(backend, form)
    if not isinstance(entry, Rule):
        return entry
    if _works(entry, {}, frames):
        return {}
    fix = dict(pair.format(frames).split("=") for pair in entry.fix.split(","))
    return fix if _works(entry, fix, frames) else "it takes frames in pairs. Make CAMERAMOTION_FRAMES even"


def frame_problem(model: Model, form: str, batch_size: int | str = 1, frames: int = 8) -> str:
    """Why the model does not get its input intact in that form, with the fix. Empty if no reason is known."""
    backend, arguments = model.backend, dict(model.arguments)
    entry = _entry(backend, form)
    if entry is None or (isinstance(entry, Rule) and _works(entry, arguments, frames)):
        is_batched = str(batch_size) != "1" and SAME_AS.get(backend, backend) in ONE_AT_A_TIME
        return f"{backend} takes one request at a time: use --batch_size 1" if is_batched else ""

    needed = needs(backend, form, frames) or {}
    fix = needed if isinstance(needed, str) else _advice(needed, _given(entry, arguments))
    if form == "none":
        return f"{backend} cannot be asked a question without frames: {fix}"
    if form == "video" and entry is not _entry(backend, "frames"):
        fix += f". {'Or unset' if isinstance(entry, Rule) else 'Unset'} CAMERAMOTION_INPUT to send images"
    wanted = f"all {frames} frames" if frames > 1 else "the frame"
    return f"{backend} does not get {wanted} with {form} input: {fix}"


def ignored_argument(model: Model, form: str, frames: int = 8) -> str:
    """Names an argument that samples videos, in a run that sends none, and what does its job. Otherwise empty.

    The model got every frame all the same, so such a run is refused before it starts, but a saved one is scored.
    """
    if form != "frames" or CONTAINERS.get(model.backend) == "mp4":
        return ""
    for name, text in model.arguments:
        value = _typed(text)
        if name == "pass_video_url" and value is True:
            return f"{name}={text} has no effect with frames input. Drop it, or set CAMERAMOTION_INPUT=video"
        if isinstance(value, float) and ((name in COUNTS and value != frames) or (name in LIMITS and value < frames)):
            return (
                f"{name}={text} has no effect with frames input: the model would get {frames} images. "
                "Drop it, and choose the number of frames with CAMERAMOTION_FRAMES"
            )
    return ""


def budget_problem(backend: str, budget: int | None) -> str:
    """Why the backend would not keep to that max_new_tokens, with the fix. Otherwise empty."""
    most = MOST_TOKENS.get(backend)
    if most and budget and budget > most:
        return f"{backend} allows {most} new tokens at most. Use --gen_kwargs max_new_tokens={most}, or --model openai"
    return ""


def caveat(backend: str, form: str) -> str:
    """A few words to stand beside the score of a backend whose handling of frames is not known. Otherwise empty."""
    checked = TABLES["video" if form == "video" else "frames"]
    return "unchecked backend" if backend and SAME_AS.get(backend, backend) not in checked else ""


def as_arguments(needed: Mapping[str, str]) -> str:
    """What follows --model_args on a command line."""
    pairs = ",".join(f"{name}={value}" for name, value in needed.items() if name != "force_simple")
    return f"{pairs} --force_simple" if "force_simple" in needed else pairs


def _entry(backend: str, form: str) -> Entry | None:
    return TABLES[form].get(SAME_AS.get(backend, backend), None if form == "video" else ANY_ARGUMENTS)


def _given(entry: Entry, arguments: Mapping[str, str]) -> list[str]:
    """The names of those arguments that bear on the frames."""
    if not isinstance(entry, Rule):
        return []
    _frame_count, *names = inspect.signature(entry.works).parameters
    return [name for name in names if name in arguments]


def _works(rule: Rule, arguments: Mapping[str, str], frames: int) -> bool:
    with suppress(TypeError, ZeroDivisionError):  # The backend fails on such a value too.
        return bool(rule.works(frames, **{name: _typed(arguments[name]) for name in _given(rule, arguments)}))
    return False


def _advice(needed: Mapping[str, str], given: list[str]) -> str:
    steps = [f"use --model_args {as_arguments(needed)}"] if needed else []
    if extra := ["--force_simple" if name == "force_simple" else name for name in given if name not in needed]:
        steps.append(f"drop {' and '.join(extra)}")
    return ", and ".join(steps)


def _typed(text: str) -> bool | float | str | None:
    with suppress(ValueError):
        return float(text)
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)
