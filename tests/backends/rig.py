"""Run a backend's own request code on the real tasks, and see which frames reach the model behind it."""

import importlib
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import MagicMock
from urllib.parse import urlparse

import pytest
import torch
from lmms_eval import evaluator
from lmms_eval.api.model import lmms
from lmms_eval.tasks import TaskManager

from lmms_eval_tasks.harness import checks
from lmms_eval_tasks.harness.backends import frame_problem
from lmms_eval_tasks.harness.registration import FOLDERS
from lmms_eval_tasks.runs.models import Command

from . import tiny
from .server import name_attachments, serve
from .stamps import NUMBERS, frames_in, name_image, name_tensor, reply, stamped_set

TINY = {
    "qwen2_5_vl": tiny.qwen2_5_vl,
    "qwen3_vl": tiny.qwen3_vl,
    "qwen3_5": tiny.qwen3_5,
    "internvl_hf": tiny.internvl,
    "llava_hf": tiny.llava,
    "llava_onevision1_5": tiny.qwen2_5_vl,
    "huggingface": tiny.qwen2_5_vl,
    "async_hf_model": tiny.qwen2_5_vl,
}


class Case(NamedTuple):
    backend: str
    form: str  # frames, video, or none for the blind probe
    arguments: str = ""
    simple: bool = False
    batch_size: int = 1
    frames: int = 8

    def __str__(self):
        flags = ["--force_simple"] * self.simple + [f"--batch_size {self.batch_size}"] * (self.batch_size > 1)
        form = self.form if self.frames == 8 else f"{self.form} of {self.frames}"
        return " ".join(filter(None, [self.backend, form, self.arguments, *flags]))

    @property
    def intact(self):
        return {"" if self.form == "none" else NUMBERS[: self.frames]}

    @property
    def problem(self):
        config = {"model": self.backend, "model_args": self.arguments}
        model = Command.from_config(config | {"force_simple": self.simple}).model
        return frame_problem(model, self.form, self.batch_size, self.frames)


class Rig(NamedTuple):
    folder: Path
    requests: list
    environment: dict

    def arrivals(self, case, tasks=("cameramotion_vqa",)):
        """The distinct frame sequences that the clips arrived as. The refusal that is being checked is switched off."""
        with pytest.MonkeyPatch.context() as patch:
            for name, value in self.environment.items():
                patch.setenv(name, value)
            patch.setenv("CAMERAMOTION_INPUT", "video" if case.form == "video" else "frames")
            patch.setenv("CAMERAMOTION_FRAMES", str(case.frames))
            patch.setenv("CAMERAMOTION_DATA", str(stamped_set(self.folder / f"clips-{case.frames}", case.frames)))
            patch.setattr(checks, "check_backend", lambda *_: None)
            patch.setattr(lmms, "clean", lambda _: None)  # Its garbage collection takes longer than a run.
            arguments = ",".join(filter(None, [self._stand_in(patch, case.backend), case.arguments]))
            results = evaluator.simple_evaluate(
                model=case.backend,
                model_args=arguments,
                force_simple=case.simple,
                batch_size=case.batch_size,
                tasks=["cameramotion_vqa_blind"] if case.form == "none" else list(tasks),
                task_manager=TaskManager("ERROR", list(map(str, FOLDERS)), False, case.backend),
                bootstrap_iters=0,
            )
        samples = [sample for task in results["samples"].values() for sample in task]
        return {frames_in(str(sample["resps"]), sample["doc_id"]) for sample in samples}

    def _stand_in(self, patch, backend):
        """Replace the backend's weights or engine, and return the arguments that it then needs."""
        if build := TINY.get(backend):
            weights = tiny.save(build, self.folder / build.__name__)
            tiny.report_frames(patch, weights)
            if backend == "llava_onevision1_5":  # Its own model is remote code, behind the same processor.
                patch.setattr(_source(backend), "AutoModelForCausalLM", tiny.hf.Qwen2_5_VLForConditionalGeneration)
            return f"pretrained={weights},device=cpu,device_map=cpu"
        if backend in ("vllm", "vllm_generate", "sglang"):
            _engines(patch)
            return f"model={tiny.save(tiny.qwen2_5_vl, self.folder / 'qwen2_5_vl')},disable_log_stats=True"
        if backend == "srt_api":
            stub_sglang_launcher(patch)
            return f"port={urlparse(self.environment['OPENAI_API_BASE']).port},num_processes=2"
        if backend in STUBS:
            STUBS[backend](patch, backend)
            return f"pretrained={tiny.save(tiny.llava, self.folder / 'llava')},device=cpu,device_map=cpu"
        return "max_retries=1" if "openai" in backend else ""


@contextmanager
def rig(folder):
    with serve() as (requests, environment):
        yield Rig(folder, requests, environment | {"HF_HOME": str(folder / "home")})


