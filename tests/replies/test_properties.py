"""What holds for any reply, on seeded random inputs, and the limits on what is accepted."""

import random

import pytest

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.taxonomy import LETTERS, PRIMITIVES, valid_sets
from lmms_eval_tasks.replies import MOST_CHARACTERS, parse_choice, parse_labels, read_label_names

SETS = [labels for size in (1, 2, 3) for labels in valid_sets(size)]
OPTIONS = ["pan left", "truck left", "pan right", "static"]
PIECES = [
    *"ABCDEWaé(){}[]\"'*\\/|:,.?✓的\n",
    *PRIMITIVES,
    *["<answer>", "</answer>", "\\boxed{", "answer", "not", "or", "and", "wait", "the camera", "moves", "from", "left"],
]


def spell(labels, rng):
    names = [name.replace("-", rng.choice("- _")) for name in rng.sample(sorted(labels), len(labels))]
    return rng.choice([str.lower, str.upper, str.title])(rng.choice([", ", " and ", " + "]).join(names))


def noise(rng):
    return " ".join(rng.choices(PIECES, k=rng.randrange(25)))


def test_every_valid_set_is_read_back():
    rng = random.Random(0)
    for labels in SETS:
        text = spell(labels, rng)
        assert read_label_names(text) == parse_labels(text) == parse_labels(f"The clip shows {text}.") == labels


@pytest.mark.parametrize(
    "form", ["({letter}) {text}", "{letter}. {respelt}", "Answer: {letter}", "{respelt}", "The clip shows {respelt}."]
)
def test_an_option_is_found_wherever_it_stands_and_however_it_is_spelt(form):
    rng = random.Random(1)
    for _ in range(200):
        sets, index = rng.sample(SETS, 4), rng.randrange(4)
        options = [spell(labels, rng) for labels in sets]
        reply = form.format(letter=LETTERS[index], text=options[index], respelt=spell(sets[index], rng))
        assert parse_choice(reply, options) == LETTERS[index], (reply, options)


def test_reasoning_does_not_change_the_answer_after_it():
    rng = random.Random(2)
    for _ in range(300):
        thought, reply = noise(rng), "So " + noise(rng)
        assert parse_choice(f"<think>{thought}</think>{reply}", OPTIONS) == parse_choice(reply, OPTIONS)
        assert parse_labels(f"{thought}</think>{reply}") == parse_labels(reply)


def test_reasoning_that_is_never_closed_gives_no_answer():
    rng = random.Random(4)
    for _ in range(300):
        reply = f"<think>{noise(rng).replace('</answer>', '')}. The answer is B, truck left."
        assert parse_choice(reply, OPTIONS) is None
        assert parse_labels(reply) == set()


@pytest.mark.parametrize("place", [0, 1, 250, 499, 500])
@pytest.mark.parametrize("answer", ["The answer is truck left.", "The camera trucks left."])
def test_a_long_reply_gives_its_answer_wherever_it_stands(answer, place):
    sentences = [f"In frame {number} the wall is a little further along than before." for number in range(500)]
    reply = " ".join([*sentences[:place], answer, *sentences[place:]])
    assert parse_choice(reply, OPTIONS) == "B"
    assert parse_labels(reply) == {"truck-left"}


def deliberation(sentences):
    """Long text with no repeats, in which every sentence bears on the question."""
    return "".join(f"In frame {number} option C would move the camera the other way. " for number in range(sentences))


FILLER = "The wall is a little further along than before. " * 300


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("The answer is A. {filler}Wait, it is B. {filler}", "B"),
        ("The answer is A. {filler}I choose B. {filler}", None),
        ("The camera pans left. {filler}The camera trucks left. {filler}The camera is smooth. {filler}", None),
        ("The answer is A. {deliberation}On reflection it is B. {deliberation}", "B"),
        ("The answer is A. {deliberation}So the answer is B.", "B"),
        ("The answer is B. {deliberation}So the camera also pans left.", "B"),
        ("{deliberation}\n\n**B. truck left**", "B"),
        ("{deliberation}If it turned, the answer would be A. Option C has a turn.", None),
        ("B\n\n{filler}", "B"),
        ("{loop}", "B"),
    ],
)
def test_what_is_left_out_of_a_long_reply_never_changes_its_letter(reply, letter):
    reply = reply.format(filler=FILLER, deliberation=deliberation(200), loop="(B) truck left " * 1000)
    assert parse_choice(reply, OPTIONS) == letter


@pytest.mark.parametrize("reply", ["videos/a.mp4", "b.avi", "clips/d/001.mov", r"C:\clips\b\first.mp4"])
def test_a_letter_in_a_file_name_is_no_answer(reply):
    assert parse_choice(reply, OPTIONS) is None


def test_noise_gives_a_valid_result_with_any_options():
    rng = random.Random(3)
    for _ in range(1000):
        reply, options = noise(rng), [rng.choice(PIECES) for _ in LETTERS]
        assert parse_choice(reply, options) in (*LETTERS, None)
        assert parse_labels(reply) <= set(PRIMITIVES)


def test_an_article_at_the_cut_is_no_letter():
    assert parse_choice("The video shows a", OPTIONS) is None


def test_an_echoed_list_of_names_is_no_answer_even_when_cut_off():
    assert parse_labels(", ".join(PRIMITIVES[:9])) == set()
    assert parse_labels(", ".join(PRIMITIVES) + "\n\npan-left") == {"pan-left"}


def test_an_invented_later_turn_is_ignored():
    assert parse_choice("B\nUser: and the next clip?\nAssistant: C", OPTIONS) == "B"


def test_twin_options_cannot_be_told_apart_by_text():
    assert parse_choice("pan left", ["pan left", "Pan-Left", "static", "tilt up"]) is None
    assert parse_choice("a dog", ["a dog", "A dog.", "a cat", "a cow"]) is None


@pytest.mark.parametrize("options", [OPTIONS[:3], [*OPTIONS, "tilt up"], "ABCD"])
def test_there_must_be_four_options(options):
    with pytest.raises(ValueError, match="4 option"):
        parse_choice("A", options)


def test_length_is_limited():
    assert parse_choice("B".rjust(MOST_CHARACTERS), OPTIONS) == "B"
    for parse in (parse_labels, lambda reply: parse_choice(reply, OPTIONS)):
        with pytest.raises(InputError, match="1,000,000"):
            parse("B".rjust(MOST_CHARACTERS + 1))


@pytest.mark.parametrize("opening", ["B\n\n", "Answer: B\n\nExplanation: ", "The answer is (B) truck left. "])
def test_an_answer_holds_through_pages_that_weigh_the_other_options(opening):
    pages = " ".join(f"Frame {number} shows parallax, unlike a pan left (A)." for number in range(300))
    assert parse_choice(opening + pages, ["pan left", "truck left", "pan right", "static"]) == "B"
