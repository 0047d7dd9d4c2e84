"""The one exception that users are meant to see."""

from collections.abc import Iterable


class InputError(Exception):
    """Bad data, settings or results. The message names the cause and the way out, so no traceback is shown."""


def some(items: Iterable[str], most: int = 10) -> str:
    """A list for an error message, cut short so that a thousand bad ids still make one line."""
    listed = list(items)
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that it cannot steer a terminal or break a table."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
