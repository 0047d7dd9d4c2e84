"""What runs are checked against: the data, the tasks' definitions, and what is known of each backend."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lmms_eval_tasks import settings
from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.data.frames import FRAMES
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.errors import InputError, some
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.run import BackendCheck, Run
from lmms_eval_tasks.tasks.items import Item, Key
from lmms_eval_tasks.tasks.kinds import Kind
from lmms_eval_tasks.tasks.signature import Signature
from lmms_eval_tasks.tasks.task import Task


@dataclass
class Gold:
    tasks: Mapping[Kind, Task]
    check_backend: Callable[[Model, Signature], BackendCheck]
    verified_runs: Callable[[Path, "Gold"], list[Run]]  # Of a submission. It raises InputError on one that fails.
    data: str | None = None
    split: str | None = None
    _loaded: dict[tuple[str, str | None, int], ClipSet] = field(default_factory=dict)
    _items: dict[tuple[str, str], dict[Key, Item]] = field(default_factory=dict)

    def chosen(self, split: str | None = None) -> ClipSet:
        """The clips that the user's options or settings name. `split` is a run's, which other data may lack."""
        if split and not self.split:
            with suppress(InputError):
                return self._load(settings.data(self.data), split)
        return self._load(settings.data(self.data), self.split)

    def behind(self, signature: Signature, hint: str | None = None, frames: int = FRAMES) -> ClipSet:
        """The clips that a run was made on: known by their hash, and looked for where the user or the run says."""
        usual = {"demo": "demo", "release": ""}.get(signature.data)
        for place in (settings.data(self.data) or None, hint, usual):
            with suppress(InputError):
                clips = None if place is None else self._load(place, signature.split, frames)
                if clips and clips.hash == signature.hash:
                    return clips
        if self.data:
            named = self.chosen(signature.split)
            differences = signature.differences(signature._replace(data=named.source, hash=named.hash))
            raise InputError(f"the run was not made on --data as it is now: it differs in {', '.join(differences)}")
        raise InputError(f"cannot find the clips of {signature}. Name them with --data; they must not have changed")

    def task(self, signature: Signature) -> Task:
        return self.tasks[signature.kind].vary(signature.variant)

    def signature(self, claimed: Signature, clips: ClipSet) -> Signature:
        """What such a run on these clips has today. A user's own prompt and frames cannot be made again, and stay."""
        made = self.task(claimed).signature(clips, claimed.input, claimed.cues, claimed.frame_count)
        # A YAML that sends fewer frames may keep the stock prompt, which speaks of 8.
        is_own = claimed.prompt_origin or claimed.pixels
        return made._replace(prompt=claimed.prompt if is_own else made.prompt, pixels=claimed.pixels)

    def items(self, task: Task, clips: ClipSet) -> dict[Key, Item]:
        if (task.name, clips.hash) not in self._items:
            items = map(Item.from_doc, task.docs(clips))
            self._items[task.name, clips.hash] = {item.key: item for item in items}
        return self._items[task.name, clips.hash]

    def _load(self, data: str, split: str | None, frames: int = FRAMES) -> ClipSet:
        if (data, split, frames) not in self._loaded:
            self._loaded[data, split, frames] = load_clips(data, split, frames)
        return self._loaded[data, split, frames]


def check_ids(where: Path, given: Collection[str], known: Collection[str], partial: bool = False) -> None:
    """A score is never taken over fewer items than the task has, unless a partial one is asked for."""
    faults = {"unknown": sorted(set(given) - set(known)), "missing": [] if partial else sorted(set(known) - set(given))}
    if listed := [f"{len(ids)} {fault} ids: {some(ids, 20)}" for fault, ids in faults.items() if ids]:
        advice = "Do --data and --split name its clips?" if faults["unknown"] else "Add them, or use `score --partial`"
        raise InputError(f"{where} has {'; '.join(listed)}\n{advice}")
