import pytest

from lmms_eval_tasks.replies import parse_labels, read_label_names


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("static", "static"),
        ("pan left, tilt up", "pan-left tilt-up"),
        ("pan left|tilt up", "pan-left tilt-up"),
        ("pan-left tilt-up", "pan-left tilt-up"),
        ("['pan-left', 'tilt-up']", "pan-left tilt-up"),
        ("Pan-Left and pedestal up", "pan-left crane-up"),
        ("roll cw; dolly_in", "roll-clockwise dolly-in"),
        ("roll counter-clockwise + truck right.", "roll-counterclockwise truck-right"),
        ("arc (anticlockwise), jib down\n", "arc-counterclockwise crane-down"),
        ("Arc (CCW) & dolly backward", "arc-counterclockwise dolly-out"),
        ("dolly forward, boom up", "dolly-in crane-up"),
        ("static, pan left, pan right", "static pan-left pan-right"),
    ],
)
def test_plain_spellings_are_read_alike_by_both_readers(text, labels):
    assert read_label_names(text) == parse_labels(text) == set(labels.split())


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("pan left, zoom in", "'zoom', 'in'"),
        ("pan", "'pan'"),
        ("pan up", "'pan', 'up'"),
        ("pan left/right", "'right'"),
        ("not pan left", "'not'"),
        ("!static", "'!'"),
        ("pan left or truck left", "'or'"),
        ("", "no primitive"),
        ("[]", "no primitive"),
    ],
)
def test_anything_else_is_refused_by_name(text, fault):
    with pytest.raises(ValueError, match=fault):
        read_label_names(text)
