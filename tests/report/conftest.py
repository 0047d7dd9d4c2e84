import random

import pytest
from support.files import write_manifest, write_release

from lmms_eval_tasks.taxonomy import valid_sets


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """A manifest of 90 clips: each primitive alone four times, and 30 pairs."""
    return write_manifest(
        tmp_path_factory.mktemp("data"), valid_sets(1) * 4 + random.Random(0).sample(valid_sets(2), 30)
    )


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """Files of the release's shape, with as many clips as its test split."""
    return write_release(tmp_path_factory.mktemp("release"), test=1228)
