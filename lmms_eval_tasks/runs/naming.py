"""Names for tables. One name never stands for two models, nor for two runs of one task."""

from collections import Counter
from collections.abc import Callable
from pathlib import PurePath

from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.runs.secrets import is_hidden


def name_runs(runs: list[Run]) -> None:
    """The model's name, with whatever sets it apart and, for repeated runs, the time of each."""
    names = _model_names(list(dict.fromkeys(run.model for run in runs)))
    for run in runs:
        run.name = names[run.model]
    for tell_apart in (
        lambda run: f"seed {run.seed}" if run.seed else "",
        lambda run: run.stamp,
        lambda run: f"run {runs.index(run) + 1}",
    ):
        times = Counter((run.name, run.signature) for run in runs)
        for run in runs:
            if times[run.name, run.signature] > 1 and tell_apart(run):
                run.name = f"{names[run.model]} [{tell_apart(run)}]"


def runs_of(name: str, runs: list[Run]) -> list[Run]:
    """A model's runs. The name of one repeated run also takes the tasks that the model ran only once."""
    chosen = [run for run in runs if f"{run.name} [".startswith(f"{name} [") or name.startswith(f"{run.name} [")]
    if not any(run.name.startswith(name) for run in chosen):
        raise InputError(f"no model is called {name!r}. There are: {some(dict.fromkeys(run.name for run in runs))}")
    return chosen


def _model_names(models: list[Model]) -> dict[Model, str]:
    def arguments(model: Model, namesakes: list[Model]) -> list[str]:
        own = model.public_arguments().items()
        return [
            f"{key}={value}"
            for key, value in own
            if not is_hidden(value) and any(m.public_arguments().get(key) != value for m in namesakes)
        ]

    def backend(model: Model, namesakes: list[Model]) -> list[str]:
        return [model.backend] if any(other.backend != model.backend for other in namesakes) else []

    def folder(model: Model, namesakes: list[Model]) -> list[str]:
        is_path = PurePath(model.name).name == model.public_name
        return [PurePath(model.name).parent.name] if is_path and len({m.name for m in namesakes}) > 1 else []

    def number(model: Model, namesakes: list[Model]) -> list[str]:
        return [f"model {namesakes.index(model) + 1}"] if len(namesakes) > 1 else []

    details: dict[Model, list[str]] = {model: [] for model in models}
    steps: list[Callable[[Model, list[Model]], list[str]]] = [backend, arguments, folder, number]
    for step in steps:  # Each looks only at the models that the earlier ones left alike.
        looks = {model: (model.public_name, *details[model]) for model in models}
        for model in models:
            details[model] += filter(None, step(model, [other for other in models if looks[other] == looks[model]]))
    return {m: f"{m.public_name} ({', '.join(details[m])})" if details[m] else m.public_name for m in models}