def _source(backend, kind="simple"):
    return importlib.import_module(f"lmms_eval.models.{kind}.{backend}")


def _absent_package(patch, *modules):
    for module in modules:
        patch.setitem(sys.modules, module, MagicMock())


def _keep_on_cpu(patch, module):
    """These backends choose a GPU whatever their arguments say."""
    patch.setattr(module, "torch", SimpleNamespace(**vars(torch) | {"device": lambda _: "cpu"}))


def _engines(patch):
    def outputs(seen):
        return [SimpleNamespace(outputs=[SimpleNamespace(text=reply(names))]) for names in seen]

    def name_media(media):
        frames = [frame.permute(1, 2, 0) for video in media.get("video", []) for frame in video]
        return map(name_image, media.get("image", frames))

    vllm = SimpleNamespace(
        chat=lambda messages, **_: outputs(map(name_attachments, messages)),
        generate=lambda inputs, _: outputs(name_media(prompt["multi_modal_data"]) for prompt in inputs),
    )
    patch.setattr(_source("vllm"), "LLM", lambda **_: vllm)
    for module in (_source("vllm"), _source("vllm", "chat"), _source("vllm_generate", "chat")):
        patch.setattr(module, "SamplingParams", dict)

    def generate(image_data, **_):
        return [{"text": reply(map(name_image, images))} for images in image_data]

    parts = ("", ".srt.function_call.function_call_parser", ".srt.entrypoints.openai.protocol")
    _absent_package(patch, *(f"sglang{part}" for part in parts))
    patch.setattr(_source("sglang", "chat"), "Engine", lambda **_: SimpleNamespace(generate=generate))


def stub_sglang_launcher(patch, on_stop=lambda: None):
    """srt_api starts and stops its server with SGLang's helpers."""
    _absent_package(patch, "sglang", "sglang.srt.utils", "sglang.test.test_utils")
    patch.setattr(_source("srt_api"), "kill_process_tree", lambda _: on_stop())


def _internvl(patch, backend):
    module = _source("internvl2" if backend == "internvl2" else "internvl3")

    def chat(_words, tiles, *_, **__):
        corners = [] if tiles is None else tiles[:, :, 0, 0]
        return reply(name_tensor(corner, module.IMAGENET_MEAN, module.IMAGENET_STD) for corner in corners), None

    loader = MagicMock()
    loader.from_pretrained().eval().chat = chat
    patch.setattr(module, "AutoModel", loader)
    _keep_on_cpu(patch, module)


def _llava(patch, backend):
    parts = ("constants", "conversation", "mm_utils", "model.builder")
    parts += ("model.language_model.llava_llama", "model.language_model.llava_qwen")
    _absent_package(patch, "llava", *(f"llava.{part}" for part in parts))
    patch.setattr(tiny.hf.AutoConfig, "register", lambda *_: None)
    _keep_on_cpu(patch, _source(backend))
    words, pictures, model = tiny.tokenizer(), tiny.hf.SiglipImageProcessor(**tiny.TILE), MagicMock()

    def generate(*_, images, **__):
        frames = [] if images is None else torch.cat([image.reshape(-1, 3, 336, 336) for image in images])
        return words([reply(name_tensor(frame[:, 0, 0]) for frame in frames)]).input_ids

    def process_images(images, *_):
        return pictures([image.convert("RGB") for image in images], return_tensors="pt").pixel_values

    model.generate, model.config.mm_use_im_start_end = generate, False
    for name, value in {
        "DEFAULT_IMAGE_TOKEN": "<image>",
        "load_pretrained_model": lambda *_, **__: (words, model, pictures, 32768),
        "process_images": process_images,
        "tokenizer_image_token": lambda *_, **__: torch.zeros(1, dtype=torch.long),
    }.items():
        patch.setattr(_source(backend), name, value, raising=False)


def _videollama3(patch, backend):
    def processor(conversation, **_):
        parts = [part for message in conversation for part in message["content"]]
        if not parts:
            raise ValueError("The conversation is empty")
        videos = [part["video"] for part in parts if part["type"] == "video"]
        images = [part["image"] for part in parts if part["type"] == "image"]
        return {"text": reply(map(name_image, videos[0] if videos else images))}

    loader = MagicMock()
    loaded = loader.from_pretrained.return_value
    loaded.side_effect, loaded.tokenizer = processor, tiny.tokenizer()
    loaded.generate, loaded.batch_decode = lambda text, **_: text, lambda text, **_: [text]
    for name in ("AutoModelForCausalLM", "AutoProcessor"):
        patch.setattr(_source(backend), name, loader)


STUBS = {
    **dict.fromkeys(("internvl2", "internvl3", "internvl3_5"), _internvl),
    **dict.fromkeys(("llava_onevision", "llava_vid"), _llava),
    "videollama3": _videollama3,
}
