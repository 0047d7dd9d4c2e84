import struct
import tracemalloc
from fractions import Fraction

import av
import numpy as np
import pytest

from lmms_eval_tasks.data.video import Frame
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.geometry import Second, label_video
from lmms_eval_tasks.motion.taxonomy import STATIC

LEFT, UP = frozenset({"pan-left"}), frozenset({"tilt-up"})


def write(path, frames, rate=8, times=None):
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as container:
        stream = container.add_stream("libx264", rate=Fraction(rate), options={"crf": "15", "preset": "veryfast"})
        stream.height, stream.width = frames[0].shape
        if times is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        for index, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "gray")
            frame.pts = index if times is None else round(1000 * times[index])
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def told(path):
    return [second.problem or second.labels for second in label_video(path)]


def test_a_clip_is_exactly_one_second(tmp_path, film):
    assert list(label_video(str(write(tmp_path / "a.mp4", film(pan=4))))) == [Second(0, 1, LEFT, None)]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts", "h264"])
def test_each_second_gets_its_own_motion_or_problem(tmp_path, film, suffix):
    cut = film(count=11) + film(count=14, scene=1)
    frames = film(pan=4, count=25) + film(count=25, scene=1) + cut + [0 * cut[0]] * 25 + film(tilt=4, count=25)
    assert told(write(tmp_path / f"a.{suffix}", frames, 25)) == [LEFT, STATIC, "cut", "no-texture", UP]


def test_seconds_follow_the_timestamps_from_the_first_frame(tmp_path, film):
    times = 5.3 + np.r_[np.arange(30) / 30, 1 + np.arange(5) / 5]
    assert told(write(tmp_path / "a.mkv", film(pan=4, count=30) + film(tilt=4, count=5), 30, times)) == [LEFT, UP]


def test_joined_recordings_carry_on(tmp_path, film):
    parts = [write(tmp_path / "part.ts", frames).read_bytes() for frames in (film(pan=4), film(tilt=4))]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    assert told(tmp_path / "a.ts") == [LEFT, UP]


def test_a_phone_held_upright_is_read_upright(tmp_path, film):
    path = write(tmp_path / "a.mp4", [np.rot90(frame) for frame in film(pan=4)])
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    path.write_bytes(data)
    assert told(path) == [LEFT]


@pytest.mark.parametrize(("rate", "count"), [(2, 4), (1, 4), (0.5, 7)])
def test_low_frame_rates_leave_no_second_out(tmp_path, film, rate, count):
    assert told(write(tmp_path / "a.mp4", film(pan=9, count=round(count * rate)), rate)) == [LEFT] * count


@pytest.mark.parametrize("count", [2, 5, 31, 36])
def test_a_short_last_second_is_judged_at_the_same_pace(tmp_path, film, count):
    last = list(label_video(write(tmp_path / "a.mp4", film(pan=0.15 * count, count=count), 30)))[-1]
    assert last == Second(count // 30, pytest.approx(count / 30), LEFT, None)


def test_only_eight_frames_a_second_are_converted(tmp_path, film, monkeypatch):
    converted, grey = [], Frame.grey
    monkeypatch.setattr(Frame, "grey", lambda frame: converted.append(frame.time) or grey(frame))
    told(write(tmp_path / "a.mp4", film(count=1) * 120, 60))
    assert (len(converted), converted[0], converted[-1]) == (16, 0, pytest.approx(119 / 60))


def test_a_long_video_needs_no_more_memory(tmp_path, film):
    def peak(duration):
        path = write(tmp_path / "a.mp4", film(count=1) * 8 * duration)
        tracemalloc.start()
        assert sum(1 for _ in label_video(path)) == duration
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(30) < 1.2 * peak(3)


def test_bad_files_are_named(tmp_path, film):
    whole = write(tmp_path / "whole.mp4", film(pan=20, count=24)).read_bytes()
    (tmp_path / "half.mp4").write_bytes(whole[: len(whole) * 3 // 4])
    (tmp_path / "text.mp4").write_text("not a video")
    write(tmp_path / "still.mp4", film(count=1))
    for name in ("half.mp4", "text.mp4", "still.mp4", "missing.mp4"):
        with pytest.raises(InputError, match=name):
            told(tmp_path / name)
