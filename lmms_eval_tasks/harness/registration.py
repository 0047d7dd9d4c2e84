"""The entry point. The harness has none for tasks, but it loads those for models before it indexes its tasks."""

from pathlib import Path
from typing import Any

from lmms_eval.models.registry_v2 import ModelManifest

FOLDERS = [Path(__file__).parents[2] / name for name in ("cameramotion_vqa", "cameramotion_cls")]


def register() -> ModelManifest:
    from lmms_eval.tasks import TaskManager

    stock_initialize, stock_match = TaskManager.initialize_tasks, TaskManager.match_tasks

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

    TaskManager.initialize_tasks, TaskManager.match_tasks = initialize_tasks, match_tasks
    return ModelManifest("cameramotion_geometry", simple_class_path="lmms_eval_tasks.harness.reference.Geometry")
