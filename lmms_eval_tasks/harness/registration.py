"""The entry point. The harness has none for tasks, but it loads those for models before it indexes its tasks."""

from pathlib import Path

from lmms_eval.models.registry_v2 import ModelManifest

from lmms_eval_tasks.harness.patches import add_task_folders

FOLDERS = [Path(__file__).parents[2] / name for name in ("cameramotion_vqa", "cameramotion_cls")]


def register() -> ModelManifest:
    add_task_folders(FOLDERS)
    return ModelManifest("cameramotion_geometry", simple_class_path="lmms_eval_tasks.harness.reference.Geometry")
