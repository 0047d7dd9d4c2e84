"""Why a clip is left out."""

from enum import Enum

import numpy as np

from lmms_eval_tasks.motion.trajectory import DOMINANT_SHARE, STATIC_DEGREES, Motion

MARGIN = 0.1  # The share by which any one component may be off without changing a kept clip's labels.


class Doubt(Enum):
    """Each value follows a count of clips."""

    NEAR_THRESHOLD = "a component is near its threshold"
    TURNS_BACK = "the move turns back"
    NO_DEPTH = "the camera travels, and the depth could not be measured well enough"
    DISAGREES = "the poses disagree with the pixels"
    NO_POSE = "some frames have no pose"
    CUT = "a cut, or a move too fast to follow"
    NO_TEXTURE = "too little texture to follow"
    ZOOM = "the lens zooms"
    SHORT = "shorter than a second, or with fewer than 2 frames"


def doubt_of(steps: np.ndarray, seconds: float) -> Doubt | None:
    """What speaks against naming a clip by these steps, which are rows in the order and units of a `Motion`."""
    if _turns_back(steps):
        return Doubt.TURNS_BACK
    if _is_near_threshold(Motion(*steps.sum(axis=0)).paced(seconds)):
        return Doubt.NEAR_THRESHOLD
    return None


def _turns_back(steps: np.ndarray) -> bool:
    """Whether a component goes both ways, each far enough to have been named. The sum would hide one of them."""
    totals = np.vstack([np.zeros(steps.shape[1]), steps.cumsum(axis=0)])
    rise = (totals - np.minimum.accumulate(totals)).max(axis=0)
    fall = (np.maximum.accumulate(totals) - totals).max(axis=0)
    return bool(np.minimum(rise, fall).max() > max(STATIC_DEGREES, DOMINANT_SHARE * abs(totals[-1]).max()))


def _is_near_threshold(motion: Motion) -> bool:
    """Trying the rule itself covers each of its thresholds, and the tie for the last of three labels."""
    nudged = (
        motion._replace(**{move: size * factor})
        for move, size in motion._asdict().items()
        for factor in (1 - MARGIN, 1 + MARGIN)
    )
    return any(other.labels() != motion.labels() for other in nudged)
