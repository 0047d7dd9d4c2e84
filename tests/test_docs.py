from pathlib import Path

from cameramotion_cls import utils as cls
from cameramotion_vqa import utils as vqa
from lmms_eval_tasks.data.sources import load_clips


def test_the_manual_shows_the_exact_prompts_and_signature():
    manual, demo = (Path(__file__).parents[1] / "docs" / "tasks.md").read_text(encoding="utf-8"), load_clips("demo")
    for utils in (vqa, cls):
        assert f"```text\n{utils.doc_to_text(utils.TASK.docs(demo, 'frames')[0])}\n```" in manual
    assert str(vqa.TASK.signature(demo, "frames")) in manual
