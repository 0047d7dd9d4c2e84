"""What the command and Python users share: the runs in some paths, and the clips, as tables."""

from __future__ import annotations

import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from cameramotion_cls.utils import TASK as CLS
from cameramotion_vqa.utils import TASK as VQA
from lmms_eval_tasks import settings
from lmms_eval_tasks.analysis.boards import score_boards
from lmms_eval_tasks.data import sources
from lmms_eval_tasks.data.cache import cached
from lmms_eval_tasks.data.clips import Clip
from lmms_eval_tasks.data.frames import FRAMES, decode, is_finished
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.harness import backends
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES
from lmms_eval_tasks.report.formats import flat
from lmms_eval_tasks.runs.finding import find_runs
from lmms_eval_tasks.runs.gold import Gold
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.run import BackendCheck, Run
from lmms_eval_tasks.tasks.items import as_json
from lmms_eval_tasks.tasks.signature import Signature

if TYPE_CHECKING:
    import datasets
    import pandas as pd

Place = str | os.PathLike[str]


def load_clips(data: Place | None = None, split: str = "test") -> datasets.Dataset:
    """The clips that a run on this data is asked about. A row's frames are decoded when the row is read."""
    import datasets
    from datasets.arrow_writer import ArrowWriter

    place, frames = None if data is None else os.fspath(data), settings.frames() or FRAMES
    try:
        clips = sources.load_clips(place, split, frames).clips
    except InputError:
        if split != "test":
            raise
        clips = sources.load_clips(place, None, frames).clips  # Data that has no splits is taken whole.
    columns = {
        "id": datasets.Value("string"),
        "scene": datasets.Value("string"),
        "frames": [datasets.Image()],
        "labels": [datasets.Value("string")],
        "vector": [datasets.Value("int8")],
        "question": datasets.Value("string"),
        "options": [datasets.Value("string")],
        "answer": datasets.Value("string"),
    }

    def row(clip: Clip) -> dict[str, Any]:
        frames = [{"bytes": _as_a_model_sees_it(picture.read()), "path": None} for picture in clip.pictures]
        made = {"frames": frames, "vector": [int(primitive in clip.labels) for primitive in PRIMITIVES]}
        return {name: made[name] if name in made else getattr(clip, name) for name in columns}

    def save(path: Path) -> None:
        with ArrowWriter(features=datasets.Features(columns), path=str(path), writer_batch_size=100) as writer:
            for clip in clips:
                writer.write(row(clip))
            writer.finalize()

    return datasets.Dataset.from_file(str(cached("datasets", clips, save, ".arrow")))


def _as_a_model_sees_it(picture: bytes) -> bytes:
    """The file itself if it needs no turning or scaling, or else a PNG of the frame."""
    if is_finished(Image.open(io.BytesIO(picture))):
        return picture
    file = io.BytesIO()
    decode(picture).save(file, "PNG", compress_level=1)
    return file.getvalue()


def load_results(*paths: Place, data: Place | None = None) -> pd.DataFrame:
    """A row for each model, task and item. Partial runs and those whose scores are withheld are included."""
    import pandas as pd

    return pd.DataFrame(
        {
            "model": run.name,
            "task": run.task,
            "id": record.item.id,
            "rotation": record.item.rotation,
            "scene": record.item.scene,
            "gold": as_json(record.item.gold),
            "reply": record.reply if isinstance(record.reply, str) else as_json(record.reply),
            "parsed": as_json(record.parsed),
            "status": record.status.value,
            "correct": record.correct,
            "tokens": record.length.tokens,
            "signature": str(run.signature),
        }
        for run in _runs(paths, data, partial=True)
        for record in run.records.values()
    )


def load_scores(*paths: Place, data: Place | None = None) -> pd.DataFrame:
    """What `cameramotion score --format csv` prints: a row for each model and task."""
    import pandas as pd

    return pd.DataFrame(flat(entry) for board in score_boards(_runs(paths, data)) for entry in board.entries)


def _runs(paths: Sequence[Place], data: Place | None, partial: bool = False) -> list[Run]:
    gold = load_gold(None if data is None else os.fspath(data))
    return find_runs([Path(path).expanduser() for path in paths], gold, partial=partial)


def load_gold(data: str | None = None, split: str | None = None) -> Gold:
    return Gold({task.kind: task for task in (VQA, CLS)}, _check_backend, _verified_runs, data, split)


def _verified_runs(submission: Path, gold: Gold) -> list[Run]:
    from lmms_eval_tasks.analysis.verification import verified_runs  # pydantic is slow to import.

    return verified_runs(submission, gold)


def _check_backend(model: Model, signature: Signature) -> BackendCheck:
    if not model.backend:  # Predictions, which no backend of the harness made.
        return BackendCheck()
    problem = backends.frame_problem(model, signature.input, frames=signature.frame_count)
    return BackendCheck(problem, backends.caveat(model.backend, signature.input))
