"""The functions that the tasks' YAMLs name, in the forms in which the harness calls them."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lmms_eval_tasks import settings
from lmms_eval_tasks.data.cache import cached
from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.harness import patches
from lmms_eval_tasks.runs.run import how_to_finish
from lmms_eval_tasks.runs.samples import outcome_of, sample_values
from lmms_eval_tasks.tasks.items import Length, Status
from lmms_eval_tasks.tasks.judging import Tally, tally
from lmms_eval_tasks.tasks.prompts import prompt_text, read_prompt
from lmms_eval_tasks.tasks.signature import definition, parse_signature
from lmms_eval_tasks.tasks.task import Doc, Task
from lmms_eval_tasks.tasks.variants import BUILT_IN
from lmms_eval_tasks.tasks.visuals import visuals

logger = logging.getLogger("cameramotion")
Overrides = Mapping[str, Any] | None


def chosen_clips() -> ClipSet:
    settings.check_names()
    return load_clips(frames=settings.frames() or FRAMES)


@dataclass(frozen=True)
class Docs:
    """A task's `process_docs`. It makes the docs from the settings, in place of the placeholder that it is handed."""

    task: Task

    @patches.stop_on_error()
    def __call__(self, placeholder: Any) -> Any:
        from lmms_eval_tasks.harness.cues import load_cues
        from lmms_eval_tasks.harness.docs import DocTable

        patches.wrap_evaluate()
        data = chosen_clips()
        cues = load_cues() if self.task.variant.is_guided else None
        return DocTable.from_list(self.task.docs(data, settings.input_form(), cues, read_prompt(settings.prompt())))


def doc_to_text(doc: Doc, lmms_eval_specific_kwargs: Overrides = None) -> str:
    return prompt_text(doc, lmms_eval_specific_kwargs or {})


def doc_to_visual(doc: Doc, lmms_eval_specific_kwargs: Overrides = None) -> list[Any]:
    """A run adds `container` to the doc for a backend that needs one, and `variant` for a user's own probe."""
    variant = doc.get("variant") or BUILT_IN.get(parse_signature(doc["signature"]).variant.name)
    if not variant:
        raise InputError("a probe of your own needs `process_docs` in its YAML to be its `Docs` itself")
    return visuals(doc, variant, doc.get("container", ""))


def doc_to_messages(doc: Doc, lmms_eval_specific_kwargs: Overrides = None) -> list[dict[str, Any]]:
    """The frames come first, so that a server can reuse them for the clip's next question."""
    media = [{"type": "video" if isinstance(each, str) else "image", "url": each} for each in doc_to_visual(doc)]
    return [
        {"role": "user", "content": [*media, {"type": "text", "text": doc_to_text(doc, lmms_eval_specific_kwargs)}]}
    ]


def process_results(doc: Doc, results: list[str]) -> dict[str, Any]:
    return sample_values(doc, results[0])


def aggregate(values: Sequence[Mapping[str, Any]]) -> float | None:
    """The metric that these values are of, or None while it is withheld."""
    kind, variant = definition(values[0]["task"])
    metric = next(metric for metric in kind.metrics if metric.name == values[0]["metric"])
    counted = tally(kind, list(map(outcome_of, values)), variant.rotations, settings.count_as_wrong())
    if metric == kind.primary:  # It speaks for all.
        _explain(counted, values)
    return counted.value(metric)


def _explain(counted: Tally, values: Sequence[Mapping[str, Any]]) -> None:
    task = (values[0]["run"] or values[0])["task"]
    if left_out := len({value["id"] for value in values}) - len(counted.ids):
        logger.warning("%s: left out %d questions that lack a rotation. Use multiples of 4", task, left_out)
    if counted.withheld and counted.ids:
        lengths = (Length(value["tokens"], value["budget"]) for value in values if value["status"] == Status.UNFINISHED)
        remedy = how_to_finish(lengths, "set CAMERAMOTION_COUNT_AS_WRONG=1")
        logger.error("%s: scores are withheld, as %s. %s", task, counted.withheld, remedy)


def __getattr__(name: str) -> str:
    """`dataset_path`: the harness insists on a dataset on disk, and `!function` reads any attribute."""
    if name != "dataset_path":
        raise AttributeError(name)
    from datasets import Dataset, DatasetDict

    with patches.stop_on_error():
        placeholder = DatasetDict(test=Dataset.from_dict({"placeholder": [0]}))
        return str(cached("docs", "placeholder", placeholder.save_to_disk))
