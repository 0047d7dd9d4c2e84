import pytest

from lmms_eval_tasks.geometry import Measurement, best_option
from lmms_eval_tasks.motion.trajectory import Motion

STILL = Motion(0, 0, 0, 0, 0, 0)


@pytest.mark.parametrize(
    ("moves", "best", "others"),
    [
        ({"pan": 3}, "pan-left", ["truck-left", "pan-left tilt-up", "static"]),
        ({"pan": 3}, "truck-left", ["pan-right", "tilt-up", "static"]),
        ({"pan": 3, "dolly": -0.9}, "pan-left dolly-out", ["pan-left dolly-in", "pan-left tilt-up"]),
        ({"pan": -3, "truck": 2}, "truck-left pan-right", ["arc-counterclockwise", "truck-left", "pan-right"]),
        ({"pan": -3, "truck": 0.5}, "arc-clockwise", ["arc-counterclockwise", "dolly-in", "truck-left"]),
        ({"pan": 0.5}, "static", ["tilt-up", "pan-right", "dolly-in"]),
        ({"roll": 0.2}, "roll-clockwise", ["roll-counterclockwise", "dolly-in", ""]),
        ({}, "static", ["pan-left", "pan-left pan-right", ""]),
    ],
)
def test_the_nearest_option_wins_in_any_place(moves, best, others):
    for place in range(len(others) + 1):
        options = [frozenset(text.split()) for text in [*others[:place], best, *others[place:]]]
        assert best_option(Measurement(STILL._replace(**moves)), options) == place


def test_only_a_missing_measurement_gives_no_answer():
    options = [frozenset({"pan-left"}), frozenset({"tilt-up"})]
    assert best_option(Measurement(STILL), options) is not None
    assert best_option(Measurement(None, "cut"), options) is None
