"""The reference model: frames to camera motion, by classical geometry on the CPU."""

from lmms_eval_tasks.geometry.measurement import Measurement, measure
from lmms_eval_tasks.geometry.options import best_option
from lmms_eval_tasks.geometry.seconds import Second, label_video

GEOMETRY_VERSION = 1  # Raise it when the same frames may get other labels: guided scores depend on them.

__all__ = ["GEOMETRY_VERSION", "Measurement", "Second", "best_option", "label_video", "measure"]
