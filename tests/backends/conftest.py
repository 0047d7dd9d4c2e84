import pytest
from lmms_eval.api.model import lmms

from .asking import grey_clips


@pytest.fixture(autouse=True)
def no_garbage_collection(monkeypatch):
    """The harness's own, after each run, takes longer than the run."""
    monkeypatch.setattr(lmms, "clean", lambda _: None)


@pytest.fixture
def clips(tmp_path, monkeypatch):
    """Call it with a count to choose the data."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda count: monkeypatch.setenv("CAMERAMOTION_DATA", str(grey_clips(tmp_path / "clips", count)))
