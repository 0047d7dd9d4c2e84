"""Camera-motion tasks for lmms-eval: the clips, parsers, metrics, results and reference model, as plain functions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lmms_eval_tasks.errors import InputError

if TYPE_CHECKING:
    from lmms_eval_tasks.api import load_clips, load_results, load_scores
    from lmms_eval_tasks.geometry import label_video
    from lmms_eval_tasks.motion.taxonomy import PRIMITIVES
    from lmms_eval_tasks.replies import parse_choice, parse_labels
    from lmms_eval_tasks.tasks.vectors import answer_accuracy, instance_accuracy, macro_f1, weighted_f1

__version__ = "0.2.0"
__all__ = [
    "PRIMITIVES",
    "InputError",
    "answer_accuracy",
    "instance_accuracy",
    "label_video",
    "load_clips",
    "load_results",
    "load_scores",
    "macro_f1",
    "parse_choice",
    "parse_labels",
    "weighted_f1",
]
_MODULES = {
    "api": ("load_clips", "load_results", "load_scores"),
    "geometry": ("label_video",),
    "motion.taxonomy": ("PRIMITIVES",),
    "replies": ("parse_choice", "parse_labels"),
    "tasks.vectors": ("answer_accuracy", "instance_accuracy", "macro_f1", "weighted_f1"),
}


def __getattr__(name: str) -> Any:
    """Import on first use: the harness loads this package on every run, of any task."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
