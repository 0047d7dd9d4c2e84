import pytest
from huggingface_hub import constants, file_download
from support.files import write_release
from support.hub import Hub
from support.servers import serving

from lmms_eval_tasks.data.hub import download
from lmms_eval_tasks.data.release import OFFICIAL_SIZES
from lmms_eval_tasks.data.sources import load_clips


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """Its test split is whole, and its val split is not."""
    monkeypatch.setitem(OFFICIAL_SIZES, "test", {6})
    return write_release(tmp_path / "copy", test=6, val=2)


@pytest.fixture
def hub(copy, tmp_path, monkeypatch):
    with serving(hub := Hub(copy)) as address:
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        settings = {"ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": False}
        for name, value in (settings | {"HUGGINGFACE_CO_URL_TEMPLATE": template}).items():
            monkeypatch.setattr(constants, name, value)
        assert file_download.hf_hub_url("a/b", "c").startswith(address)
        yield hub
    download.cache_clear()


def go_offline(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    download.cache_clear()


def test_only_the_split_is_fetched_and_the_hub_is_not_needed_again(hub, copy, command, monkeypatch):
    online = command("prepare")
    assert sorted(hub.fetched) == ["cam-motion.jsonl", "test-000000.tar"]
    assert f"6 clips: the release, hash {load_clips(str(copy)).hash}" in online and hub.commit in online
    go_offline(monkeypatch)
    assert command("prepare") == online
    assert "CAMERAMOTION_DATA=demo" in command("prepare", "--split=val", fails=True)


def test_a_cached_split_outlives_its_revision(hub, monkeypatch):
    before = load_clips()
    hub.commit = "d" * 40
    assert load_clips(split="val").revision == "d" * 40
    go_offline(monkeypatch)
    assert load_clips() == before and before.revision == "c" * 40


def test_a_gated_repository_asks_for_a_login(hub, copy, command):
    hub.is_gated = True
    assert "hf auth login" in command("prepare", fails=True)
    assert "hf auth login" in command("prepare", "--data", copy)


def test_a_copy_is_the_release_from_its_check_until_it_changes(hub, copy, command, monkeypatch):
    assert load_clips(str(copy)).source == "local-copy"
    command("prepare", "--data", copy, "--split", "all")
    go_offline(monkeypatch)
    test, val = (load_clips(str(copy), split) for split in ("test", "val"))
    assert (test.source, test.revision, val.source, hub.fetched) == ("release", hub.commit, "release-part", [])
    assert "6 clips: the release" in command("prepare", "--data", copy)
    write_release(copy, test=6, frames=9)
    assert load_clips(str(copy)).source == "local-copy"
    assert "The copy stays unchecked" in command("prepare", "--data", copy)


@pytest.mark.parametrize("name", ["cam-motion.jsonl", "test-000000.tar"])
def test_a_copy_that_differs_by_one_byte_is_not_the_release(hub, copy, command, name):
    hub.files[name] = hub.files[name][:-1] + b" "
    assert f"do not match the Hub's: {name}" in command("prepare", "--data", copy)
    assert load_clips(str(copy)).source == "local-copy"
