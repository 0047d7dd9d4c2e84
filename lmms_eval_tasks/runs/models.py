"""Which model gave a run's replies. A `Model` holds no credential, so it can be saved as it is."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from lmms_eval_tasks.runs.secrets import NAMES, Secrets, hide, is_credential, is_safe

# These say how a model is reached and not what it replies, so shards and resumed runs may differ in them.
TRANSPORT = re.compile(
    r"device|device_map|batch_size|timeout|max_retries|retry_backoff_s|num_concurrent|num_cpus|adaptive_\w+"
    r"|prefix_aware_queue|gpu_memory_utilization|cache_dir"
)
ADDRESS = re.compile(r"(?!pass_video_url)(\w*_)?(url|api_base|endpoint|host|port)", re.IGNORECASE)
PATH = re.compile(r"[~./].*|.*\\.*|[A-Za-z]:.*|.*/.*/.*")  # A Hub id has one slash.
BUDGET = "gen_kwargs.max_new_tokens"
SEEDS = ("--seed", "seed", "gen_kwargs.seed")
# What the tasks' YAMLs and the harness set anyway. To repeat one on the command line makes no other model.
DEFAULTS = {
    (BUDGET, "4096"),
    ("gen_kwargs.temperature", "0"),
    ("gen_kwargs.temperature", "0.0"),
    ("gen_kwargs.do_sample", "False"),
    ("gen_kwargs.until", "[]"),
    ("--seed", "0,1234"),
}


class Model(NamedTuple):
    """Equal exactly when two runs asked the same model in the same way, whatever their seeds."""

    name: str
    backend: str = ""
    arguments: tuple[tuple[str, str], ...] = ()

    @property
    def public_name(self) -> str:
        return _without_folders(self.name) if self.backend else self.name

    def public_arguments(self) -> dict[str, str]:
        return {name: _without_folders(value) if name in NAMES else value for name, value in self.arguments}

    def with_any_budget(self) -> Model:
        """A finished reply does not depend on the token budget, so a run may be resumed with a larger one."""
        return self._replace(arguments=tuple(pair for pair in self.arguments if pair[0] != BUDGET))


class Command(NamedTuple):
    """How the harness was told to run a model, credentials and all. It is never saved."""

    backend: str
    arguments: dict[str, str]

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Command:
        """From the `config` of the harness's results file, or the same keys of a live run."""
        options = config.get("resolved_cli_args") or config
        seeds = dict.fromkeys(str(config[name]) for name in ("random_seed", "torch_seed") if name in config)
        arguments = {
            **_split(config.get("model_args")),
            **{f"gen_kwargs.{name}": value for name, value in _split(config.get("gen_kwargs")).items()},
            **{name: str(options[name]) for name in ("force_simple", "system_instruction") if options.get(name)},
            **({"--seed": ",".join(seeds)} if seeds else {}),
        }
        return cls(config["model"], dict(pair for pair in arguments.items() if pair not in DEFAULTS))

    @property
    def secrets(self) -> Secrets:
        return Secrets(self.arguments)

    @property
    def seed(self) -> str:
        """Empty for the harness's default."""
        return ", ".join(dict.fromkeys(self.arguments[name] for name in SEEDS if name in self.arguments))

    @property
    def address(self) -> str:
        return " ".join(value for name, value in sorted(self.arguments.items()) if ADDRESS.fullmatch(name))

    @property
    def model(self) -> Model:
        is_named = any(name in self.arguments for name in NAMES)  # If not, its address is all that tells it apart.
        secrets, kept = self.secrets, {}
        for name, value in self.arguments.items():
            if (
                TRANSPORT.fullmatch(name)
                or is_credential(name)
                or name in SEEDS
                or (is_named and ADDRESS.fullmatch(name))
            ):
                continue
            if name in NAMES and "/" in value and not PATH.fullmatch(value) and os.path.exists(value):
                value = f"./{value}"  # Or it would pass for a Hub id.
            if not is_safe(name, value):
                kept[name] = hide(value)
            else:
                kept[name] = secrets.remove(value) if " " in value else value  # A prompt may quote a key.
        name = next((kept[name] for name in NAMES if name in kept), self.backend)
        return Model(name, self.backend, tuple(sorted(kept.items())))


def _split(arguments: str | Mapping[str, Any] | None) -> dict[str, str]:
    """Unlike the harness, this splits inside quotes too, so that a stray one cannot hide a key in a prompt."""
    if isinstance(arguments, Mapping):
        pairs = [(name, _text(value)) for name, value in arguments.items()]
    else:
        parts = re.split(r",(?=\s*[\w.]+=)", (arguments or "").strip(" ,"))
        pairs = [part.partition("=")[::2] for part in parts if part]
    booleans = {"true": "True", "false": "False"}
    return {name.strip(): booleans.get(value.strip().lower(), value.strip()) for name, value in pairs}


def _text(value: Any) -> str:
    return json.dumps(value, default=str) if isinstance(value, dict | list) else str(value)


def _without_folders(name: str) -> str:
    return re.split(r"[\\/]", name.rstrip("\\/"))[-1] if PATH.fullmatch(name) else name
