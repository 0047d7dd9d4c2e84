"""One model's replies to one task, wherever they came from."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from lmms_eval_tasks.scoring.intervals import Estimate, by_scene, estimates, scene_numbers
from lmms_eval_tasks.scoring.metrics import FORMULAS, RATES, SCORES, Outcome, Tally, tally
from lmms_eval_tasks.scoring.models import Model
from lmms_eval_tasks.scoring.records import Key, Record
from lmms_eval_tasks.scoring.signature import Signature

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
    def scenes(self) -> np.ndarray:
        """The scene number of each row of the tally."""
        return scene_numbers(self.records[clip_id, 0].item.scene for clip_id in self.tally.ids)

    @cached_property
    def scene_counts(self) -> np.ndarray:
        return by_scene(self.tally.counts, self.scenes)

    @cached_property
    def metrics(self) -> dict[str, Estimate]:
        names = (*SCORES[self.signature.kind], *RATES)
        shown = {name: FORMULAS[name] for name in names if self.tally.shows(name)}
        withheld = {name: Estimate(value=None, low=None, high=None) for name in names}
        return withheld | (estimates(self.scene_counts, shown) if shown else {})

    @property
    def partial(self) -> bool:
        return len(self.records) < self.total

    @property
    def complete(self) -> bool:
        return not self.partial and not self.tally.withheld

    @property
    def is_journal(self) -> bool:
        return self.files[0].parent.name == JOURNAL

    @property
    def stamp(self) -> str:
        """When the harness ran it, or else the name of its file's folder."""
        time, is_log, _ = self.files[-1].name.partition("_samples_")
        return time if is_log else self.files[-1].absolute().parent.name
