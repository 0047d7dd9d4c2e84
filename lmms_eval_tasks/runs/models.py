"""Which model gave a run's replies, and what may be said of it in public."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

# These say how a model is reached and not what it replies, so shards and resumed runs may differ in them.
TRANSPORT = re.compile(
    r"device|device_map|batch_size|timeout|max_retries|retry_backoff_s|num_concurrent|num_cpus|adaptive_\w+"
    r"|gpu_memory_utilization|\w*(key|token|secret|password|auth|headers?)",
    re.IGNORECASE,
)
ADDRESS = re.compile(r"(?!pass_video_url)(\w*_)?(url|api_base|endpoint|host|port)", re.IGNORECASE)
REMOVED = "[removed]"
NAME_ARGUMENTS = ("peft", "delta", "pretrained", "model", "model_version", "model_name", "model_id", "model_path")
PATH = re.compile(r"[~./].*|.*\\.*|[A-Za-z]:.*|.*/.*/.*")  # A Hub id has one slash.
PRIVATE = re.compile(
    r"://|\d\.\d+:\d{2,5}\b|\bhf_[a-z\d]{20}|(?<![\w/-])(sk|gsk|xai|ghp)[-_][\w-]{12}(?![\w-]*/)|\bAIza|\bBearer\b"
    r"|(key|token|secret|password|auth\w*|credentials?)\W*[:=]|[\s\"'=:,\[](~?/|[A-Za-z]:\\)",
    re.IGNORECASE,
)


class Model(NamedTuple):
    """Equal exactly when two runs asked the same model in the same way."""

    name: str
    backend: str = ""
    arguments: tuple[tuple[str, str], ...] = ()

    @classmethod
    def from_results(cls, results: Mapping[str, Any]) -> Model:
        """From the content of the harness's results file."""
        config = results["config"]
        options = config.get("resolved_cli_args") or {}
        arguments = {
            **_split(config.get("model_args")),
            **{f"gen_kwargs.{name}": value for name, value in _split(config.get("gen_kwargs")).items()},
            **{name: str(options[name]) for name in ("force_simple", "system_instruction") if options.get(name)},
        }
        kept = {name: value for name, value in arguments.items() if not TRANSPORT.fullmatch(name)}
        name = next((kept[name] for name in NAME_ARGUMENTS if name in kept), "")
        if name:  # Otherwise the address is all that tells one server's model from another's.
            kept = {key: value for key, value in kept.items() if not ADDRESS.fullmatch(key)}
        return cls(name or config["model"], config["model"], tuple(sorted(kept.items())))

    @property
    def public_name(self) -> str:
        return _public(self.name) if self.backend else self.name

    def public_arguments(self) -> dict[str, str]:
        """The arguments without keys, addresses and local paths."""
        return {name: _public(value, name) for name, value in self.arguments if not ADDRESS.fullmatch(name)}


def _split(arguments: str | Mapping[str, Any] | None) -> dict[str, str]:
    if isinstance(arguments, Mapping):
        return {name: str(value) for name, value in arguments.items()}
    pairs = (pair.partition("=") for pair in re.split(r",(?=\s*[\w.]+=)", (arguments or "").strip(" ,")) if pair)
    return {name.strip(): value.strip() for name, _, value in pairs}


def _public(value: str, name: str = "") -> str:
    if PRIVATE.search(value) or re.search(r"(?i)credential|api_?key|secret|password", name):
        return REMOVED
    if PATH.fullmatch(value) or re.search(r"(dir|path|file|folder)$", name) or os.path.exists(value):
        return re.split(r"[\\/]", value.rstrip("\\/"))[-1]
    return value
