"""Names for tables. One name never stands for two models, nor for two runs of one task."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from pathlib import PurePath

from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.runs.secrets import is_hidden


def name_runs(runs: list[Run]) -> None:
    """The model's name and, in brackets, whatever tells a run from that model's other runs of the same task."""
    names = _model_names(list(dict.fromkeys(run.model for run in runs)))
    for run in runs:
        run.name = names[run.model]
    details: list[Callable[[Run, list[Run]], str]] = [
        lambda run, _: run.task,
        lambda run, _: seed_label(run),
        lambda run, _: run.stamp,
        lambda run, namesakes: f"run {namesakes.index(run) + 1}",
    ]
    for detail in details:
        groups: dict[Hashable, list[Run]] = defaultdict(list)
        for run in runs:
            groups[run.name, run.signature].append(run)
        for namesakes in groups.values():
            texts = {run: detail(run, namesakes) for run in namesakes}
            if len(set(texts.values())) > 1:
                for run, text in texts.items():
                    run.name += f" [{text}]"


def seed_label(run: Run) -> str:
    return f"seed {run.seed or 'default'}"


def without_seed(name: str) -> str:
    return name.rpartition(" [seed ")[0] or name


def is_called(given: str, name: str) -> bool:
    """A model's name takes all its runs. That of one repeated run also takes the tasks that the model ran only once."""
    return given == name or name.startswith(f"{given} [") or given.startswith(f"{name} [")


def runs_of(name: str, runs: list[Run]) -> list[Run]:
    chosen = [run for run in runs if is_called(name, run.name)]
    if not any(run.name.startswith(name) for run in chosen):
        names = dict.fromkeys(repr(run.name) for run in runs)
        raise InputError(f"no model is called {name!r}. Choose one of: {some(names, 30)}")
    return chosen


def _model_names(models: list[Model]) -> dict[Model, str]:
    details: dict[Model, list[str]] = {model: [] for model in models}
    # Each step looks only at the models that the earlier ones left alike.
    for step in (_backend, _open_arguments, _folder, _hidden_arguments):
        looks = {model: (model.public_name, *details[model]) for model in models}
        for model in models:
            details[model] += filter(None, step(model, [other for other in models if looks[other] == looks[model]]))
    names = {m: f"{m.public_name} ({', '.join(details[m])})" if details[m] else m.public_name for m in models}
    for name in set(names.values()):
        if len(alike := [model for model in sorted(models) if names[model] == name]) > 1:
            names |= {model: f"{name} (model {number})" for number, model in enumerate(alike, 1)}
    return names


def _backend(model: Model, namesakes: list[Model]) -> list[str]:
    return [model.backend] if any(other.backend != model.backend for other in namesakes) else []


def _open_arguments(model: Model, namesakes: list[Model]) -> list[str]:
    return [f"{key}={value}" for key, value in _own_arguments(model, namesakes) if not is_hidden(value)]


def _folder(model: Model, namesakes: list[Model]) -> list[str]:
    is_path = PurePath(model.name).name == model.public_name
    return [PurePath(model.name).parent.name] if is_path and len({other.name for other in namesakes}) > 1 else []


def _hidden_arguments(model: Model, namesakes: list[Model]) -> list[str]:
    """Their digests name a model in the same way in every table, which a number would not."""
    return [f"{key}={value}" for key, value in _own_arguments(model, namesakes) if is_hidden(value)]


def _own_arguments(model: Model, namesakes: list[Model]) -> list[tuple[str, str]]:
    others = [other.public_arguments() for other in namesakes]
    return [(key, value) for key, value in model.public_arguments().items() if any(o.get(key) != value for o in others)]
