import re
from pathlib import Path

from support.files import read_jsonl, write_jsonl
from support.harness import evaluate

from cameramotion_cls import utils as cls
from cameramotion_vqa import utils as vqa
from lmms_eval_tasks.data.sources import load_clips

DOCS = Path(__file__).parents[1] / "docs"


def test_the_manual_shows_the_exact_prompts_and_signature():
    manual, demo = (DOCS / "tasks.md").read_text(encoding="utf-8"), load_clips("demo")
    for utils in (vqa, cls):
        assert f"```text\n{utils.doc_to_text(utils.TASK.docs(demo, 'frames')[0])}\n```" in manual
    assert str(vqa.TASK.signature(demo, "frames")) in manual


def test_the_python_examples_run_and_their_vectors_guide_a_model(rendered, tmp_path, monkeypatch, command, capsys):
    rows = read_jsonl(rendered)
    # A forest knows its training clips by heart, so the test split repeats them, and the scores are known.
    splits = [
        row | {"id": split + row["id"], "split": split, "video": str(rendered.parent / row["video"])}
        for split in ("train", "test")
        for row in rows
    ]
    data = write_jsonl(tmp_path / "data" / "clips.jsonl", splits)
    monkeypatch.setenv("CAMERAMOTION_DATA", str(data))
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"(?s)```python\n(.*?)```", (DOCS / "python.md").read_text(encoding="utf-8")):
        exec(example, {})
    assert "macro_f1_low" in capsys.readouterr().out
    tasks = ("--tasks", "cameramotion_cls,cameramotion_cls_guided")
    evaluate(tmp_path / "runs", data, "--model", "dummy", *tasks, CAMERAMOTION_CUES=tmp_path / "flow.csv")
    entries = {
        (entry["model"], entry["task"]): entry for entry in command("compare", "runs", "flow.csv", "--format", "json")
    }
    assert entries["flow", "cameramotion_cls"]["metrics"]["instance_accuracy"]["value"] == 1
    assert entries["dummy", "cameramotion_cls_guided"]["paired"]["cues_alone"]["value"] == 1


def test_every_link_between_pages_leads_somewhere():
    for page in (DOCS.parent / "README.md", DOCS.parent / "CHANGELOG.md", *DOCS.glob("*.md")):
        for name, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            linked = page.parent / name if name else page
            assert linked.exists(), f"{page.name} links to {name}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
                anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name} links to {name}#{anchor}"
