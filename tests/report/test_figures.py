import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from support.files import perfect, write_run

from lmms_eval_tasks.motion.taxonomy import PRIMITIVES


def words_of(pdf):
    return " ".join(subprocess.run(["pdftotext", "-raw", pdf, "-"], capture_output=True, text=True).stdout.split())


@pytest.mark.filterwarnings("error::UserWarning")  # Such as a missing glyph.
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_each_figure_is_a_column_wide_and_carries_its_caveats(data, tmp_path, command):
    write_run(tmp_path / "a", data, "模型 $x$", perfect, "cls")
    write_run(tmp_path / "b", data, "X", lambda doc: "" if doc["id"] == "c0" else "static", "cls")
    folder = tmp_path / "figures"
    command("compare", tmp_path, "--figures", folder, "--count-as-wrong")

    names = ["cls_confusion_x", "cls_confusion_x-2", "cls_heatmap", "cls_leaderboard"]
    assert {file.name for file in folder.iterdir()} == {name + suffix for name in names for suffix in (".pdf", ".png")}
    for name in names:
        picture = np.asarray(Image.open(folder / f"{name}.png").convert("L"))
        assert picture.shape[1] == 3.25 * 300
        assert picture[[0, -1]].min() == picture[:, [0, -1]].min() == 255  # Nothing runs off the edge.
        words = words_of(folder / f"{name}.pdf")
        assert "not the release" in words and "cameramotion_cls:1|data:manifest" in words
        assert ("1 unfinished counted as wrong" in words) == (name != "cls_confusion_x")
        assert b"/Type3" not in (folder / f"{name}.pdf").read_bytes()
    assert "U+6A21U+578B $x$" in words_of(folder / "cls_leaderboard.pdf")
    assert all(words_of(folder / "cls_confusion_x-2.pdf").count(name) == 2 for name in PRIMITIVES)
