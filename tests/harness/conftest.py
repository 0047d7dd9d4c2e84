import pytest
from support.harness import shrunk


@pytest.fixture
def clips(rendered, tmp_path):
    return shrunk(rendered, tmp_path / "clips")
