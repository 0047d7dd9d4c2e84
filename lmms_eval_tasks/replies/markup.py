"""Drop reasoning and markup."""

from ..errors import InputError
from .failures import is_failure

MOST_CHARACTERS = 1_000_000


def final_text(reply: str | None) -> str:
    if reply is None or is_failure(reply):
        return ""
    if len(reply) > MOST_CHARACTERS:
        raise InputError(f"A reply has {len(reply):,} characters; the limit is {MOST_CHARACTERS:,}.")
    return reply.rpartition("</think>")[2].partition("<think>")[0].strip()
