"""One of our tasks in a run: what it sends, to which model, and what is known of it already."""

import logging
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from lmms_eval_tasks import __version__, settings
from lmms_eval_tasks.data.cache import digest
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.harness import backends, checks, hooks, patches
from lmms_eval_tasks.harness.journal import reusable_replies
from lmms_eval_tasks.harness.sent import signature_of
from lmms_eval_tasks.harness.unused import ignored_arguments
from lmms_eval_tasks.runs.models import Command
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.runs.samples import run_note
from lmms_eval_tasks.runs.secrets import hide
from lmms_eval_tasks.tasks.items import Key, Length, Record
from lmms_eval_tasks.tasks.task import Doc

logger = logging.getLogger("cameramotion")
LIBRARIES = ("lmms-eval", "torch", "transformers")


def _command(lm: Any, options: Mapping[str, Any], generation: Mapping[str, Any]) -> Command:
    """Of a model that is handed over as an object, only the class is known."""
    backend = options["model"] if isinstance(options.get("model"), str) else type(lm).__name__
    seeds = {"random_seed": options.get("random_seed", 0), "torch_seed": options.get("torch_random_seed", 1234)}
    config = {name: options.get(name) for name in ("model_args", "force_simple")}
    return Command.from_config(config | seeds | {"model": backend, "gen_kwargs": generation})


class AskedTask:
    """One of our tasks in a run."""

    def __init__(self, name: str, task: Any, lm: Any, options: Mapping[str, Any]) -> None:
        checks.check_task(task, lm, options)
        self.name, self.task, config = name, task, task.config
        self.docs: list[Doc] = task.eval_docs.to_list()
        self.command = _command(lm, options, config.generation_kwargs)
        self.model, self.secrets = self.command.model, self.command.secrets
        self.earlier: dict[Key, Record] = {}
        self.lengths: dict[Key, Length] = {}

        is_stock = config.doc_to_text is hooks.doc_to_text and config.doc_to_visual is hooks.doc_to_visual
        if config.doc_to_messages is hooks.doc_to_messages and not is_stock:
            task.set_config("doc_to_messages", None)  # The harness then builds the messages from the user's hooks.
        self._frames_facts: Doc = (
            {"variant": config.process_docs.task.variant} if hasattr(config.process_docs, "task") else {}
        )
        with patches.added_to_docs(task, ["doc_to_visual", "doc_to_messages"], self.about_frames):
            self.signature = signature_of(task, self.docs, not lm.is_simple, options.get("system_instruction"))
        budget = config.generation_kwargs.get("max_new_tokens")
        checks.check_backend(self.model, self.signature, options.get("batch_size"), budget)
        checks.check_generation(lm, self.command)
        self._suit_backend()

        address = self.command.address or str(getattr(getattr(lm, "client", None), "base_url", ""))
        self.note = run_note(
            self.model,
            task=name,
            seed=self.command.seed,
            data=settings.data(),
            revision=self.docs[0]["revision"],
            libraries={library: version(library) for library in LIBRARIES} | {"cameramotion-vqa-eval": __version__},
            servers=[hide(address.rstrip("/"))] if address else [],
            resumed=False,
            ignored=ignored_arguments(lm, self.command),
        )

    @property
    def fingerprint(self) -> str:
        """Equal for runs that may share their replies."""
        return digest(str(self.signature), repr(self.model), self.command.seed)

    def _suit_backend(self) -> None:
        config, backend = self.task.config, self.model.backend
        if container := backends.CONTAINERS.get(backend):
            if self.signature.pixels and config.doc_to_visual is not hooks.doc_to_visual:
                raise InputError(f"{backend} cannot take the images of your own `doc_to_visual`. Use a probe instead")
            self._frames_facts["container"] = container
        # With these, llava_onevision takes the images as one video. It fails on a video file if it has them.
        as_video = {"task_type": "video", "sample_frames": self.signature.frame_count}
        self.task.set_config(
            "metadata", (config.metadata or {}) | (as_video if self.signature.input == "frames" else {})
        )

    def resume(self, runs: list[Run]) -> bool:
        """Take the finished replies of the same run's earlier stages. Returns whether there were any stages."""
        model, seed = self.model.with_any_budget(), self.command.seed
        stages = [
            run
            for run in runs  # A copy of the release may have been checked since: the hash says that it is the same.
            if (run.model.with_any_budget(), run.seed) == (model, seed)
            and run.signature._replace(data=self.signature.data) == self.signature
        ]
        self.earlier = reusable_replies(stages, self.task.config.generation_kwargs.get("max_new_tokens"))
        logger.warning("%s: reusing %d of %d replies", self.name, len(self.earlier), len(self.docs))
        servers = {server for run in stages if run.records.keys() & self.earlier.keys() for server in run.servers}
        if len(self.earlier) < len(self.docs):  # Otherwise this run's own server is asked nothing.
            servers.update(self.note["servers"])
        self.note |= {"servers": sorted(servers), "resumed": bool(self.earlier)}
        return bool(stages)

    def about_frames(self, doc: Doc) -> Doc:
        return self._frames_facts

    def about_reply(self, doc: Doc) -> Doc:
        length = self.lengths.get((doc["id"], doc["rotation"]), Length())
        return {"signature": str(self.signature), "run": self.note, "length": length}
