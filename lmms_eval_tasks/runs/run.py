"""One model's replies to one task, wherever they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from lmms_eval_tasks.analysis.intervals import Estimate, by_scene, estimates, scene_numbers
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.tasks.metrics import FORMULAS, RATES, SCORES, Outcome, Tally, tally
from lmms_eval_tasks.tasks.records import Key, Record
from lmms_eval_tasks.tasks.samples import HOW_TO_FINISH, empty_replies
from lmms_eval_tasks.tasks.signature import Signature

JOURNAL = "journal"


@dataclass(eq=False)
class Run:
    model: Model
    signature: Signature
    records: dict[Key, Record]
    total: int  # How many items the task has.
    files: list[Path]
    origin: str = "harness"  # Or `predictions`.
    positions: dict[Key, int] = field(default_factory=dict)  # The harness's doc_id of each item.
    libraries: dict[str, str] = field(default_factory=dict)  # The versions that the run was made with.
    data: str | None = None  # Its CAMERAMOTION_DATA, if that is known.
    resumed: bool = False  # Whether it took replies from earlier runs.
    name: str = ""  # What tables call it: the model's name, and whatever tells it from the other runs.

    @cached_property
    def tally(self) -> Tally:
        outcomes = [Outcome(r.item.id, r.item.gold, r.parsed, r.status) for r in self.records.values()]
        return tally(outcomes, circular=self.signature.variant == "circular")

    @cached_property
    def scene_counts(self) -> np.ndarray:
        """The tally, summed to a row for each scene."""
        scenes = scene_numbers(self.records[clip_id, 0].item.scene for clip_id in self.tally.ids)
        return by_scene(self.tally.counts, scenes)

    @property
    def partial(self) -> bool:
        return len(self.records) < self.total

    @property
    def complete(self) -> bool:
        return not self.partial and not self.tally.withheld

    @property
    def remedy(self) -> str:
        """What to do about failed requests."""
        return HOW_TO_FINISH if self.origin == "harness" else "Ask the model again, and replace those rows"

    @property
    def doubt(self) -> str:
        """A warning about empty replies that may be failed requests, or nothing."""
        return empty_replies(record.status for record in self.records.values()) if self.origin == "harness" else ""

    @property
    def is_journal(self) -> bool:
        return self.files[0].parent.name == JOURNAL

    @property
    def stamp(self) -> str:
        """When the harness ran it, or else the name of its file's folder."""
        time, is_log, _ = self.files[-1].name.partition("_samples_")
        return time if is_log else self.files[-1].absolute().parent.name


def metrics_of(runs: Sequence[Run]) -> list[dict[str, Estimate]]:
    """Each run's metrics with their intervals. The runs are of one task, on the same items."""
    formulas = {name: FORMULAS[name] for name in (*SCORES[runs[0].signature.kind], *RATES)}
    found = estimates([run.scene_counts for run in runs], formulas) if runs[0].tally.ids else [{}] * len(runs)
    withheld = Estimate(value=None, low=None, high=None)
    return [
        {name: metrics[name] if run.tally.shows(name) else withheld for name in formulas}
        for run, metrics in zip(runs, found, strict=True)
    ]
