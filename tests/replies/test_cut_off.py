"""Replies that hit the token budget."""

import random

import pytest

from lmms_eval_tasks.motion.taxonomy import ordered, valid_sets
from lmms_eval_tasks.replies import is_mid_reasoning, parse_choice, parse_labels

OPTIONS = ["pan left", "truck left", "pan right", "static"]


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("B", "B"),
        ("B<|im_end|>", "B"),
        ("B\n\nThe background slides and", "B"),
        ("B. The background slides and", "B"),
        ("The answer is B because the background slides and", "B"),
        ("<think>It may be A.</think>There is parallax, so the answer is B. The post", "B"),
        ("(B) truck le", "B"),
        ("The correct option is:\n\n(B) truck left\n\nThe post", "B"),
        ('{"answer": "B", "reason": "The post', "B"),
        ("The camera pans left and", None),
        ("<think>The answer is B.</think>", None),
        ("So the answer is A. Wait, let me", None),
        ("The wall shifts right. The answer is A. In frame 5 the", None),
        ("A. pan left would shift the wall.\nB. truck left would", None),
        ("<think>The answer is B.", None),
    ],
)
def test_a_choice_counts_only_at_the_start_or_after_reasoning(reply, letter):
    assert parse_choice(reply, OPTIONS, cut_off=True) == letter


@pytest.mark.parametrize(
    ("reply", "labels"),
    [
        ("pan-left, tilt-up\n\nThe background slides and", "pan-left tilt-up"),
        ("It may be static.</think>There is no parallax. Answer: pan-left. The wall", "pan-left"),
        ("1. pan-left\n2. tilt-up\n\nThe wall", "pan-left tilt-up"),
        ("pan-left, tilt", ""),
        ("- pan-left\n- tilt", ""),
        ("1. **Pan-left**\n2. **Tilt-up**\n3.", ""),
        ("The motions are:\n* pan-left\n* dol", ""),
        ("<think>The wall shifts.</think>pan-left, til", ""),
        ("<think>The wall shifts.</think><answer>pan-left and", ""),
        ("- pan-left\n- tilt-up", "pan-left tilt-up"),
        ("pan-left\n\nA", "pan-left"),
        ('```json\n["pan-left"]\n```', "pan-left"),
        ("pan-left. The wall moves right, and", "pan-left"),
        pytest.param("pan-left\n" * 50 + "pan", "pan-left", id="a loop"),
        ("The wall shifts right. The camera pans left. In frame 5 the", ""),
    ],
)
def test_labels_count_only_at_the_start_or_after_reasoning(reply, labels):
    assert parse_labels(reply, cut_off=True) == set(labels.split())


@pytest.mark.parametrize("separator", [", ", " and ", "\n", "\n- ", "\n2. "])
@pytest.mark.parametrize("reasoning", ["", "<think>The wall shifts.</think>"])
def test_a_list_that_is_cut_within_its_last_name_is_no_answer(reasoning, separator):
    for labels in random.Random(0).sample(valid_sets(3), 20):
        *whole, last = ordered(labels)
        for length in range(1, len(last)):
            reply = reasoning + separator.join([*whole, last[:length]])
            assert not parse_labels(reply, cut_off=True), reply


@pytest.mark.parametrize("reply", ["<think>The wall", "<think>Hm.</think><think>The wall", "analysisThe wall"])
def test_an_open_block_is_mid_reasoning(reply):
    assert is_mid_reasoning(reply)


@pytest.mark.parametrize("reply", [None, "", "The wall", "<think>Hm.</think>", "Hm.</think>", "<think>Hm.</answer>"])
def test_anything_else_is_not(reply):
    assert not is_mid_reasoning(reply)
