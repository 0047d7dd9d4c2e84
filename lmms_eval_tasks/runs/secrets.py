"""What may be written of a model's arguments, and the removal of a run's secrets from its replies.

No list of secrets can be complete, so a value is written only if it is known to be safe. Any other is replaced by a
digest, which still tells two models apart.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any
from urllib.parse import unquote

from lmms_eval_tasks.motion.taxonomy import PRIMITIVES

REMOVED = "[removed]"
NAMES = ("peft", "delta", "pretrained", "model", "model_version", "model_name", "model_id", "model_path")
PROMPTS = ("system_prompt", "reasoning_prompt", "system_instruction", "response")
CHOICES = re.compile(
    r"(\w+_)?(dtype|modality|attn_implementation|decode_backend|conv_template|revision|effort|quantization|mode"
    r"|strategy|detail|location|format)"
)
# A number is safe under a name with one of these words. Under another it might be a PIN or an account.
QUANTITIES = re.compile(
    r"(^|_)(n|num|max|min|top|n?frames?|fps|pixels|size|len|length|tokens|temperature|penalty|stride|ratio|rate"
    r"|budget|scale|threshold|resolution|width|height|quality|limit|seed)(_|$)"
)
CREDENTIAL = re.compile(
    r"(?!num_|n_|max_|min_|eos_|bos_|pad_|stop_)([\w-]*[_-]|api|access|secret)?"
    r"(key(_id)?|token|secret|password|passwd|auth|authorization|cookies?|credentials?)",
    re.IGNORECASE,
)
NOT_A_NAME = re.compile(r"://|[?&]\w+=|\d\.\d+:\d|^(hf_|sk-|gsk_|xai-|ghp_|AIza)[\w-]{12,}$")
USER_OR_PASSWORD = re.compile(r"://(?:[^/:]*:)?([^/]*)@")
QUERY_VALUE = re.compile(r"[?&][^=]+=([^&]+)")
FIELD_VALUE = re.compile(r"""(?:^|[:=]|Bearer|Basic|Token)[\s"']*([^\s"'<>:=;,{}]+)(?=["';,}]|=*$)""")
PLAIN_WORD = re.compile(r"[A-Za-z]{,9}[:.]?")  # As in `stop=Answer:`. A reply may hold it by chance.
# For keys that the arguments do not show: the harness blanks some in its results, and a client encodes a password.
KEY_BY_ITS_LOOKS = r"(?<=Bearer )[\w.~+/=-]{6,}|(?<=Basic )(?=\w[a-z]*[A-Z\d])[\w+/]{8,}=*|\b(?:sk-|hf_|AIza)[\w-]{16,}"
SHORTEST_SECRET = 6  # Shorter ones, such as `none` and `EMPTY`, are placeholders.
TELLING_START = 12  # A backend cuts its error texts short, and so may quote only the start of a key.


def is_credential(name: str) -> bool:
    return CREDENTIAL.fullmatch(name.rpartition(".")[2]) is not None


def is_hidden(value: str) -> bool:
    return value.startswith("[hidden ")


def is_safe(name: str, value: str) -> bool:
    name = name.rpartition(".")[2]
    if value in ("True", "False", "None", "") or name in PROMPTS:
        return True
    if name in NAMES:
        return not NOT_A_NAME.search(value)
    if CHOICES.fullmatch(name):
        return re.fullmatch(r"[\w.-]{1,40}", value) is not None
    return bool(QUANTITIES.search(name) and re.fullmatch(r"-?[\d.]+(e-?\d+)?", value))


@cache
def hide(value: str) -> str:
    """A slow, short digest. Credentials nested in the value are left out of it, so a new key makes no new model."""
    nested = _as_json(value, without_credentials=True)
    lasting = json.dumps(nested, sort_keys=True) if nested is not None else re.sub(r"(?<=://)[^/]*@", "", value)
    return f"[hidden {hashlib.pbkdf2_hmac('sha256', lasting.encode(), b'cameramotion', 20_000, 4).hex()}]"


class Secrets:
    """What a run's arguments and environment hold that must not be saved if a reply quotes it."""

    def __init__(self, arguments: Mapping[str, str], environment: Mapping[str, str] = os.environ) -> None:
        values = {name: value for name, value in arguments.items() if is_credential(name) or not is_safe(name, value)}
        values |= {name: value for name, value in environment.items() if is_credential(name) or _has_password(value)}
        answers = " ".join(PRIMITIVES)  # Removing one of these words from a reply would change its score.
        found = {part for part in _parts(values) if part.lower() not in answers}
        patterns = [re.escape(secret) for secret in sorted(found, key=len, reverse=True)]
        patterns += [re.escape(secret[:TELLING_START]) + r"[\w+/-]*" for secret in found if len(secret) > TELLING_START]
        self._pattern = re.compile("|".join([*patterns, KEY_BY_ITS_LOOKS]))

    def remove(self, text: str) -> str:
        return self._pattern.sub(REMOVED, text)


def _parts(value: Any, is_secret: bool = False) -> Iterator[str]:
    """The strings in a value that could each be a secret: in JSON, in an address, in a header or in a cookie."""
    nested = _as_json(value) if isinstance(value, str) else value
    if isinstance(nested, dict | list):
        for name, inner in nested.items() if isinstance(nested, dict) else enumerate(nested):
            yield from _parts(inner, is_secret or is_credential(str(name)))
        return
    text = str(value).strip("\"'")
    if "://" in text:  # Its host is no secret, and helps in an error text.
        parts = USER_OR_PASSWORD.findall(text) + QUERY_VALUE.findall(text)
        parts, is_secret = [*parts, *map(unquote, parts)], True
    else:
        parts = FIELD_VALUE.findall(text) + ([text] if re.fullmatch(r"[^\s<>]+", text) else [])
    yield from (
        part for part in parts if len(part) >= SHORTEST_SECRET and (is_secret or not PLAIN_WORD.fullmatch(part))
    )


def _has_password(value: str) -> bool:
    return re.search(r"://[^/]+@", value) is not None


def _as_json(value: str, without_credentials: bool = False) -> dict[str, Any] | list[Any] | None:
    def kept(pairs: dict[str, Any]) -> dict[str, Any]:
        return {name: inner for name, inner in pairs.items() if not (without_credentials and is_credential(name))}

    try:
        nested = json.loads(value.strip("'"), object_hook=kept)
    except ValueError:
        return None
    return nested if isinstance(nested, dict | list) else None
