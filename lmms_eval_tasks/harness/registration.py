"""The entry point. The harness has none for tasks, but it loads those for models before it indexes its tasks."""

import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from lmms_eval.models.registry_v2 import ModelManifest

TASKS_MODULE = "lmms_eval.tasks"
FOLDERS = [Path(__file__).parents[2] / name for name in ("cameramotion_vqa", "cameramotion_cls")]


def register() -> ModelManifest:
    if TASKS_MODULE in sys.modules:
        _extend(sys.modules[TASKS_MODULE].TaskManager)
    else:  # Importing it here would cost seconds, also in commands that never need it, such as `lmms-eval models`.
        sys.meta_path.insert(0, _ExtendOnImport)
    return ModelManifest("cameramotion_geometry", simple_class_path="lmms_eval_tasks.harness.reference.Geometry")


class _ExtendOnImport(SourceFileLoader):
    @classmethod
    def find_spec(cls, name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == TASKS_MODULE else None
        if spec and spec.origin:
            spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _extend(module.TaskManager)


def _extend(task_manager: Any) -> None:
    stock_initialize, stock_match = task_manager.initialize_tasks, task_manager.match_tasks

    def initialize_tasks(manager: Any, include_path: Any = None, include_defaults: bool = True) -> dict[str, Any]:
        index = stock_initialize(manager, include_path, include_defaults)
        for folder in FOLDERS if include_defaults else []:
            for name, entry in manager._get_task_and_group(str(folder)).items():
                known = index.setdefault(name, entry)
                if known["type"] == "tag":  # Our tags span both folders, and the harness keeps only the first's tasks.
                    known["task"] = sorted({*known["task"], *entry["task"]})
        return index

    def match_tasks(manager: Any, task_list: list[str]) -> list[str]:
        """The command calls this before it loads the model, which can take minutes: the time to refuse a run."""
        names = stock_match(manager, task_list)
        if any(name.startswith("cameramotion") for name in names):
            from lmms_eval_tasks.harness.config import check_early

            check_early(manager.model_name)
        return names

    task_manager.initialize_tasks, task_manager.match_tasks = initialize_tasks, match_tasks
