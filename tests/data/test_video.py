import struct

import av
import numpy as np
import pytest
from support.files import grey_jpeg, levels
from support.videos import write_steps

from lmms_eval_tasks.data.video import open_video, read_video, write_video
from lmms_eval_tasks.errors import InputError


def seen(video):
    return levels(frame.rgb() for frame in video)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "flv", "ts", "h264"])
def test_frames_come_in_order_with_their_times(tmp_path, suffix):
    video = open_video(write_steps(tmp_path / f"a.{suffix}", 20, rate=25, bf="2", b_strategy="0"))
    assert [frame.time for frame in video] == list(video.times) == [index / 25 for index in range(20)]
    assert seen(video) == levels(frame.grey() for frame in video) == list(range(20))


def test_a_folder_is_a_video_at_the_rate_given(tmp_path):
    for index in range(12):
        (tmp_path / f"Frame{index}.jpg").write_bytes(grey_jpeg(10 * index))
    video = open_video(tmp_path, fps=4)
    assert [(frame.time, frame.until) for frame in video] == [(n / 4, (n + 1) / 4) for n in range(12)]
    assert seen(video) == list(range(12)) and video.duration == 3
    with pytest.raises(InputError, match="Give its frame rate"):
        open_video(tmp_path)
    (tmp_path / "Frame5.jpg").write_bytes(grey_jpeg(0)[:-20])
    with pytest.raises(InputError, match=r"Frame5\.jpg cannot be used"):
        seen(video)


def test_a_rate_that_is_not_the_files_own_is_refused(tmp_path):
    assert open_video(write_steps(tmp_path / "a.mp4", 5), fps=29.97).rate == 30
    with pytest.raises(InputError, match="30 frames a second, not 15"):
        open_video(tmp_path / "a.mp4", fps=15)


def test_a_trimmed_mp4_holds_the_frames_of_its_edit_list(tmp_path):
    path = write_steps(tmp_path / "a.mp4", 24, rate=10, g="4", sc_threshold="0")
    content = bytearray(path.read_bytes())
    # The entry gives a duration in milliseconds, and a start in ticks of 1/10240 s.
    struct.pack_into(">2i", content, content.index(b"elst") + 12, 500, 10240)
    path.write_bytes(content)
    assert seen(open_video(path)) == [10, 11, 12, 13, 14]


def test_cover_art_and_tags_that_are_not_utf8_are_passed_over(tmp_path):
    path = tmp_path / "a.mkv"
    with av.open(str(path), "w", metadata_encoding="latin-1") as container:
        container.metadata["title"] = "Été"
        streams = [container.add_stream("mpeg4", 10, width=32, height=32) for _ in range(2)]
        for stream, count in zip(streams, (1, 5), strict=True):
            for index in range(count):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((32, 32, 3), 10 * index, np.uint8))))
            container.mux(stream.encode(None))
    assert seen(open_video(path)) == [0, 1, 2, 3, 4]


def test_colour_tags_are_applied(tmp_path):
    """The files are read in turn, as one's tags must not stay with the scaler for the next."""
    red, green, blue = colour = np.array([200, 60, 90])
    bt601, bt709, bt2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
    tagged = [(1, bt709, False), (5, bt601, False), (9, bt2020, False), (6, bt601, True), (2, bt601, False)]
    for code, (of_red, of_blue), is_full in tagged:
        luma = of_red * red + (1 - of_red - of_blue) * green + of_blue * blue
        planes = np.array([luma, (blue - luma) / (2 - 2 * of_blue), (red - luma) / (2 - 2 * of_red)])
        planes = planes + np.array([0, 128, 128]) if is_full else planes * [219, 224, 224] / 255 + [16, 128, 128]
        pixels = np.tile(planes.round().astype(np.uint8)[:, None, None], (1, 32, 32))
        with av.open(str(tmp_path / "a.mkv"), "w") as container:
            stream = container.add_stream("ffv1", 10, width=32, height=32, pix_fmt="yuv444p")
            stream.codec_context.colorspace, stream.codec_context.color_range = code, 2 if is_full else 1
            for _ in range(2):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "yuv444p")))
            container.mux(stream.encode(None))
        assert np.abs(np.asarray(read_video(tmp_path / "a.mkv")[0]) - colour).max() <= 2, code


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "flv"])
def test_a_cut_off_file_is_refused_before_any_frame(tmp_path, suffix):
    path = write_steps(tmp_path / f"a.{suffix}", 24)
    content = path.read_bytes()
    with av.open(str(path)) as container:
        boundary = [packet.pos for packet in container.demux()][20]
    for end in range(boundary - 12, boundary + 12):
        path.write_bytes(content[:end])
        with pytest.raises(InputError, match="is cut off"):
            open_video(path)


def test_damage_that_the_decoder_notices_is_refused(tmp_path):
    path, rng = tmp_path / "a.mp4", np.random.default_rng(0)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 10, width=128, height=128)
        for _ in range(6):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rng.integers(0, 256, (128, 128, 3), np.uint8))))
        container.mux(stream.encode(None))
    content = path.read_bytes()
    # H.264 has no checksum, so the decoder cannot notice every change.
    with pytest.raises(InputError, match=r"is damaged at 0\.\d+ s"):
        for start in range(2000, len(content) - 3000, 1000):
            path.write_bytes(content[:start] + rng.bytes(200) + content[start + 200 :])
            read_video(path)


def test_an_avi_with_dropped_frames_is_whole(tmp_path):
    video = open_video(write_steps(tmp_path / "a.avi", 4, times=[0, 1, 5, 9], rate=10, codec="mpeg4"))
    assert [frame.time for frame in video] == [0, 0.1, 0.5, 0.9]


def test_joined_recordings_are_sampled_as_one(tmp_path):
    (tmp_path / "a.ts").write_bytes(write_steps(tmp_path / "part.ts", 11, rate=10).read_bytes() * 2)
    assert levels(read_video(tmp_path / "a.ts")) == [0, 3, 6, 9, 1, 4, 7, 10]


@pytest.mark.parametrize("count", [1, 2, 7, 8, 25])
def test_a_written_clip_lasts_one_second(tmp_path, count):
    write_video(tmp_path / "a.mp4", [grey_jpeg(10 * index) for index in range(count)])
    with av.open(str(tmp_path / "a.mp4")) as container:
        assert container.duration == av.time_base
        assert levels(frame.to_image() for frame in container.decode()) == list(range(count))
