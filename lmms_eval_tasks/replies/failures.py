"""The texts that lmms-eval's backends, and people's own scripts, put in place of a reply when a request fails."""

import re

# Matched at the start only, so that a model is free to write about errors.
_FAILURE = re.compile(
    r"""\s*(?:
        \[(?:LMMS_EVAL_[A-Z_]+|GENERATION_FAILED|ERROR)\b
      | (?i:error)(?::|\ code:|\ [45]\d\d\b|\s*$)
      | [\w.]*(?:Error|Exception)(?::|\(["']) | Traceback\ \(most\ recent
      | (?:Batch\ failed|Can\ not\ infer\ the\ answer\.)\s*$
      | Video\ .*\ (?:can\ not\ load|generate\ failed),\ check\ the\ source
    )""",
    re.VERBOSE,
)


def is_failure(reply: str | None) -> bool:
    """Whether the backend wrote this, not the model. An empty reply or a safety block is the model's own."""
    return reply is not None and _FAILURE.match(reply) is not None
