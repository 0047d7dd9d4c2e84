"""One call of the harness's `evaluate`: what is asked, of which model, and what comes back."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lmms_eval.api.instance import GenerationResult, unwrap_generation_output
from lmms_eval.evaluator_utils import get_task_list

from lmms_eval_tasks import settings
from lmms_eval_tasks.harness import checks, dispatch, table
from lmms_eval_tasks.harness.asked import AskedTask
from lmms_eval_tasks.harness.journal import Journal, earlier_runs
from lmms_eval_tasks.harness.tokens import token_length
from lmms_eval_tasks.replies import is_backend_failure
from lmms_eval_tasks.runs.samples import journal_line
from lmms_eval_tasks.tasks.items import Item, Length
from lmms_eval_tasks.tasks.judging import judge

NO_CONTENT = "Error: can only concatenate str"  # What async_openai makes of a reply whose content is null.


@dataclass
class Reply(GenerationResult):
    may_be_cached: bool = True


def our_tasks(task_dict: Mapping[Any, Any]) -> dict[str, Any]:
    """The harness's task objects whose docs we made, under whatever name."""
    tasks = {output.task_name: output.task for output in get_task_list(task_dict) if output.task}
    return {name: task for name, task in tasks.items() if {"signature", "pictures"} <= {*getattr(task, "features", ())}}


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
            self.journal.remove_once_logged({asked.model for asked in self.tasks.values()})
        for asked in self.tasks.values() if results else []:  # Only the first process has results.
            table.describe(results or {}, asked, self.options)
