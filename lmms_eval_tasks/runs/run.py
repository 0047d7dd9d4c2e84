"""One model's replies to one task, wherever they came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lmms_eval_tasks.errors import some
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.tasks.items import Key, Length, Record, Status
from lmms_eval_tasks.tasks.judging import Outcome, Tally, tally
from lmms_eval_tasks.tasks.signature import Signature

JOURNAL = "journal"
HOW_TO_FINISH = "To finish it, run it again with CAMERAMOTION_RESUME set to its --output_path"


class BackendCheck(NamedTuple):
    """What is known of how the run's backend passes on frames."""

    problem: str = ""  # Why the model did not get them all.
    caveat: str = ""  # Such as that nobody has checked.


class Submitted(NamedTuple):
    """What a submission says of a run, beyond its replies."""

    date: str
    history: list[str]
    older_metrics: dict[str, dict[str, float | None]]  # Empty unless an earlier parser or interval method made them.


@dataclass(eq=False)
class Run:
    model: Model
    signature: Signature
    records: dict[Key, Record]
    total: int  # How many items the task has.
    files: list[Path]
    origin: str = "harness"  # Or `predictions`.
    task: str = ""  # As its YAML calls it. By default, the signature's.
    seed: str = ""  # Empty for the harness's default.
    positions: dict[Key, int] = field(default_factory=dict)  # The harness's doc_id of each item.
    libraries: dict[str, str] = field(default_factory=dict)  # The versions that the run was made with.
    data: str | None = None  # Its CAMERAMOTION_DATA, if that is known.
    revision: str = ""  # The data's commit on the Hub, if that is known.
    servers: frozenset[str] = frozenset()  # A digest of each address that replied.
    resumed: bool = False  # Whether it took replies from earlier runs.
    submitted: Submitted | None = None
    ignored: list[str] = field(default_factory=list)  # Model arguments that its backend did not use.
    # These are set once all the runs have been found.
    name: str = ""  # What tables call it: the model's name, and whatever tells it from the other runs.
    backend_check: BackendCheck = field(default_factory=BackendCheck)
    count_as_wrong: bool = False

    def __post_init__(self) -> None:
        self.task = self.task or self.signature.task

    @property
    def tally(self) -> Tally:
        return self._tally._replace(count_as_wrong=self.count_as_wrong)

    @cached_property
    def _tally(self) -> Tally:
        outcomes = [Outcome(r.item.id, r.item.gold, r.parsed, r.status) for r in self.records.values()]
        return tally(self.signature.kind, outcomes, self.signature.variant.rotations)

    @property
    def partial(self) -> bool:
        return len(self.records) < self.total

    @property
    def complete(self) -> bool:
        return not self.partial and not self.tally.withheld

    @property
    def caveat(self) -> str:
        """What must stand beside this run's score, besides its signature's caveat."""
        return "; ".join(filter(None, [self.meaningless, self.backend_check.caveat, self.tally.caveat]))

    @property
    def meaningless(self) -> str:
        return self.signature.meaningless(self.model.backend)

    @property
    def history(self) -> list[str]:
        """What was unusual about how the run was made."""
        if self.submitted:
            return self.submitted.history
        notes = []
        if len(self.files) > 1:
            unchecked = "" if self.model.backend else ", whose model is unchecked, as their results files are missing"
            notes.append(f"merged by id from {len(self.files)} files{unchecked}")
        if self.ignored:
            notes.append(f"the backend ignored {some(self.ignored, 5)}")
        if len(self.servers) > 1:
            notes.append(f"finished on another server: its replies come from {len(self.servers)} addresses")
        if len(budgets := sorted({record.length.budget or 0 for record in self.records.values()} - {0})) > 1:
            notes.append(f"resumed with another token budget: its replies had {' or '.join(map(str, budgets))} tokens")
        return notes

    @property
    def remedy(self) -> str:
        """What to do about failed requests and unfinished replies."""
        if self.origin != "harness":
            return "Ask the model again and replace those rows, or add --count-as-wrong"
        unfinished = (record.length for record in self.records.values() if record.status == Status.UNFINISHED)
        return how_to_finish(unfinished, "add --count-as-wrong")

    @property
    def is_journal(self) -> bool:
        return self.files[0].parent.name == JOURNAL

    @property
    def stamp(self) -> str:
        """When the harness ran it, or else the name of its file or of that file's folder."""
        if self.submitted and self.files[0].stem != "submission":
            return self.files[0].stem
        time, is_log, _ = self.files[-1].name.partition("_samples_")
        return time if is_log else self.files[-1].absolute().parent.name

    @property
    def date(self) -> str:
        """The day of the run, as 2027-01-03. Empty if that is not known."""
        if self.submitted:
            return self.submitted.date
        day = re.match(r"(\d{4})(\d\d)(\d\d)_\d+_samples_", self.files[-1].name)
        return "-".join(day.groups()) if day else ""


def how_to_finish(unfinished: Iterable[Length], to_count_as_wrong: str) -> str:
    """The way out of a withheld score."""
    advice, exhausted = HOW_TO_FINISH, [length.budget or 0 for length in unfinished if length.cut_off]
    if exhausted:
        advice = (
            f"{len(exhausted)} of them reached the budget of {max(exhausted)} tokens, or filled the context. "
            f"{advice}, and --gen_kwargs max_new_tokens={4 * max(exhausted)}"
        )
    return f"{advice}. Or {to_count_as_wrong} to score it as it is"
