"""The motion that guided prompts state: the reference model's, or any system's from CAMERAMOTION_CUES."""

import json
from pathlib import Path

import numpy as np

from lmms_eval_tasks import settings
from lmms_eval_tasks.data.cache import cached, digest
from lmms_eval_tasks.data.clips import Clip
from lmms_eval_tasks.data.frames import decode
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.data.workers import for_each
from lmms_eval_tasks.geometry import GEOMETRY_VERSION, measure
from lmms_eval_tasks.motion.taxonomy import ordered
from lmms_eval_tasks.runs.predictions import read_label_predictions
from lmms_eval_tasks.tasks.task import Cues


def load_cues() -> Cues:
    data = load_clips()  # The usual 8 frames, however many the model is shown.
    if file := settings.cues():
        labels = read_label_predictions(file, data)
        content = digest(sorted((clip_id, ordered(cue)) for clip_id, cue in labels.items()))
        return Cues(f"file-{content[:8]}", labels)

    def measure_all(path: Path) -> None:
        path.write_text(json.dumps(dict(for_each(_measure, data.clips, "Measuring motion"))))

    measured = json.loads(cached("cues", (data.hash, GEOMETRY_VERSION), measure_all, ".json").read_bytes())
    return Cues(f"geometry-{GEOMETRY_VERSION}", {clip_id: frozenset(cue) for clip_id, cue in measured.items()})


def _measure(clip: Clip) -> tuple[str, list[str]]:
    return clip.id, ordered(measure([np.asarray(decode(picture.read())) for picture in clip.pictures]).labels)
