"""Refuse a run that cannot be right, or in which something that the user set would have no effect."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lmms_eval_tasks import settings
from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.harness import backends
from lmms_eval_tasks.harness.hooks import chosen_clips
from lmms_eval_tasks.harness.unused import unsent_generation_arguments
from lmms_eval_tasks.runs.models import Command, Model
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.prompts import read_prompt
from lmms_eval_tasks.tasks.signature import Signature

logger = logging.getLogger("cameramotion")

HARNESS_TAGS = '[["<think>", "</think>"], ["<analysis>", "</analysis>"]]'  # The default of --reasoning_tags.
OWN_PROMPT = "Put the text in a CAMERAMOTION_PROMPT file"
REFUSED_OPTIONS = {
    "predict_only": "it logs no ids. Use --log_samples",
    "cache_requests": "it can replay another data set's prompts. --use_cache saves the model's time",
    "apply_chat_template": "each backend applies its model's template itself",
}


def check_early(backend: str) -> None:
    """Before the model loads: refuse a backend that cannot get the frames, say what one needs, and check the data."""
    form, frames = settings.input_form(), settings.frames() or FRAMES
    needed = backends.needs(backend, form, frames)
    if isinstance(needed, str):
        raise InputError(backends.frame_problem(Model("", backend), form, frames=frames))
    if needed:
        arguments = backends.as_arguments(needed)
        logger.warning("To get all %d frames, %s needs --model_args %s", frames, backend, arguments)
    read_prompt(settings.prompt())
    settings.count_as_wrong()
    chosen_clips()


def check_options(options: Mapping[str, Any], signatures: list[Signature]) -> None:
    for name, reason in REFUSED_OPTIONS.items():
        if options.get(name):
            raise InputError(f"drop --{name}: {reason}")
    if options.get("baseline") and not options.get("log_samples"):
        raise InputError("the harness ignores --baseline without --log_samples and --output_path. Add them")
    if settings.cues() and not any(signature.cues for signature in signatures):
        logger.warning("CAMERAMOTION_CUES has no effect on these tasks. It is for --tasks cameramotion_guided")


def check_task(task: Any, lm: Any, options: Mapping[str, Any]) -> None:
    """The harness accepts these settings, from the command or from a YAML, and then does nothing with them."""
    config = task.config
    if options.get("num_fewshot") or config.num_fewshot:
        raise InputError(f"drop num_fewshot: there are no example clips to show. For examples in words: {OWN_PROMPT}")
    if config.repeats > 1:
        raise InputError(
            "drop --repeats: only the first reply would be scored. Make a run for each --seed, and "
            "`cameramotion compare` gives their mean and standard deviation"
        )
    tags = getattr(options.get("cli_args"), "reasoning_tags", None)
    if tags not in (None, "none", HARNESS_TAGS) or config.reasoning_tags != "none" or config.filter_list:
        raise InputError(
            "drop reasoning_tags and filter_list: the parsers need the whole reply, and drop its reasoning"
        )
    if not lm.is_simple and (options.get("system_instruction") or config.description):
        raise InputError(
            "drop --system_instruction and the YAML's description: chat backends send neither. "
            f"{OWN_PROMPT}, or use --model_args system_prompt=... where the backend has it"
        )


def check_backend(model: Model, signature: Signature, batch_size: int | str | None, budget: int | None) -> None:
    if problem := backends.frame_problem(model, signature.input, batch_size or 1, signature.frame_count):
        raise InputError(problem)
    if problem := backends.ignored_argument(model, signature.input, signature.frame_count):
        raise InputError(problem)
    if problem := backends.budget_problem(model.backend, budget):
        raise InputError(problem)


def check_generation(lm: Any, command: Command) -> None:
    if unsent := unsent_generation_arguments(lm, command.arguments):
        raise InputError(
            f"drop {some(unsent)} from the generation arguments: {command.backend} would not send that. "
            "Set it as the server's default"
        )


def nothing_to_resume(folder: Path, runs: list[Run], model: Model, signature: Signature) -> InputError:
    """Says how the nearest run in the folder differs."""

    def differences(run: Run) -> list[str]:
        ours, theirs = (dict(each.with_any_budget().arguments, backend=each.backend) for each in (model, run.model))
        names = [name for name in sorted(ours | theirs) if ours.get(name) != theirs.get(name)]
        return names + run.signature.differences(signature) or ["its seed"]

    nearest = min(map(differences, runs), key=len, default=[])
    cause = f"The nearest differs in {some(nearest)}. " if nearest else ""
    return InputError(
        f"{folder} has no run of this model, arguments and data. {cause}To start anew, unset CAMERAMOTION_RESUME"
    )
