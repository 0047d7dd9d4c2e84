"""cameramotion_cls: name every primitive that the camera performs."""

from lmms_eval_tasks.harness.hooks import Docs, aggregate, doc_to_messages, doc_to_text, doc_to_visual, process_results
from lmms_eval_tasks.tasks.kinds import MULTI_LABEL
from lmms_eval_tasks.tasks.task import Task
from lmms_eval_tasks.tasks.variants import DISTRACTOR, FREEZE, GUIDED, MIRROR, REVERSE

__all__ = ["aggregate", "doc_to_messages", "doc_to_text", "doc_to_visual", "process_results"]  # For the YAML.

QUESTION = f"""Identify the camera motion depicted in the video.
Options:
{MULTI_LABEL.option_lines()}
Directions are the camera's own. Roll is seen from behind the camera, and arc from above."""

# Every model is asked the same question about every clip.
# The reply is read as a label set by `parse_labels`, and scored by instance accuracy, macro-F1 and weighted-F1.
TASK = Task(
    MULTI_LABEL, version=1, question=QUESTION, instruction="One to three options apply. Answer with their names only."
)

docs = Docs(TASK)
mirror_docs = Docs(TASK.vary(MIRROR))
reverse_docs = Docs(TASK.vary(REVERSE))
freeze_docs = Docs(TASK.vary(FREEZE))
distractor_docs = Docs(TASK.vary(DISTRACTOR))
guided_docs = Docs(TASK.vary(GUIDED))
