"""The texts that stand in place of a reply when a request fails. They are matched at the start only."""

import re

# What lmms-eval's backends write. No model would, so a model's own "Error: No video was provided." is not among them.
_BACKENDS = re.compile(
    r"""\s*(?:
        \[(?:LMMS_EVAL_[A-Z_]+|GENERATION_FAILED)\b
      | Error:\ can\ only\ concatenate\ str   # async_openai, when a server sends no content
      | (?:Batch\ failed|Can\ not\ infer\ the\ answer\.)\s*$
      | Video\ .*\ (?:can\ not\ load|generate\ failed),\ check\ the\ source
    )""",
    re.VERBOSE,
)
# What people's own scripts write.
_SCRIPTS = re.compile(
    r"""\s*(?:
        \[ERROR\b
      | (?i:error)(?::|\ code:|\ [45]\d\d\b|\s*$)
      | [\w.]*(?:Error|Exception)(?::|\(["']) | Traceback\ \(most\ recent
    )""",
    re.VERBOSE,
)


def is_backend_failure(reply: str) -> bool:
    """Whether a backend of lmms-eval wrote this, and not the model. A safety block is the model's own."""
    return _BACKENDS.match(reply) is not None


def is_failure(reply: str | None) -> bool:
    """Whether this is a backend's failure text, or any common error text."""
    return reply is not None and (is_backend_failure(reply) or _SCRIPTS.match(reply) is not None)
