"""Which frames reach the model behind each backend, and does the plugin refuse exactly the runs that lose some?

    pip install "anthropic<1" google-genai torchcodec
    python -m benchmarks.backends [BACKEND...]

Nothing is downloaded and no API is called: tests/backends holds the stand-in models and the loopback server.
"""

import contextlib
import io
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from loguru import logger

from lmms_eval_tasks.harness.backends import as_arguments, needs
from tests.backends.rig import Case, Rig, rig

QWEN = "qwen2_5_vl qwen3_vl qwen3_5"
BOTH_VARIANTS = f"{QWEN} llava_hf llava_onevision1_5 openai vllm"
ONE_VARIANT = "internvl_hf internvl2 internvl3 internvl3_5 llava_onevision llava_vid vllm_generate async_openai claude"
# Each row stands for all combinations of its backends, forms and arguments. "-" is the default arguments.
ROWS = [
    (f"{BOTH_VARIANTS} {ONE_VARIANT} huggingface async_hf_model", "frames video none", "-"),
    ("videollama3 sglang gemini", "frames none", "-"),  # How these sample a video is decided in code that is not here.
    ("videollama3", "video", "use_custom_video_loader=True"),
    ("qwen2_5_vl qwen3_vl qwen3_5 llava_onevision1_5", "frames video", "interleave_visuals=True,max_num_frames=8"),
    ("qwen2_5_vl qwen3_vl qwen3_5 llava_onevision1_5", "frames video", "max_num_frames=4 max_num_frames=8"),
    (QWEN, "video", "max_num_frames=7 fps=8 fps=30 fps=8,max_num_frames=4 fps=2,max_num_frames=8"),
    ("qwen3_vl", "video", "total_pixels=9000000,max_num_frames=8 total_pixels=9000000,fps=8"),
    ("qwen3_5", "video", "fps=8,max_frames=4"),
    ("internvl_hf", "frames video", "num_frames=4 num_frames=8 fps=8 num_frames=8,fps=8"),
    ("internvl2 internvl3", "frames video none", "modality=video,num_frame=8"),
    ("openai claude llava_hf llava_onevision llava_vid", "frames video", "max_frames_num=4 max_frames_num=8"),
    ("llava_vid", "frames video", "max_frames_num=8,force_sample=True video_fps=8 video_fps=8,force_sample=True"),
    ("openai", "video", "pass_video_url=True pass_video_url=True,max_frames_num=4 video_fps=2 video_fps=8"),
    ("async_openai vllm vllm_generate", "video", "nframes=8 fps=8 max_frame_num=8"),
    ("gemini", "frames", "max_frames_num=4 interleave=True"),
    ("srt_api", "frames", "- modality=image modality=multi-images"),
    ("srt_api", "video", "- max_frames_num=8 max_frames_num=8,force_sample=True force_sample=True"),
]
BATCHED = [
    (f"{BOTH_VARIANTS} {ONE_VARIANT} videollama3 sglang gemini", "frames", "-"),
    ("qwen2_5_vl qwen3_vl llava_onevision1_5", "video", "max_num_frames=8"),
    ("qwen3_5 vllm_generate", "video", "fps=8"),
    ("llava_vid", "frames", "video_fps=8"),
]
OTHER_COUNTS = (1, 2, 5, 12, 64)


def at_other_counts() -> Iterator[Case]:
    """With the default arguments, and with those that the plugin advises."""
    for backend, frames in product(f"{BOTH_VARIANTS} {ONE_VARIANT} srt_api".split(), OTHER_COUNTS):
        for form in ("frames", "video"):
            yield Case(backend, form, frames=frames)
            if isinstance(needed := needs(backend, form, frames), dict) and needed:
                simple = bool(needed.pop("force_simple", False))
                yield Case(backend, form, as_arguments(needed), simple, frames=frames)


def cases() -> Iterator[Case]:
    yield from at_other_counts()
    for backend, arguments in product(f"{QWEN} llava_onevision1_5".split(), ("", "max_num_frames=4")):
        yield Case(backend, "video", arguments, simple=True, frames=4)  # As many as these take by default.
    for batch_size, rows in ((1, ROWS), (2, BATCHED)):
        for backends, forms, arguments in rows:
            yield from (
                Case(backend, form, given.strip("-"), simple, batch_size)
                for backend in backends.split()
                for form in forms.split()
                for given in arguments.split()
                for simple in ([False, True] if backend in f"{BOTH_VARIANTS} gemini".split() else [False])
            )


def observe(bench: Rig, case: Case) -> set[str | None]:
    """Some backends lose frames at random, so a refused case gets several chances to fail."""
    for _ in range(10 if case.problem else 1):
        try:
            with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                seen = bench.arrivals(case)
        except (Exception, SystemExit) as error:
            return {type(error).__name__}
        if seen != case.intact:
            break
    return seen


def main(backends: list[str]) -> int:
    logger.remove()
    chosen, wrong = sorted(case for case in cases() if case.backend in backends or not backends), 0
    with tempfile.TemporaryDirectory() as folder, rig(Path(folder)) as bench:
        for case in chosen:
            seen = observe(bench, case)
            is_wrong = (seen == case.intact) == bool(case.problem)
            wrong += is_wrong
            frames = " ".join(sorted("no reply" if each is None else each or "no frames" for each in seen))
            print(f"{case!s:85} {'refused' if case.problem else 'allowed'}  {frames}{'  WRONG' * is_wrong}", flush=True)
    print(f"{len(chosen)} runs, {wrong} judged wrongly")
    return min(wrong, 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
