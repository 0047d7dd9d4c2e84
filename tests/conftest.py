import json
import os
import random
import sys

import pytest
from support.files import write_manifest, write_release

from lmms_eval_tasks import cli
from lmms_eval_tasks.data.demo import render_set
from lmms_eval_tasks.data.hub import remember_check
from lmms_eval_tasks.motion.taxonomy import valid_sets

os.environ["HF_HUB_OFFLINE"] = "1"  # huggingface_hub reads it on import, which may come before any fixture.


@pytest.fixture(autouse=True)
def settings(tmp_path_factory, monkeypatch):
    """No test sees the user's settings, cache or network."""
    for name in [name for name in os.environ if name.startswith(("CAMERAMOTION_", "HF_", "OPENAI_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HF_HOME", str(tmp_path_factory.getbasetemp() / "hf-home"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture(scope="session")
def rendered(tmp_path_factory):
    """The manifest of 12 rendered clips."""
    return render_set(tmp_path_factory.mktemp("rendered"), 12, seed=11)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """A manifest of 90 clips: each primitive alone four times, and 30 pairs."""
    return write_manifest(
        tmp_path_factory.mktemp("data"), valid_sets(1) * 4 + random.Random(0).sample(valid_sets(2), 30)
    )


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """Files of the release's shape, with as many clips as its test split, which count as checked against the Hub."""
    folder = write_release(tmp_path_factory.mktemp("release"), test=1228)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", str(tmp_path_factory.getbasetemp() / "hf-home"))
        remember_check(folder, "test", revision="c" * 40)
    return folder


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `cameramotion` and returns its output or, with `fails=True`, its error message."""

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["cameramotion", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        output = capsys.readouterr().out
        assert bool(stopped.value.code) == fails, stopped.value.code or output
        if fails:
            return str(stopped.value.code)
        return json.loads(output) if "json" in arguments else output

    return run
