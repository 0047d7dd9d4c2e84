"""One call of the harness's `evaluate`: what is asked, of which model, and what comes back."""

import logging
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lmms_eval.api.instance import GenerationResult, unwrap_generation_output
from lmms_eval.evaluator_utils import get_task_list

from lmms_eval_tasks import __version__, settings
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.harness import backends, checks, dispatch, hooks, patches, table
from lmms_eval_tasks.harness.journal import Journal, earlier_runs, reusable_replies
from lmms_eval_tasks.harness.sent import signature_of
from lmms_eval_tasks.harness.tokens import token_length
from lmms_eval_tasks.replies import is_backend_failure
from lmms_eval_tasks.runs.models import Command
from lmms_eval_tasks.runs.run import Run
from lmms_eval_tasks.runs.samples import journal_line, run_note
from lmms_eval_tasks.runs.secrets import hide
from lmms_eval_tasks.tasks.items import Item, Key, Length, Record
from lmms_eval_tasks.tasks.judging import judge
from lmms_eval_tasks.tasks.task import Doc

logger = logging.getLogger("cameramotion")
LIBRARIES = ("lmms-eval", "torch", "transformers")
NO_CONTENT = "Error: can only concatenate str"  # What async_openai makes of a reply whose content is null.


@dataclass
class Reply(GenerationResult):
    may_be_cached: bool = True


def our_tasks(task_dict: Mapping[Any, Any]) -> dict[str, Any]:
    """The harness's task objects whose docs we made, under whatever name."""
    tasks = {output.task_name: output.task for output in get_task_list(task_dict) if output.task}
    return {name: task for name, task in tasks.items() if {"signature", "pictures"} <= {*getattr(task, "features", ())}}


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
        )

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


class Evaluation:
    """It is also the listener of `dispatch.ask`."""

    def __init__(self, lm: Any, tasks: Mapping[str, Any], options: Mapping[str, Any]) -> None:
        self.lm, self.options = lm, options
        self.tasks = {name: AskedTask(name, task, lm, options) for name, task in tasks.items()}
        checks.check_options(options, [asked.signature for asked in self.tasks.values()])
        output = getattr(options.get("cli_args"), "output_path", None)
        self.journal = Journal(Path(output)) if output else None
        if folder := settings.resume():
            runs = earlier_runs(folder)
            if not sum(asked.resume(runs) for asked in self.tasks.values()):
                first = next(iter(self.tasks.values()))
                raise checks.nothing_to_resume(folder, runs, first.model, first.signature)

    def generate(self, stock: Callable[[list[Any]], list[Any]], requests: list[Any]) -> list[Any]:
        return dispatch.ask(self.lm, stock, requests, self, is_cached=bool(self.options.get("response_cache")))

    def clip(self, request: Any) -> Hashable | None:
        """Equal for requests with the same frames, and None for another task's request."""
        if not (asked := self.tasks.get(request.task_name)):
            return None
        signature, doc = asked.signature, asked.docs[request.doc_id]
        change = signature.variant.name if signature.variant.frames else ""
        return doc["id"], signature.input, change, signature.pixels

    def known(self, request: Any) -> Reply | None:
        """The reply of the run that is being resumed."""
        if not (asked := self.tasks.get(request.task_name)):
            return None
        record = asked.earlier.get(Item.from_doc(asked.docs[request.doc_id]).key)
        return self._keep(request, str(record.reply), record.length) if record else None

    def received(self, request: Any, reply: Any) -> Any:
        """Save a new reply, and return it as the harness should log it."""
        if not (asked := self.tasks.get(request.task_name)):
            return reply
        text, counts = ("", None) if reply is None else unwrap_generation_output(reply)
        text = "" if not text or text.startswith(NO_CONTENT) else text
        length = token_length(self.lm, text, counts, asked.task.config.generation_kwargs.get("max_new_tokens"))
        return self._keep(request, asked.secrets.remove(text), length, counts)

    def failed(self, reply: Any) -> bool:
        return is_backend_failure(unwrap_generation_output(reply)[0] or "")

    def _keep(self, request: Any, text: str, length: Length, counts: Any = None) -> Reply:
        asked = self.tasks[request.task_name]
        doc = asked.docs[request.doc_id]
        item = Item.from_doc(doc)
        if not request.metadata.get("__padding_only__"):  # A rank that has too few requests repeats one.
            asked.lengths[item.key] = length
            if self.journal:
                line = journal_line(request.doc_id, doc | asked.about_reply(doc), text)
                self.journal.save(asked.name, item.key, text, line)
        # The cache keeps no token counts, without which a reply that was cut off would pass for a whole one.
        is_whole = not length.cut_off and judge(asked.signature.kind, item, text, length).status.is_final
        return Reply(text, counts, is_whole)

    def finish(self, results: dict[str, Any] | None) -> None:
        if self.journal:
            self.journal.remove_once_logged()
        for asked in self.tasks.values() if results else []:  # Only the first process has results.
            table.describe(results or {}, asked, self.options)
