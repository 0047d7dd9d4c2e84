import io
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import Image
from threadpoolctl import threadpool_info, threadpool_limits

from lmms_eval_tasks.data.frames import encode
from lmms_eval_tasks.data.synthetic import plan_multicam, plan_shots, render
from lmms_eval_tasks.data.workers import for_each
from lmms_eval_tasks.geometry import Measurement, measure, track
from lmms_eval_tasks.geometry.pose import camera_path
from lmms_eval_tasks.motion.taxonomy import STATIC, is_valid, mirror, reverse

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def clips(shots):
    return [
        ([np.asarray(Image.open(io.BytesIO(encode(frame, quality=90)))) for frame in render(shot)], shot.labels)
        for shot in shots
    ]


@pytest.fixture(scope="module")
def normal():
    return clips(plan_shots(24, seed=7))


def test_rendered_clips_get_their_labels(normal):
    assert sum(measure(frames).labels == labels for frames, labels in normal) >= 23


def test_a_large_moving_subject_does_not_decide_the_motion():
    assert sum(measure(frames).labels == labels for frames, labels in clips(plan_shots(24, seed=7, hard=True))) >= 20


def test_clips_by_the_benchmarks_recipe_get_their_labels():
    assert sum(measure(frames).labels == labels for frames, labels in clips(plan_multicam(14, seed=7))) >= 13


def test_two_frames_are_enough(normal):
    assert sum(measure([frames[0], frames[-1]]).labels == labels for frames, labels in normal) >= 20


@pytest.mark.parametrize("count", [2, 3, 17, 64])
@pytest.mark.parametrize("pan", [3, 12])
def test_any_count_of_frames_gives_the_same_motion(film, count, pan):
    assert measure(film(pan, count=count)).motion == pytest.approx((pan, 0, 0, 0, 0, 0), abs=0.1 * pan)


@pytest.mark.parametrize(("pan", "labels"), [(0, STATIC), (8, {"pan-left"})])
@pytest.mark.parametrize("growth", [0.7, 1.08, 1.5])
def test_a_zoom_is_no_dolly(film, growth, pan, labels):
    measured = measure(film(pan, growth=growth), may_zoom=True)
    assert (measured.labels, measured.zoom) == (labels, pytest.approx(growth, rel=0.01))
    assert measure(film(pan, growth=growth)).zoom == 1


def test_a_dolly_is_no_zoom(normal):
    dollies = [(frames, labels) for frames, labels in normal if labels & {"dolly-in", "dolly-out"}]
    assert len(dollies) > 3
    for frames, labels in dollies:
        measured = measure(frames, may_zoom=True)
        assert (measured.labels, measured.zoom) == (labels, 1)


def test_tracks_are_in_the_pixels_of_the_frames_given(film):
    [wide] = film(count=1, size=(560, 400))
    frames = [np.pad(wide[:, 5 * index : 500 + 5 * index], ((30, 30), (0, 0))) for index in range(8)]
    [tracks] = track(frames)
    assert (tracks.frames[0], tracks.frames[-1]) == (0, 7)
    assert np.nanmedian(tracks.pixels[-1] - tracks.pixels[0], axis=0) == pytest.approx([-35, 0], abs=0.2)
    assert 30 < np.nanmin(tracks.pixels[..., 1]) < 60 < 400 < np.nanmax(tracks.pixels[..., 1]) < 430


@pytest.mark.parametrize("spoiled", [[3], [3, 4]])
def test_a_flash_or_something_passing_the_lens_is_no_cut(film, spoiled):
    frames = [film(scene=1)[0] if index in spoiled else frame for index, frame in enumerate(film(pan=6))]
    assert measure(frames).labels == {"pan-left"}


def test_mirrored_and_reversed_clips_get_mirrored_and_reversed_labels(normal):
    assert sum(measure([f[:, ::-1] for f in frames]).labels == mirror(labels) for frames, labels in normal[:12]) >= 11
    assert sum(measure(frames[::-1]).labels == reverse(labels) for frames, labels in normal[:12]) >= 11


def test_threads_and_order_change_nothing(normal):
    videos = [frames for frames, _ in normal[:8]]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(measure, videos[::-1]))[::-1] == list(map(measure, videos))


