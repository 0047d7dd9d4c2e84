"""The forms in which OpenAI-compatible servers give a reply."""

from typing import Any

BROKEN_OFF = ("abort", "error")  # As vLLM, SGLang and OpenRouter end a request that they could not finish.


def spoken_text(choice: Any) -> str:
    """The model's words. A reply that the server broke off raises, so that the backend tries again or marks it."""
    if choice.finish_reason in BROKEN_OFF:
        raise ConnectionError(f"the server ended the reply with finish_reason={choice.finish_reason}")
    content = choice.message.content or getattr(choice.message, "refusal", None) or ""
    if isinstance(content, list):  # Parts, among which the reasoning has a type of its own.
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content
