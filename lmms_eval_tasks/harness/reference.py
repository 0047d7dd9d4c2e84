"""`--model cameramotion_geometry`: it answers from the frames and the prompt, like any other model."""

from pathlib import Path
from typing import Any

import numpy as np
from lmms_eval.api.model import lmms

from lmms_eval_tasks.data.questions import OPTION_LINE
from lmms_eval_tasks.data.video import read_video
from lmms_eval_tasks.data.workers import for_each
from lmms_eval_tasks.geometry import best_option, measure
from lmms_eval_tasks.motion.taxonomy import ordered
from lmms_eval_tasks.replies import parse_labels

NO_ANSWER = "I cannot measure any motion from these frames."


def answer(prompt: str, visuals: list[Any]) -> str:
    """The letter of the option that fits best if the prompt has options, or else the primitives."""
    if not visuals:
        return NO_ANSWER
    frames = read_video(Path(visuals[0])) if isinstance(visuals[0], str) else visuals
    measurement = measure([np.asarray(frame) for frame in frames])
    if options := OPTION_LINE.findall(prompt):
        best = best_option(measurement, [parse_labels(text) for _, text in options])
        return NO_ANSWER if best is None else options[best][0]
    return ", ".join(ordered(measurement.labels)) or NO_ANSWER


class Geometry(lmms):
    device = "cpu"  # The harness gathers over it when there are several processes.
    num_concurrent = 64  # Enough requests at a time to keep every core busy.

    def __init__(self, **_: Any) -> None:
        super().__init__()

    def generate_until(self, requests: list[Any]) -> list[str]:
        def reply(request: Any) -> str:
            prompt, _, doc_to_visual, doc_id, task, split = request.args
            return answer(prompt, doc_to_visual(self.task_dict[task][split][doc_id]))

        return for_each(reply, requests, "Measuring motion")

    def loglikelihood(self, requests: list[Any]) -> list[tuple[float, bool]]:
        raise NotImplementedError("cameramotion_geometry only generates answers")

    def generate_until_multi_round(self, requests: list[Any]) -> list[str]:
        raise NotImplementedError("cameramotion_geometry answers in one round")
