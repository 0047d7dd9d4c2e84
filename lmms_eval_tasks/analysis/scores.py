"""A row of a table: one run, or several that differ only in their seed, with its metrics."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import Any

import numpy as np

from lmms_eval_tasks.analysis.intervals import Estimate, by_scene, metric_interval, scene_numbers
from lmms_eval_tasks.runs.naming import seed_label, without_seed
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.tasks.metrics import CORRECT, Metric

ONE_SCENE = "its clips are all of one scene, which allows no interval or test"

Entry = dict[str, Any]  # A model's results on a task, as `--format json` prints them. Every format is made from these.


@dataclass(eq=False)
class Row:
    runs: list[Run]  # Of one model and signature, on the same items.

    @property
    def first(self) -> Run:
        return self.runs[0]

    @property
    def name(self) -> str:
        return without_seed(self.first.name) if len(self.runs) > 1 else self.first.name

    @property
    def is_ranked(self) -> bool:
        return not (self.first.tally.withheld or self.first.meaningless)

    @cached_property
    def right(self) -> np.ndarray:
        """1 or 0, with a row for each clip and a column for each run."""
        return np.column_stack([run.tally.counts[:, CORRECT] for run in self.runs]).astype(int)

    @cached_property
    def accuracy(self) -> float:
        return int(self.right.sum()) / self.right.size if self.first.tally.ids else 0.0

    @cached_property
    def scenes(self) -> np.ndarray:
        return scene_numbers(self.first.records[clip_id, 0].item.scene for clip_id in self.first.tally.ids)

    @cached_property
    def entry(self) -> Entry:
        """Comparisons add their own keys to it."""
        run, metrics = self.first, self.first.signature.kind.metrics
        values = [{metric.name: each.tally.value(metric) for metric in metrics} for each in self.runs]
        entry = {
            "model": self.name,
            "task": run.task,
            "signature": str(run.signature),
            "metrics": {metric.name: self._estimate(metric, [v[metric.name] for v in values]) for metric in metrics},
            "items": len(run.records),
            "total": run.total,
            "partial": run.partial,
            "caveat": "; ".join(filter(None, [run.signature.caveat, *self._of_each_run(lambda run: [run.caveat])])),
            "counted_as_wrong": sum(each.tally.counted_as_wrong for each in self.runs),
            "meaningless": bool(run.meaningless),
            "origin": run.origin,
            "backend": run.model.backend,
            "arguments": run.model.public_arguments(),
            "date": max(each.date for each in self.runs),
            "libraries": run.libraries,
            "revision": run.revision,
            "notes": self._of_each_run(_notes) + [ONE_SCENE] * (len(self.scenes) > 1 and not self.scenes.any()),
        }
        if len(self.runs) > 1:
            entry["seeds"] = [
                {"seed": each.seed, "model": each.name, "metrics": own}
                for each, own in zip(self.runs, values, strict=True)
            ]
        elif run.submitted and run.submitted.older_metrics:
            entry["as_submitted"] = run.submitted.older_metrics
        return entry

    @cached_property
    def _tables(self) -> list[np.ndarray]:
        return [by_scene(run.tally.counts, self.scenes) for run in self.runs]

    def _estimate(self, metric: Metric, values: Sequence[float | None]) -> Mapping[str, Any]:
        """The interval of several seeds is that of their mean on other clips. More seeds never count as more clips."""
        known = [value for value in values if value is not None]
        if not known:
            return Estimate(value=None, low=None, high=None)
        estimate = metric_interval(metric, fmean(known), self._tables)
        return {**estimate, "sd": stdev(known)} if len(known) > 1 else estimate

    def _of_each_run(self, texts_of: Callable[[Run], list[str]]) -> list[str]:
        """What does not hold for every seed says for which it does."""
        found = [[text for text in texts_of(run) if text] for run in self.runs]
        shared = [text for text in found[0] if all(text in texts for texts in found)]
        own = zip(self.runs, found, strict=True)
        return shared + [f"{text} ({seed_label(run)})" for run, texts in own for text in texts if text not in shared]


def _notes(run: Run) -> list[str]:
    withheld = f"scores withheld, as {run.tally.withheld}. {run.remedy}" if run.tally.withheld else ""
    return [withheld, run.backend_check.problem, run.caveat, *run.history, scored_anew(run)]


def scored_anew(run: Run) -> str:
    """For a submission of an earlier release, what it stated. Otherwise empty."""
    if not (run.submitted and run.submitted.older_metrics):
        return ""
    primary = run.signature.kind.primary
    stated = run.submitted.older_metrics[primary.name]["value"]
    return f"scored anew: an earlier release gave its {primary.heading} as {stated:.3f}"


def pool_seeds(runs: Sequence[Run]) -> list[Row]:
    """Of runs on the same items. A second run with one seed would count that seed twice, so it keeps its own row."""
    pools: dict[Hashable, dict[str, Run]] = defaultdict(dict)
    rows = []
    for run in sorted(runs, key=lambda run: (bool(run.submitted), run.name)):
        pool = pools[run.model, run.task, run.origin]
        if run.tally.withheld or pool.setdefault(run.seed, run) is not run:
            rows.append(Row([run]))
    return rows + [Row(list(pool.values())) for pool in pools.values() if pool]
