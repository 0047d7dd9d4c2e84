"""Which model gave a run's replies, and what may be said of it in public."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

# These say how a model is reached and not what it replies, so shards and resumed runs may differ in them.
TRANSPORT = re.compile(
    r"(base_url|api_base|api_url|host|port|device|device_map|batch_size|timeout|max_retries|retry_backoff_s"
    r"|num_concurrent|num_cpus|adaptive_\w+|gpu_memory_utilization|\w*(key|token|secret|password|auth|headers?))",
    re.IGNORECASE,
)
NAME_ARGUMENTS = ("peft", "delta", "pretrained", "model", "model_version", "model_name", "model_id", "model_path")
PATH = re.compile(r"[~./].*|.*\\.*|[A-Za-z]:.*|.*/.*/.*")  # A Hub id has one slash.
PRIVATE = re.compile(
    r"://|\b(sk|hf|gsk|xai|ghp)[-_][\w-]{8}|\bAIza|\bBearer\b|(key|token|secret|password|auth\w*|credentials?)\W*[:=]"
    r"|[\s\"'=:,\[](~?/|[A-Za-z]:\\)",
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
        name = next((kept[name] for name in NAME_ARGUMENTS if name in kept), config["model"])
        return cls(_public(name), config["model"], tuple(sorted(kept.items())))

    def public_arguments(self) -> dict[str, str]:
        """The arguments without keys, addresses and local paths."""
        return {name: _public(value, name) for name, value in self.arguments}


def _split(arguments: str | Mapping[str, Any] | None) -> dict[str, str]:
    if isinstance(arguments, Mapping):
        return {name: str(value) for name, value in arguments.items()}
    pairs = (pair.partition("=") for pair in re.split(r",(?=\s*[\w.]+=)", (arguments or "").strip(" ,")) if pair)
    return {name.strip(): value.strip() for name, _, value in pairs}


def _public(value: str, name: str = "") -> str:
    if PRIVATE.search(value) or re.search(r"(?i)credential|api_?key|secret|password", name):
        return "[removed]"
    if PATH.fullmatch(value) or re.search(r"(dir|path|file|folder)$", name):
        return re.split(r"[\\/]", value.rstrip("\\/"))[-1]
    return value
