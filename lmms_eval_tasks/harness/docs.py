"""A task's docs in the form that the harness wants."""

from collections.abc import Iterator

from datasets import Dataset

from lmms_eval_tasks.tasks.task import Doc


class DocTable(Dataset):
    """The harness loops over the docs four times, and a plain `Dataset` takes each out of Arrow by itself."""

    def __iter__(self) -> Iterator[Doc]:
        if self.format["type"]:  # As during `map`, which asks for rows in Arrow's own form.
            yield from super().__iter__()
            return
        for columns in self.iter(batch_size=256):
            for values in zip(*columns.values(), strict=True):
                yield dict(zip(columns, values, strict=True))
