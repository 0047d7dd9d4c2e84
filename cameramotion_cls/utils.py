"""cameramotion_cls: name every primitive that the camera performs."""

from typing import Any

from lmms_eval_tasks.harness.config import process_docs
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES
from lmms_eval_tasks.tasks.samples import aggregate, sample_values
from lmms_eval_tasks.tasks.task import Doc, Task, preamble, visuals

# One name a line: a small model copies a comma-separated list into its reply, and does not choose from it.
QUESTION = [
    "Identify the camera motion depicted in the video.",
    "Options:",
    *(f"- {primitive}" for primitive in PRIMITIVES),
    "Directions are the camera's own. Roll is seen from behind the camera, and arc from above.",
    "One to three options apply. Answer with their names only.",
]


def doc_to_visual(doc: Doc, lmms_eval_specific_kwargs: dict[str, str] | None = None) -> list[Any]:
    return visuals(doc, (lmms_eval_specific_kwargs or {}).get("container", ""))


def doc_to_text(doc: Doc, lmms_eval_specific_kwargs: dict[str, str] | None = None) -> str:
    """The same prompt for every model and every clip."""
    return "\n".join([*preamble(doc), *QUESTION])


def process_results(doc: Doc, results: list[str]) -> dict[str, Any]:
    return sample_values(doc, results[0])


def instance_accuracy(values: list[Doc]) -> float | None:
    return aggregate("instance_accuracy", values)


def macro_f1(values: list[Doc]) -> float | None:
    return aggregate("macro_f1", values)


def weighted_f1(values: list[Doc]) -> float | None:
    return aggregate("weighted_f1", values)


def unanswered_rate(values: list[Doc]) -> float | None:
    return aggregate("unanswered_rate", values)


def failed_rate(values: list[Doc]) -> float | None:
    return aggregate("failed_rate", values)


TASK = Task("cls", version=1, prompt=doc_to_text)

docs = process_docs(TASK)
mirror_docs = process_docs(TASK.vary("mirror"))
reverse_docs = process_docs(TASK.vary("reverse"))
freeze_docs = process_docs(TASK.vary("freeze"))
distractor_docs = process_docs(TASK.vary("distractor"))
guided_docs = process_docs(TASK.vary("guided"))
