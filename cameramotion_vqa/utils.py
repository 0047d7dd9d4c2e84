"""cameramotion_vqa: which of four options describes the camera's motion?"""

from typing import Any

from lmms_eval_tasks.harness.config import process_docs
from lmms_eval_tasks.tasks.samples import aggregate, sample_values
from lmms_eval_tasks.tasks.task import Doc, Task, preamble, visuals

INSTRUCTION = "Answer with the option's letter only."


def doc_to_visual(doc: Doc, lmms_eval_specific_kwargs: dict[str, str] | None = None) -> list[Any]:
    return visuals(doc, (lmms_eval_specific_kwargs or {}).get("container", ""))


def doc_to_text(doc: Doc, lmms_eval_specific_kwargs: dict[str, str] | None = None) -> str:
    """The same prompt for every model. The question holds its options, as the data gives them."""
    return "\n".join([*preamble(doc), doc["question"], INSTRUCTION])


def process_results(doc: Doc, results: list[str]) -> dict[str, Any]:
    return sample_values(doc, results[0])


def answer_accuracy(values: list[Doc]) -> float | None:
    return aggregate("answer_accuracy", values)


def unanswered_rate(values: list[Doc]) -> float | None:
    return aggregate("unanswered_rate", values)


def failed_rate(values: list[Doc]) -> float | None:
    return aggregate("failed_rate", values)


TASK = Task("vqa", version=1, prompt=doc_to_text)

docs = process_docs(TASK)
blind_docs = process_docs(TASK.vary("blind"))
circular_docs = process_docs(TASK.vary("circular"))
guided_docs = process_docs(TASK.vary("guided"))
