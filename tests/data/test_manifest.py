import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support.files import grey_jpeg, levels, write_jsonl, write_manifest
from support.videos import write_steps

from cameramotion_cls import utils
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.data.text import read_text
from lmms_eval_tasks.data.video import read_video
from lmms_eval_tasks.errors import InputError

CLEAN = 'id,video,labels\n007,frames,"pan-left, tilt-up"\n1e3,frames,static\n'


@pytest.fixture
def folder(tmp_path):
    return write_manifest(tmp_path / "mes vidéos", [["static"]]).parent


def frames_of(folder, video, form="frames"):
    manifest = write_jsonl(folder / "one.jsonl", [{"id": "a", "video": video, "labels": "static"}])
    return utils.doc_to_visual(utils.TASK.docs(load_clips(str(manifest)), form)[0])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.CSV", "My clips;;\n\n ID ; Video;LABELS\n007; frames ;Pan Left, Tilt Up\n;;\n1e3;frames;STATIC\n\n"),
        ("a.csv", "labels\tvideo\tid\nstatic\t.\\frames\t1e3\ntilt up and pan left\tframes\t007"),
        (
            "a.jsonl",
            '{"ID": "007", "video": "frames", "labels": ["tilt_up", "pan\xa0left"]}\r\n\r\n'
            '{"id": 1e3, "video": "frames/", "labels": "static", "scene": null}',
        ),
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(folder, name, text):
    (folder / "clean.csv").write_text(CLEAN)
    (folder / name).write_bytes(text.encode())
    assert load_clips(str(folder / name)).hash == load_clips(str(folder / "clean.csv")).hash


def test_a_manifest_that_went_through_pandas_or_excel_reads_as_before(folder):
    (folder / "frames").rename(folder / "été")
    options = ["pan left and tilt up", "it's a zoom", "static", "roll cw"]
    row = {"id": "é", "video": "été", "labels": ["pan-left", "tilt-up"], "options": options, "answer": "A"}
    clean = load_clips(str(write_jsonl(folder / "clean.jsonl", [row]))).hash
    table = pd.DataFrame([row | {"labels": set(row["labels"]), "options": np.array(options), "scene": np.nan}])
    for encoding in ("utf-8", "utf-16", "cp1252"):
        table.to_csv(folder / "a.csv", encoding=encoding)
        assert load_clips(str(folder / "a.csv")).hash == clean
    table.to_json(folder / "a.json")
    assert load_clips(str(folder / "a.json")).hash == clean


def test_garbled_utf8_stays_utf8_and_another_encoding_is_refused(tmp_path):
    for text in ("a,ĠĊ▁Ã©§§½ÀÈÌ\n" * 9, "a,Ã©\n"):
        (tmp_path / "a.csv").write_bytes(text.encode())
        assert read_text(tmp_path / "a.csv") == text
    (tmp_path / "a.csv").write_bytes("id,reply\na,答案：B\n".encode("gbk"))
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_text(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,frames,pan left, tilt up,,", "line 3: more cells"),
        ("b,frames,zoom in", "line 3: `labels`"),
        ("b,frames,pan left and pan right", "no opposite pair"),
        ("b,frames,", "Give 1 to 3"),
        ("b,gone.mp4,static", "gone.mp4: No such file"),
        ("b,clips.jsonl,static", "cannot be read as a video"),
        ("a,frames,static", "duplicate ids: a (line 2 and line 3)"),
        ('b,frames,"static', "line 3"),
        ("b,frames,static,static|pan left|tilt up,A", "4 different texts"),
        ("b,frames,static,static|pan left|tilt up|other,1", "Give a letter"),
        ("b,frames,static,static|pan left|tilt up|other,b", "option B is ['pan-left']"),
    ],
)
def test_a_bad_row_is_named(folder, command, row, cause):
    header = "id,video,labels" + ",options,answer" * ("|" in row)
    (folder / "bad.csv").write_text(f"{header}\na,frames,static\n{row}\n")
    message = command("prepare", "--data", folder / "bad.csv", fails=True)
    assert "bad.csv" in message and cause in message


@pytest.mark.parametrize(("mode", "suffix"), [("RGB", "JPG"), ("L", "jpg"), ("RGBA", "png"), ("I;16", "png")])
def test_frames_come_in_natural_order_as_rgb_scaled_down(folder, mode, suffix):
    (folder / "many").mkdir()
    (folder / "many" / "._1.jpg").write_text("not a picture")
    for index in range(15):
        colour = {"L": 10 * index, "I;16": 2570 * index}.get(mode, (10 * index,) * 3)
        Image.new(mode, (601, 401), colour).save(folder / "many" / f"{index}.{suffix}")
    frames = frames_of(folder, "many")
    assert levels(frames) == [0, 2, 4, 6, 8, 10, 12, 14]
    assert {(type(frame), frame.mode, frame.size) for frame in frames} == {(Image.Image, "RGB", (504, 336))}


def test_exif_rotation_is_applied_in_both_input_forms(folder):
    sideways, exif = np.zeros((20, 40, 3), np.uint8), Image.Exif()
    sideways[:, :20], exif[274] = 255, 6
    for index in range(8):
        Image.fromarray(sideways).save(folder / "frames" / f"{index}.jpg", exif=exif)
    [video] = frames_of(folder, "frames", "video")
    for frame in (frames_of(folder, "frames")[0], read_video(folder / video)[0]):
        assert frame.size == (20, 40) and np.asarray(frame)[:18].min() > 240