def test_the_callers_threads_are_limited_only_while_clips_are_measured(film, monkeypatch):
    def blas_threads():
        return {library["num_threads"] for library in threadpool_info() if "numpy" in library["filepath"]}

    def watched(tracks, may_zoom):
        during.update(blas_threads())
        return camera_path(tracks, may_zoom)

    during = set()
    monkeypatch.setattr("lmms_eval_tasks.geometry.measurement.camera_path", watched)
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads()
        measure(film(5))
        for_each(measure, [film(pan) for pan in range(8)], "Measuring")
        assert during <= {1} and blas_threads() == before


@pytest.mark.parametrize("turn", [(5, 0, 0), (0, -5, 0), (0, 0, 5), (-60, 0, 0), (0, 40, 0), (0, 0, -70), (9, 9, 0)])
def test_turns_are_measured_in_degrees(film, turn):
    assert measure(film(*turn)).motion == pytest.approx((*turn, 0, 0, 0), abs=0.1 * max(map(abs, turn)))


@pytest.mark.parametrize("zoom", [1.5, 2, 2.5])
@pytest.mark.parametrize(("turn", "labels"), [((3, 0), {"pan-left"}), ((-2, 2), {"pan-right", "tilt-up"})])
def test_a_turn_through_a_long_lens_on_a_wide_picture_is_no_truck(film, zoom, turn, labels):
    assert measure(film(*turn, size=(448, 186), zoom=zoom)).labels == labels


def test_a_fast_blurred_pan_is_not_a_cut(film):
    assert measure([cv2.blur(frame, (15, 1)) for frame in film(pan=75)]).labels == {"pan-left"}


def test_identical_frames_are_static(normal):
    assert measure([normal[0][0][0]] * 8).labels == STATIC


def test_noise_and_flicker_are_not_motion(film):
    rng = np.random.RandomState(0)
    frames = [cv2.convertScaleAbs(rng.uniform(0.7, 1) * frame + 5 * rng.randn(*frame.shape)) for frame in film()]
    assert measure(frames).labels == STATIC


@pytest.mark.parametrize(("pan", "labels"), [(0, STATIC), (4, {"pan-left"})])
def test_something_that_crosses_the_middle_is_not_the_camera(film, pan, labels):
    frames, subject = film(pan=pan), film(scene=1)[0][:150, :90]
    for index, frame in enumerate(frames):
        frame[30:, 90 - 4 * index : 180 - 4 * index] = subject
    assert measure(frames).labels == labels


def test_black_bars_are_not_the_scene(film):
    assert measure([np.pad(frame, ((50, 50), (0, 0))) for frame in film(tilt=3, size=(240, 100))]).labels == {"tilt-up"}


@pytest.mark.parametrize("size", [(48, 48), (63, 37), (120, 336), (900, 100)])
def test_any_size_and_shape_will_do(film, size):
    assert measure(film(roll=8, size=size)).labels == {"roll-clockwise"}


@pytest.mark.parametrize("at", [1, 4, 7])
@pytest.mark.parametrize("pan", [0, 30])
def test_a_cut_is_reported(film, at, pan):
    measured = measure(film(pan)[:at] + film(pan, scene=1)[at:])
    assert (measured, measured.labels) == (Measurement(None, "cut"), frozenset())


FEATURELESS = {
    "black": np.zeros((8, 90, 120)),
    "grey with grain": np.random.RandomState(0).normal(100, 3, (8, 180, 240)),
    "a bare horizon": np.broadcast_to(np.repeat([200, 60], 90)[:, None], (8, 180, 240)),
    "a sliver": np.random.RandomState(0).randint(0, 255, (1, 16, 7000)).repeat(8, axis=0),
    "a few pixels": np.random.RandomState(0).randint(0, 255, (8, 3, 5, 3)),
}


@pytest.mark.parametrize("name", FEATURELESS)
def test_too_little_texture_is_not_static(name):
    assert measure(list(FEATURELESS[name].astype(np.uint8))) == Measurement(None, "no-texture")


def test_odd_clips_get_a_valid_set_or_a_problem(film):
    rng, whole = np.random.RandomState(0), film(10, 5, 10)
    for _ in range(60):
        height, width = rng.randint(1, 180), rng.randint(1, 240)
        dimmed = rng.choice([1, 10, 60])
        measured = measure(
            [whole[index][:height, :width] // np.uint8(dimmed) for index in rng.choice(8, rng.randint(9))]
        )
        assert is_valid(measured.labels) == (measured.problem is None)
