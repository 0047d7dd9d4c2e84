"""The reference model: frames to camera motion, by classical geometry on the CPU."""

from lmms_eval_tasks.geometry.measurement import Measurement, measure
from lmms_eval_tasks.geometry.options import best_option
from lmms_eval_tasks.geometry.seconds import Second, label_second, label_video
from lmms_eval_tasks.geometry.tracking import LostError, Tracks, track

GEOMETRY_VERSION = 2  # Raise it when the same frames may get other labels: guided scores depend on them.

__all__ = [
    "GEOMETRY_VERSION",
    "LostError",
    "Measurement",
    "Second",
    "Tracks",
    "best_option",
    "label_second",
    "label_video",
    "measure",
    "track",
]
