import pytest
from huggingface_hub import constants


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """The Hub's client reads its variables once, when it is imported."""
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
