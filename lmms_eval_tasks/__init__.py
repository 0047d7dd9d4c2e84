"""Camera-motion tasks for lmms-eval: the parsers, the metrics and the reference model, as plain functions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lmms_eval_tasks.geometry import label_video
    from lmms_eval_tasks.motion.taxonomy import PRIMITIVES
    from lmms_eval_tasks.replies import parse_choice, parse_labels
    from lmms_eval_tasks.tasks.metrics import answer_accuracy, instance_accuracy, macro_f1, weighted_f1

__version__ = "0.1.0"
__all__ = [
    "PRIMITIVES",
    "answer_accuracy",
    "instance_accuracy",
    "label_video",
    "macro_f1",
    "parse_choice",
    "parse_labels",
    "weighted_f1",
]
_MODULES = {
    "PRIMITIVES": "motion.taxonomy",
    "parse_choice": "replies",
    "parse_labels": "replies",
    "label_video": "geometry",
}


def __getattr__(name: str) -> Any:
    """Import on first use: the harness loads this package on every run, of any task."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'tasks.metrics')}"), name)