@pytest.mark.parametrize(
    ("count", "size", "shown", "expected"),
    [(22, (405, 721), (336, 598), [0, 3, 6, 9, 12, 15, 18, 21]), (3, (33, 17), (33, 17), [0, 0, 1, 1, 1, 1, 2, 2])],
)
def test_odd_portrait_and_short_videos(folder, count, size, shown, expected):
    write_steps(folder / "a b.mp4", count, size)
    frames = frames_of(folder, "a b.mp4")
    assert levels(frames) == expected and frames[0].size == shown
    assert levels(read_video(folder / frames_of(folder, "a b.mp4", "video")[0])) == expected


def test_media_that_cannot_show_the_motion_is_refused(folder, command):
    def refusal(video):
        manifest = write_jsonl(folder / "one.jsonl", [{"id": "a", "video": video, "labels": "static"}])
        return command("prepare", "--data", manifest, fails=True)

    write_steps(folder / "still.mp4", 1, (32, 32))
    assert "fewer than 2 frames" in refusal("still.mp4")
    for cut in (folder / "cut.mp4", folder / "cut.mkv"):
        write_steps(cut, 25, (32, 32))
        cut.write_bytes(cut.read_bytes()[:-350])
        assert f"{cut.name} cannot be read as a video: it is cut off" in refusal(cut.name)
    for picture, cause in [(grey_jpeg(0, (16, 32)), "differs in shape"), (grey_jpeg(0, (8200, 8)), "limit of 8192")]:
        (folder / "frames" / "3.jpg").write_bytes(picture)
        assert "3.jpg" in refusal("frames") and cause in refusal("frames")
    (folder / "frames" / "8.jpg").symlink_to("gone.jpg")
    assert "8.jpg: No such file" in refusal("frames")


@pytest.mark.parametrize(
    "names",
    [
        "0.5 0.25 0.75 1.0",
        "frame_1 frame_2 thumbnail",
        "cam1_1 cam1_2 cam2_1 cam2_2",
    ],
)
def test_frames_whose_order_is_unclear_are_refused(folder, names):
    (folder / "odd").mkdir()
    for name in names.split():
        (folder / "odd" / f"{name}.jpg").write_bytes(grey_jpeg(0))
    with pytest.raises(InputError, match="order of its frames is unclear"):
        frames_of(folder, "odd")


@pytest.mark.parametrize(
    "names", ["1 2 10 100", "0 9500", "0.0 0.5 1.0 1.5", "v2_0_640 v2_1_640", "9-59-59 10-00-00", "a b c"]
)
def test_frames_whose_order_is_clear_keep_it(folder, names):
    (folder / "odd").mkdir()
    for level, name in enumerate(names.split()):
        (folder / "odd" / f"{name}.jpg").write_bytes(grey_jpeg(10 * level))
    seen = levels(frames_of(folder, "odd"))
    assert seen == sorted(seen) and set(seen) == set(range(len(names.split())))


@pytest.mark.parametrize("container", ["mkv", "flv", "avi", "mov"])
def test_other_containers(folder, container):
    write_steps(folder / f"a.{container}", 15, (32, 32))
    assert levels(frames_of(folder, f"a.{container}")) == [0, 2, 4, 6, 8, 10, 12, 14]


def test_a_variable_frame_rate_is_sampled_by_time(folder):
    write_steps(folder / "a.mp4", 15, (32, 32), times=[0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 24, 32, 40, 48, 56])
    assert levels(frames_of(folder, "a.mp4")) == [0, 8, 9, 10, 11, 12, 13, 14]


def test_the_cache_follows_a_changed_video(folder):
    for count, last in ((8, 7), (15, 14)):
        write_steps(folder / "a.mp4", count, (32, 32))
        assert levels(frames_of(folder, "a.mp4"))[-1] == last


@pytest.mark.parametrize(
    ("columns", "first", "second", "cause"),
    [
        ("Start (s),End (s)", "0,1", "1,2", "`start_\\(s\\)` would be ignored, and there is no `start`"),
        ("start,duration", "0,1", "1,1", "`duration` would be ignored, and there is no `end`"),
        ("subset", "train", "Test", "`subset` would be ignored, and there is no `split`"),
        ("scene", "hall", " tilt up", "line 3: `scene` is 'tilt up'. Put quotes round the labels"),
    ],
)
def test_a_column_that_was_meant_as_another_is_refused(folder, columns, first, second, cause):
    (folder / "a.csv").write_text(f"id,video,labels,{columns}\na,frames,static,{first}\nb,frames,pan left,{second}\n")
    with pytest.raises(InputError, match=cause):
        load_clips(str(folder / "a.csv"))


def test_other_columns_are_named_once(folder, caplog):
    (folder / "a.csv").write_text(",id,video,labels,duration,notes,empty\n0,a,frames,static,1,windy,\n")
    assert load_clips(str(folder / "a.csv")).clips == load_clips(str(folder / "a.csv")).clips
    assert caplog.messages == [f"{folder / 'a.csv'}: these columns are not used: duration, notes"]
