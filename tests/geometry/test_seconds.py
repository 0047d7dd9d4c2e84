import struct
import tracemalloc

import cv2
import numpy as np
import pytest

from lmms_eval_tasks.data.video import Frame
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.geometry import label_video
from lmms_eval_tasks.motion.taxonomy import STATIC

LEFT, UP = frozenset({"pan-left"}), frozenset({"tilt-up"})


def told(path):
    return [second.problem or second.labels for second in label_video(path)]


def test_a_clip_is_exactly_one_second(tmp_path, film, write):
    [second] = label_video(str(write(tmp_path / "a.mp4", film(pan=4))))
    assert (second.start, second.end, second.labels, second.problem, second.zoom) == (0, 1, LEFT, None, 1)
    assert second.degrees == pytest.approx((4, 0, 0, 0, 0, 0), abs=0.3)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts", "h264"])
def test_each_second_gets_its_own_motion_or_problem(tmp_path, film, write, suffix):
    cut = film(count=11) + film(count=14, scene=1)
    frames = film(pan=4, count=25) + film(count=25, scene=1) + cut + [0 * cut[0]] * 25 + film(tilt=4, count=25)
    assert told(write(tmp_path / f"a.{suffix}", frames, 25)) == [LEFT, STATIC, "cut", "no-texture", UP]


def test_seconds_follow_the_timestamps_from_the_first_frame(tmp_path, film, write):
    times = 5.3 + np.r_[np.arange(30) / 30, 1 + np.arange(5) / 5]
    assert told(write(tmp_path / "a.mkv", film(pan=4, count=30) + film(tilt=4, count=5), 30, times)) == [LEFT, UP]


def test_joined_recordings_carry_on(tmp_path, film, write):
    parts = [write(tmp_path / "part.ts", frames).read_bytes() for frames in (film(pan=4), film(tilt=4))]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    assert told(tmp_path / "a.ts") == [LEFT, UP]


def test_a_phone_held_upright_is_read_upright(tmp_path, film, write):
    path = write(tmp_path / "a.mp4", [np.rot90(frame) for frame in film(pan=4)])
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    path.write_bytes(data)
    assert told(path) == [LEFT]


@pytest.mark.parametrize(("rate", "count"), [(2, 4), (1, 4), (0.5, 7)])
def test_low_frame_rates_leave_no_second_out(tmp_path, film, write, rate, count):
    assert told(write(tmp_path / "a.mp4", film(pan=9, count=round(count * rate)), rate)) == [LEFT] * count


@pytest.mark.parametrize(("count", "start"), [(2, 0), (5, 0), (31, 0), (44, 0), (46, 1), (61, 1)])
def test_a_short_remainder_joins_the_second_before_it(tmp_path, film, write, count, start):
    last = list(label_video(write(tmp_path / "a.mp4", film(pan=0.15 * count, count=count), 30)))[-1]
    assert (last.start, last.end, last.labels) == (start, pytest.approx(count / 30), LEFT)


def test_a_whip_pan_is_followed_through_the_frames_between_the_samples(tmp_path, film, write):
    strip = np.hstack([film(count=1, size=(400, 140), zoom=0.5, scene=scene)[0] for scene in range(4)])
    lefts = np.r_[np.zeros(12), 48 * np.arange(1, 13), np.full(6, 576)].astype(int)
    [second] = label_video(write(tmp_path / "a.mp4", [strip[:, left : left + 160] for left in lefts], 30))
    assert second.labels in ({"pan-right"}, {"truck-right"})


def test_a_slow_move_shows_in_the_degrees_and_in_the_whole(tmp_path, film, write):
    path = write(tmp_path / "a.mp4", film(pan=2.4, count=64))
    seconds, [whole] = list(label_video(path)), label_video(path, whole=True)
    assert [second.labels for second in seconds] == [STATIC] * 8
    assert all(second.degrees.pan > 0.15 for second in seconds)
    assert (whole.start, whole.end, whole.labels) == (0, 8, LEFT)
    assert whole.degrees.pan == pytest.approx(2.4, rel=0.3)


def test_the_whole_outlasts_a_black_ending_but_not_a_cut(tmp_path, film, write):
    def verdict(frames):
        [whole] = label_video(write(tmp_path / "a.mp4", frames), whole=True)
        return whole.problem or whole.labels

    pan = film(pan=9, count=24)
    assert verdict(pan + [0 * pan[0]] * 6) == LEFT
    assert verdict(pan[:6] + [0 * pan[0]] * 24) == "no-texture"
    assert verdict(pan + film(pan=9, count=24, scene=1)) == "cut"


def test_only_eight_frames_a_second_are_converted(tmp_path, film, write, monkeypatch):
    converted, grey = [], Frame.grey
    monkeypatch.setattr(Frame, "grey", lambda frame: converted.append(frame.time) or grey(frame))
    told(write(tmp_path / "a.mp4", film(count=1) * 120, 60))
    assert (len(converted), converted[0], converted[-1]) == (16, 0, pytest.approx(119 / 60))


def test_a_long_video_needs_no_more_memory(tmp_path, film, write):
    def peak(duration):
        path = write(tmp_path / "a.mp4", film(count=1) * 8 * duration)
        tracemalloc.start()
        assert sum(1 for _ in label_video(path)) == duration
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(16) < 1.2 * peak(4)


def test_bad_files_are_named(tmp_path, film, write):
    whole = write(tmp_path / "whole.mp4", film(pan=20, count=24)).read_bytes()
    (tmp_path / "half.mp4").write_bytes(whole[: len(whole) * 3 // 4])
    (tmp_path / "text.mp4").write_text("not a video")
    write(tmp_path / "still.mp4", film(count=1))
    for name in ("half.mp4", "text.mp4", "still.mp4", "missing.mp4"):
        with pytest.raises(InputError, match=name):
            told(tmp_path / name)


@pytest.mark.parametrize("scales", [(1, 1.12), (1.12, 1)])
def test_a_zoom_on_a_bare_wall_outlasts_compression(tmp_path, film, write, scales):
    [room] = film(count=1, size=(448, 336))
    room[:, 50:-50] = 120 + room[:, 50:-50] // 16
    views = (cv2.getRotationMatrix2D((223.5, 167.5), 0, scale) for scale in np.geomspace(*scales, 30))
    frames = [cv2.warpAffine(room, view, (448, 336)) for view in views]
    [second] = label_video(write(tmp_path / "a.mp4", frames, rate=30, crf="23"))
    assert (second.labels, second.zoom) == ({"static"}, pytest.approx(scales[1] / scales[0], rel=0.02))
