"""The parts of the task YAMLs that depend on the settings."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from lmms_eval_tasks import settings
from lmms_eval_tasks.data.cache import cached
from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.harness import backends
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.tasks.task import Task

logger = logging.getLogger("cameramotion")
containers = {backend: {"container": container} for backend, container in backends.CONTAINERS.items()}
_loaded: dict[str, ClipSet] = {}  # By hash, from `dataset_path` to `process_docs`.


@contextmanager
def exit_on_bad_input() -> Iterator[None]:
    """The command swallows every `Exception` and exits 0. Only `SystemExit` gets through."""
    try:
        yield
    except InputError as error:
        raise SystemExit(f"cameramotion: {error}") from None


@exit_on_bad_input()
def check_early(backend: str | None) -> None:
    """Refuse a backend that cannot get the frames, say what one needs that can, and check the data."""
    form = settings.input_form()
    needed = backends.needs(backend or "", form)
    if isinstance(needed, str):
        raise InputError(backends.frame_problem(Model("", backend or ""), form))
    if needed:
        logger.warning("To get all 8 frames, %s needs --model_args %s", backend, backends.as_arguments(needed))
    elif needed is None:
        logger.warning("It is not known how many of a video's 8 frames %s samples. Check its arguments", backend)
    load_clips()


@exit_on_bad_input()
def __getattr__(name: str) -> Any:
    """`!function` returns any attribute, which lets a YAML hold a computed value."""
    if name == "metadata":  # With these, llava_onevision takes 8 images as one video, but fails on a video file.
        return {"task_type": "video", "sample_frames": FRAMES} if settings.input_form() == "frames" else {}
    if name != "dataset_path":
        raise AttributeError(name)
    from lmms_eval_tasks.harness.guards import install_guards

    install_guards()
    return _save_clip_list()


def _save_clip_list() -> str:
    """The harness loads only what is on disk: a dataset of the clips' ids, which `process_docs` fills in.

    Its path changes with the data and the input form, so --use_cache never serves replies about other frames.
    """
    from datasets import Dataset, DatasetDict

    data = load_clips()
    _loaded[data.hash] = data
    columns = {"id": [clip.id for clip in data.clips], "data": [data.hash] * len(data.clips)}
    key = (columns, settings.input_form())
    return str(cached("docs", key, lambda path: DatasetDict(test=Dataset.from_dict(columns)).save_to_disk(path)))


def process_docs(task: Task) -> Callable[[Any], Any]:
    @exit_on_bad_input()
    def docs(clip_list: Any) -> Any:
        from datasets import Dataset

        from lmms_eval_tasks.harness.cues import load_cues

        data = _loaded[clip_list[0]["data"]]
        return Dataset.from_list(
            task.docs(data, settings.input_form(), load_cues(data) if task.variant == "guided" else None)
        )

    return docs
