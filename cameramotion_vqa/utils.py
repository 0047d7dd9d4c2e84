"""cameramotion_vqa: which of four options describes the camera's motion?"""

from lmms_eval_tasks.harness.hooks import Docs, aggregate, doc_to_messages, doc_to_text, doc_to_visual, process_results
from lmms_eval_tasks.tasks.kinds import CHOICE
from lmms_eval_tasks.tasks.task import Task
from lmms_eval_tasks.tasks.variants import BLIND, CIRCULAR, GUIDED

__all__ = ["aggregate", "doc_to_messages", "doc_to_text", "doc_to_visual", "process_results"]  # For the YAML.

# Every model is asked the data's own question, which holds the options.
# The reply is read as a letter by `parse_choice`, and scored by accuracy.
TASK = Task(CHOICE, version=1, instruction="Answer with the option's letter only.")

docs = Docs(TASK)
blind_docs = Docs(TASK.vary(BLIND))
circular_docs = Docs(TASK.vary(CIRCULAR))
guided_docs = Docs(TASK.vary(GUIDED))
