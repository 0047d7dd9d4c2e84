import os
import tarfile

import pytest
from support.files import LABELS, QUESTION, clip_id, levels, read_jsonl, write_jsonl, write_release

from cameramotion_vqa import utils
from lmms_eval_tasks.data.frames import decode
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.errors import InputError


@pytest.fixture
def release(tmp_path):
    return write_release(tmp_path / "release", frames=15, test=6, val=2, train=3)


def test_a_split_is_read_in_place(release):
    docs = utils.TASK.docs(load_clips(str(release)), "frames")
    assert [(doc["id"], doc["gold"], doc["labels"]) for doc in docs] == [
        (clip_id(n), "ABCD"[n % 4], LABELS[n % 4]) for n in range(6)
    ]
    assert f"\n{QUESTION}\n" in utils.doc_to_text(docs[0]) and "<video>" not in utils.doc_to_text(docs[0])
    assert levels(utils.doc_to_visual(docs[0])) == [0, 2, 4, 6, 8, 10, 12, 14]
    assert "|data:local-copy|split:test|" in docs[0]["signature"]


def test_prepare_counts_splits_and_primitives(release, command):
    printed = " ".join(command("prepare", "--data", release, "--split", "all").split())
    assert printed.startswith("11 clips") and "The copy stays unchecked" in printed
    assert "split test 6 split val 2 split train 3 static 3 pan-left 3" in printed


def test_any_number_of_frames_has_the_hash_of_eight(release):
    for count, shown in {1: [0], 2: [0, 14], 3: [0, 7, 14], 15: list(range(15))}.items():
        data = load_clips(str(release), frames=count)
        assert levels(decode(picture.read()) for picture in data.clips[0].pictures) == shown
        assert data.hash == load_clips(str(release)).hash
    with pytest.raises(InputError, match="has 15 frames, fewer than the 16 asked for"):
        load_clips(str(release), frames=16)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"(B)"', '"E"', "expected the answer"),
        ('"(B)"', '"(B) static"', "expected the answer"),
        ("Pedestal up", "zoom in", "zoom"),
        ("(C) static", "static", "one line for each option"),
        (clip_id(1), "12345", "one 32-digit clip id"),
        (clip_id(1), clip_id(0), "on line 1 too"),
        ("}]}", "", "not JSON"),
    ],
)
def test_a_row_that_breaks_a_rule_is_shown(release, command, old, new, cause):
    lines = (release / "cam-motion.jsonl").read_text().split("\n")
    (release / "cam-motion.jsonl").write_text("\n".join([lines[0], lines[1].replace(old, new), *lines[2:]]))
    message = command("prepare", "--data", release, fails=True)
    assert "cam-motion.jsonl, line 2" in message and cause in message


def test_a_clip_without_a_question_is_an_error(release, command):
    write_jsonl(release / "cam-motion.jsonl", read_jsonl(release / "cam-motion.jsonl")[1:])
    assert f"no row for {clip_id(0)}" in command("prepare", "--data", release, fails=True)


@pytest.mark.parametrize("past_a_clip", [0, 100, 700])
def test_a_cut_off_shard_is_an_error_even_between_clips(release, command, past_a_clip):
    shard, whole = release / "test-000000.tar", command("prepare", "--data", release)
    content = shard.read_bytes()
    with tarfile.open(shard) as tar:
        shard.write_bytes(content[: tar.getmembers()[30].offset + past_a_clip])
    assert "test-000000.tar is cut off" in command("prepare", "--data", release, fails=True)
    shard.write_bytes(content)
    assert command("prepare", "--data", release) == whole


def test_a_corrupt_frame_is_found_though_size_and_time_are_unchanged(release, command):
    shard = release / "test-000000.tar"
    command("prepare", "--data", release)
    before = shard.stat()
    with tarfile.open(shard) as tar, shard.open("r+b") as file:
        member = tar.getmember(f"{clip_id(5)}.frame14.jpg")
        file.seek(member.offset_data + member.size - 12)
        file.write(bytes(12))
    os.utime(shard, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert f"member {member.name} cannot be used" in command("prepare", "--data", release, fails=True)
