import pytest

from lmms_eval_tasks.tasks.items import Item, Length, Status
from lmms_eval_tasks.tasks.judging import Outcome, judge, tally
from lmms_eval_tasks.tasks.kinds import CHOICE
from lmms_eval_tasks.tasks.metrics import ANSWER_ACCURACY

ITEM = Item("a", 0, None, "A", frozenset({"pan-left"}), ("pan left", "truck left", "pan right", "static"), None)
WHOLE, CUT_OFF = Length(20, 4096), Length(4096, 4096)


@pytest.mark.parametrize(
    ("reply", "length", "status"),
    [
        ("A", WHOLE, "answered"),
        ("A", Length(1, 1), "answered"),
        ("A. The background slides and", CUT_OFF, "answered"),
        ("<think>Hm.</think> The answer is A, because the", CUT_OFF, "answered"),
        ("So the answer is A. Wait, let me", CUT_OFF, "unfinished"),
        ("<think>The wall slides, so", Length(), "unfinished"),
        (None, WHOLE, "unfinished"),
        (" \n", WHOLE, "unfinished"),
        ("!!!!!!!!", WHOLE, "unfinished"),
        ("I cannot tell.", WHOLE, "unanswered"),
        ("Error: No video was provided.", WHOLE, "unanswered"),
        ("[SAFETY_BLOCKED:violence]", WHOLE, "unanswered"),
        ("[LMMS_EVAL_REQUEST_FAILED after 5 retries] Connection error.", Length(), "failed"),
    ],
)
def test_a_replys_status(reply, length, status):
    record = judge(CHOICE, ITEM, reply, length)
    assert (record.status, record.correct) == (status, status == "answered")


def test_outside_the_harness_any_error_text_is_a_failure():
    assert judge(CHOICE, ITEM, "Error: timed out", from_harness=False).status == Status.FAILED


@pytest.mark.parametrize(
    ("status", "count", "score"),
    [("unanswered", 100, 0.5), ("unfinished", 2, 0.99), ("unfinished", 3, None), ("failed", 1, None)],
)
def test_a_broken_run_has_no_score_unless_it_is_asked_for(status, count, score):
    outcomes = [
        Outcome(str(n), "A", *(("", Status(status)) if n < count else ("A", Status.ANSWERED))) for n in range(200)
    ]
    assert tally(CHOICE, outcomes).value(ANSWER_ACCURACY) == score
    asked_for = tally(CHOICE, outcomes, count_as_wrong=True)
    assert asked_for.value(ANSWER_ACCURACY) == (200 - count) / 200
    assert asked_for.caveat == ("" if status == "unanswered" else f"{count} {status} counted as wrong")


def test_a_circular_question_counts_only_whole_and_is_right_only_in_all_rotations():
    replies = {"right": "AAAA", "slips": "AAAB", "loose": "AAA", "lone": "B"}
    outcomes = [Outcome(name, "A", letter, Status.ANSWERED) for name, letters in replies.items() for letter in letters]
    assert tally(CHOICE, outcomes, rotations=4).value(ANSWER_ACCURACY) == 0.5
    assert tally(CHOICE, outcomes[8:], rotations=4).value(ANSWER_ACCURACY) is None
