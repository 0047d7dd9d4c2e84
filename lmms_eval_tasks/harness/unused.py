"""The arguments that the OpenAI-compatible backends accept and never send to the server."""

import inspect
from typing import Any

from lmms_eval_tasks.runs.models import Command

GENERATION = "gen_kwargs."
ALWAYS_SENT = ("max_new_tokens", "temperature", "do_sample")  # The temperature alone decides whether a server samples.
SENT_BY_CHAT = ("top_p", "seed", "presence_penalty", "frequency_penalty", "n")


def is_openai_client(lm: Any) -> bool:
    return type(lm).generate_until.__module__ in (
        "lmms_eval.models.chat.async_openai",
        "lmms_eval.models.chat.openai",
        "lmms_eval.models.simple.openai",
    )


def unsent_generation_arguments(lm: Any, arguments: dict[str, str]) -> list[str]:
    if not is_openai_client(lm):
        return []
    is_chat = type(lm).generate_until.__module__ == "lmms_eval.models.chat.openai"
    sent = ALWAYS_SENT + SENT_BY_CHAT if is_chat else ALWAYS_SENT
    given = (name.removeprefix(GENERATION) for name in arguments if name.startswith(GENERATION))
    return [name for name in given if name not in sent]


def ignored_arguments(lm: Any, command: Command) -> list[str]:
    """They may still tell how the server was set up, so they keep runs apart, and the tables say so."""
    if not is_openai_client(lm):
        return []
    known = {name for base in type(lm).__mro__ for name in inspect.signature(base.__init__).parameters}  # type: ignore[misc]
    given = (name for name, _ in command.model.arguments if not name.startswith(GENERATION))
    unknown = [name for name in given if name not in {*known, "force_simple"}]
    return unknown + ["--seed"] * ("--seed" in command.arguments)
