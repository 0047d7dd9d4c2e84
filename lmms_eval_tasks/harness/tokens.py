"""How long a reply was, which shows whether it was cut off at the token budget."""

from typing import Any

from lmms_eval_tasks.tasks.items import Length

RECOUNT_ERROR = 0.02  # Text that is tokenized again comes to slightly fewer tokens than were generated.


def token_length(lm: Any, text: str, counts: Any, budget: int | None) -> Length:
    """A server's count is trusted. vLLM gives none, and a local model counts the padding to its batch's longest."""
    if select := getattr(lm, "_select_max_new_tokens", None):  # vLLM takes its own budget if that is larger.
        budget = select(budget)
    reported = Length(counts.output_tokens if counts else None, budget)
    may_be_padded = reported.cut_off and counts.input_tokens is None and str(getattr(lm, "batch_size", 1)) != "1"
    if not budget or not (may_be_padded or reported.tokens is None) or not (tokenizer := _tokenizer(lm)):
        return reported
    tokens = len(tokenizer.encode(text, add_special_tokens=False))
    return Length(max(tokens, budget) if tokens >= (1 - RECOUNT_ERROR) * budget else tokens, budget)


def _tokenizer(lm: Any) -> Any:
    engine: Any = getattr(lm, "client", None)
    tokenizer = engine.get_tokenizer() if hasattr(engine, "get_tokenizer") else getattr(lm, "tokenizer", None)
    return tokenizer if hasattr(tokenizer, "batch_decode") else None  # Some backends hold other things under that name.
