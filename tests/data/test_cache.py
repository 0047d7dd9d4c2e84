"""The demo set on a cold cache, through the faults that a machine can throw at it."""

import os
import resource
import subprocess
import time
from collections import Counter

from support.files import read_jsonl
from support.harness import BIN

from cameramotion_vqa import utils
from lmms_eval_tasks import PRIMITIVES
from lmms_eval_tasks.data.clips import Picture
from lmms_eval_tasks.data.sources import load_clips


def prepare(home, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    arguments = [BIN / "cameramotion", "prepare", "--data", "demo"]
    return subprocess.Popen(arguments, env=os.environ | {"HF_HOME": str(home)}, **pipes, **options)


def test_a_full_disk_then_a_kill_then_a_race_end_in_the_right_set(tmp_path):
    full = prepare(tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)))
    assert "cannot write the cache" in full.communicate()[1] and full.returncode == 1

    killed = prepare(tmp_path)
    while not any(tmp_path.rglob("*.jpg")) and killed.poll() is None:
        time.sleep(0.01)
    killed.kill()
    killed.communicate()

    outputs = {process.communicate()[0] for process in [prepare(tmp_path) for _ in range(3)]}
    # Changing this hash changes the signature of every demo score.
    assert [output.split("\n")[0] for output in outputs] == [
        "120 clips: demo clips, not the release, hash 41c40e61d785"
    ]
    assert not list(tmp_path.rglob("*.draft"))
    [manifest] = tmp_path.rglob("clips.jsonl")
    rows = read_jsonl(manifest)
    assert Counter(row["answer"] for row in rows) == dict.fromkeys("ABCD", 30)
    assert {row["labels"][0] for row in rows if len(row["labels"]) == 1} == set(PRIMITIVES)


def test_nothing_is_written_beside_the_data(rendered):
    before = {path: path.stat().st_mtime_ns for path in (rendered.parent, *rendered.parent.rglob("*"))}
    assert len(load_clips(str(rendered)).clips) == 12
    assert {path: path.stat().st_mtime_ns for path in (rendered.parent, *rendered.parent.rglob("*"))} == before


def test_a_warm_cache_reads_only_the_pixels_that_are_asked_for(rendered, monkeypatch):
    load_clips(str(rendered))
    read, stock = [], Picture.read
    monkeypatch.setattr(Picture, "read", lambda picture: read.append(picture) or stock(picture))
    utils.doc_to_visual(utils.TASK.docs(load_clips(str(rendered)), "frames")[3])
    assert len(read) == 8


def test_render_writes_a_usable_set_and_overwrites_nothing(tmp_path, command):
    command("render", tmp_path, "--clips", 3, "--seed", 5)
    assert command("prepare", "--data", tmp_path / "clips.jsonl").startswith("3 clips")
    assert "is not empty" in command("render", tmp_path, fails=True)
