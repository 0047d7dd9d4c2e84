"""A manifest's `start`, `end`, `fps`, `split` and `labelled_by`, and the number of frames."""

import hashlib
import tracemalloc

import pytest
from support.files import grey_jpeg, levels, write_jsonl
from support.videos import write_steps

from lmms_eval_tasks.data import video
from lmms_eval_tasks.data.frames import decode
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.errors import InputError


@pytest.fixture
def load(tmp_path):
    """Loads rows that refer to 2.4 s of footage at 10 frames a second, in `a.mp4` or in `frames`."""
    write_steps(tmp_path / "a.mp4", 24, rate=10)
    (tmp_path / "frames").mkdir()
    for index in range(24):
        (tmp_path / "frames" / f"{index}.jpg").write_bytes(grey_jpeg(10 * index))

    def load(*rows, **options):
        rows = [{"id": f"c{number}", "video": "a.mp4", "labels": "static"} | row for number, row in enumerate(rows)]
        return load_clips(str(write_jsonl(tmp_path / "clips.jsonl", rows)), **options)

    return load


def shown(data):
    return [levels(decode(picture.read()) for picture in clip.pictures) for clip in data.clips]


@pytest.mark.parametrize("source", [{"video": "a.mp4"}, {"video": "frames", "fps": 10}])
def test_a_clip_holds_the_frames_from_its_start_to_before_its_end(load, source):
    spans = [{"start": 1, "end": 2}, {"end": 0.5}, {"start": 3 * 0.1, "end": "0,8"}, {"start": 1.85}, {}]
    data = load(*(source | span for span in spans), frames=2)
    assert shown(data) == [[10, 19], [0, 4], [3, 7], [19, 23], [0, 23]]
    assert len({clip.content for clip in data.clips}) == len(spans)


@pytest.mark.parametrize("source", [{"video": "a.mp4"}, {"video": "frames", "fps": 10}])
def test_the_number_of_frames_changes_no_hash(load, source):
    row = source | {"start": 1, "end": 1.5}
    assert shown(load(row)) == [[10, 11, 11, 12, 12, 13, 13, 14]]
    assert shown(load(row, frames=5)) == [[10, 11, 12, 13, 14]]
    assert len({load(row, source, frames=count).hash for count in (1, 3, 5, 8)}) == 1
    with pytest.raises(InputError, match="line 2: the clip has 5 frames, fewer than the 6 asked for"):
        load(source, row, frames=6)


def test_a_whole_video_is_known_by_its_bytes(load, tmp_path):
    blank = {"start": "", "end": None, "fps": float("nan")}
    assert load(blank).clips[0].content == hashlib.sha256((tmp_path / "a.mp4").read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"start": 2, "end": 1}, "not after `start`"),
        ({"start": -1}, "`start` is '-1'"),
        ({"end": "1,500"}, "`end` is '1,500'"),
        ({"start": 2, "end": 3}, "ends at 2.400 s"),
        ({"start": 30}, "ends at 2.400 s"),
        ({"start": 1, "end": 1.1}, "fewer than 2 frames"),
        ({"video": "frames", "end": 1}, "need an `fps` column"),
        ({"video": "frames", "fps": 0}, "`fps` is 0"),
        ({"fps": 25}, "10 frames a second, not 25"),
    ],
)
def test_a_bad_stretch_is_named_by_its_row(load, row, cause):
    with pytest.raises(InputError) as refusal:
        load({}, row)
    assert "line 2" in str(refusal.value) and "line 1" not in str(refusal.value) and cause in str(refusal.value)


def test_a_videos_clips_are_cut_in_one_pass_in_flat_memory(load, tmp_path, monkeypatch):
    passes, decode_track = [], video.decode_track
    monkeypatch.setattr(video, "decode_track", lambda *track: passes.append(track) or decode_track(*track))
    write_steps(tmp_path / "a.mp4", 200, (320, 240), rate=10, preset="ultrafast")
    tracemalloc.start()
    data = load(*({"start": second, "end": second + 1} for second in reversed(range(20))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [frames[0] for frames in shown(data)] == [10 * second % 25 for second in reversed(range(20))]
    assert len(passes) == 1 and peak < 10 * 320 * 240 * 3


def test_a_recording_that_starts_between_key_frames_is_cut_by_what_it_shows(load, tmp_path):
    whole = write_steps(tmp_path / "a.ts", 24, rate=10, g="8", sc_threshold="0").read_bytes()
    (tmp_path / "a.ts").write_bytes(whole[188 * 10 :])
    assert shown(load({"video": "a.ts"}, frames=2)) == [[8, 23]]


def test_splits(load):
    rows = [{"split": "train"}, {"split": " Test"}, {"split": "validation"}, {"split": "test"}]
    for named, split, ids in [(None, "test", "c1 c3"), ("val", "val", "c2"), ("all", "all", "c0 c1 c2 c3")]:
        data = load(*rows, split=named)
        assert (data.split, [clip.id for clip in data.clips]) == (split, ids.split())
    assert load(*rows, split="all").hash == load({}, {}, {}, {}).hash


@pytest.mark.parametrize(
    ("splits", "named", "cause"),
    [
        ([""], "test", "has no `split` column"),
        (["train", "val"], None, "no rows in the `test` split.* train, val, all"),
        (["test", "tset"], None, "line 2: `split` is 'tset'"),
        (["test", ""], "test", "line 2: `split` is ''"),
    ],
)
def test_a_split_that_cannot_be_honoured_is_refused(load, splits, named, cause):
    rows = [{"split": split} for split in splits]
    with pytest.raises(InputError, match=cause):
        load(*rows, split=named)
    assert len(load(*rows, split="all").clips) == len(rows)


def test_the_demo_refuses_what_it_lacks():
    with pytest.raises(InputError, match="the demo has no `test` split"):
        load_clips("demo", "test")
    with pytest.raises(InputError, match="hold 8 frames, fewer than the 9"):
        load_clips("demo", frames=9)


def test_one_label_by_the_reference_model_marks_the_set(load):
    rows = [{"split": "test", "labelled_by": "poses"}, {"split": "train", "labelled_by": "cameramotion_geometry"}]
    assert [load(*rows, split=split).source for split in ("test", "all")] == ["manifest", "model-labelled"]
