from types import SimpleNamespace

from cameramotion_cls import utils as cls
from cameramotion_vqa import utils as vqa
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.harness.reference import Geometry


def test_it_answers_from_the_frames_and_the_prompt_alone(rendered):
    """The docs that it can reach are bare numbers, so there are no labels to see."""
    for utils in (vqa, cls):
        docs = utils.TASK.docs(load_clips(str(rendered)), "frames")
        model = Geometry()
        model.task_dict = {"task": {"test": range(len(docs))}}
        visual = [utils.doc_to_visual(doc) for doc in docs].__getitem__
        requests = [
            SimpleNamespace(args=(utils.doc_to_text(d), {}, visual, n, "task", "test")) for n, d in enumerate(docs)
        ]
        replies = model.generate_until(requests)
        assert sum(reply == doc["gold"] for reply, doc in zip(replies, docs, strict=True)) >= 11
