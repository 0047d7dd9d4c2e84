"""The backends' own request code, on the real tasks. `benchmarks/backends.py` runs many more combinations."""

import pytest

from .rig import Case, rig

ALL = "01234567"


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with rig(tmp_path_factory.mktemp("backends")) as bench:
        yield bench


@pytest.mark.parametrize(
    ("case", "frames"),
    [
        (Case("openai", "frames", "max_frames_num=4"), ALL),
        (Case("openai", "none"), ""),
        (Case("openai", "video", simple=True), ALL),
        (Case("openai", "video", "video_fps=2", simple=True), "047"),
        (Case("openai", "video", "pass_video_url=True"), ALL),
        (Case("openai", "video", "pass_video_url=True,max_frames_num=4"), "0247"),
        (Case("qwen2_5_vl", "frames", batch_size=2), ALL),
        (Case("qwen2_5_vl", "frames", "interleave_visuals=True", simple=True), ""),
        (Case("qwen2_5_vl", "none"), ""),
        (Case("qwen2_5_vl", "video", batch_size=2), ALL),
        (Case("qwen2_5_vl", "video", simple=True), "0257"),
        (Case("qwen3_vl", "video", "max_num_frames=8"), ALL),
        (Case("qwen3_vl", "video", "max_num_frames=8,fps=2"), "0257"),
        (Case("qwen3_5", "video"), "0257"),
        (Case("qwen3_5", "video", "fps=8"), ALL),
        (Case("internvl_hf", "frames"), ALL),
        (Case("internvl3", "frames"), ALL),
        (Case("internvl3", "video", "modality=video,num_frame=8"), "01234456"),
        (Case("llava_hf", "video", "max_frames_num=8", simple=True), ALL),
        (Case("llava_onevision", "frames"), ALL),
        (Case("llava_vid", "frames"), "0"),
        (Case("llava_vid", "frames", "max_frames_num=8,force_sample=True"), ALL),
        (Case("videollama3", "frames"), ALL),
        (Case("vllm", "frames", batch_size=2), ALL),
        (Case("srt_api", "frames", "modality=image"), ALL),
        (Case("srt_api", "video"), "0"),
        (Case("openai", "video", simple=True, frames=12), "012346789b"),
        (Case("openai", "video", "max_frames_num=12", simple=True, frames=12), "0123456789ab"),
        (Case("qwen2_5_vl", "video", frames=5), "0134"),
        (Case("qwen3_5", "video", frames=4), "0123"),
    ],
    ids=str,
)
def test_a_run_is_refused_exactly_when_frames_are_lost(bench, case, frames):
    assert bench.arrivals(case) == {frames}
    assert bool(case.problem) == ({frames} != case.intact)


@pytest.mark.parametrize("backend", ["openai", "async_openai"])
def test_a_model_can_be_called_again_and_asks_for_greedy_decoding(bench, backend):
    """async_openai starts a new event loop for each call, and this server keeps its connections open."""
    bench.requests.clear()
    tasks = ["cameramotion_vqa", "cameramotion_cls"]
    assert bench.arrivals(Case(backend, "frames", "num_cpus=8"), tasks) == {ALL}
    settings = [(request["temperature"], request["max_tokens"], request.get("stop")) for request in bench.requests]
    assert settings == [(0, 4096, None)] * 6
