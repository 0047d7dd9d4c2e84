"""Answering a multiple-choice question from a measurement."""

from collections.abc import Sequence

import numpy as np

from lmms_eval_tasks.geometry.measurement import Measurement
from lmms_eval_tasks.motion.taxonomy import STATIC, Labels
from lmms_eval_tasks.motion.trajectory import STATIC_DEGREES, Motion

# A pan and a truck the same way look much alike, as do a tilt and a crane, so each is partial evidence of the other.
LIKENESS = np.eye(6) + 0.5 * np.array([[{i, j} in ({0, 3}, {1, 4}) for i in range(6)] for j in range(6)])


def best_option(measurement: Measurement, options: Sequence[Labels]) -> int | None:
    """The index of the option that best fits the measured motion, or None when nothing was measured."""
    if measurement.motion is None:
        return None
    if measurement.labels in options:
        return options.index(measurement.labels)
    motion = np.array(measurement.motion)
    return int(np.argmax([_fit(motion, option) for option in options]))


def _fit(motion: np.ndarray, option: Labels) -> float:
    """The cosine between the motion and the option's. `static` fits as far as the motion is small."""
    if option == STATIC:
        return STATIC_DEGREES / max(STATIC_DEGREES, *abs(motion))
    named = np.array(Motion.named(option))
    lengths = np.sqrt((motion @ LIKENESS @ motion) * (named @ LIKENESS @ named))
    return float(motion @ LIKENESS @ named / lengths) if lengths else 0.0
