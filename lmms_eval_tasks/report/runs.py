"""One model's replies to one task, wherever they came from."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from lmms_eval_tasks.scoring.metrics import Outcome, Tally, tally
from lmms_eval_tasks.scoring.models import Model
from lmms_eval_tasks.scoring.records import Key, Record
from lmms_eval_tasks.scoring.signature import Signature

JOURNAL = "journal"


@dataclass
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
    name: str = ""  # What tables call it: the model's name, and whatever tells it from the other runs.

    @cached_property
    def tally(self) -> Tally:
        outcomes = [Outcome(r.item.id, r.item.gold, r.parsed, r.status) for r in self.records.values()]
        return tally(outcomes, circular=self.signature.variant == "circular")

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
        """When the harness ran it, or else its file's name."""
        return self.files[-1].stem.partition("_samples_")[0]
