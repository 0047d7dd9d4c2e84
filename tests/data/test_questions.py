import random
from collections import Counter

import pytest
from support.files import write_manifest

from lmms_eval_tasks import parse_labels
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.motion.taxonomy import is_valid, valid_sets


@pytest.fixture(scope="module")
def golds():
    """Skewed, as real footage is: some label sets are many times as common as others."""
    rng = random.Random(0)
    pools = [rng.sample(valid_sets(size), 15) for size in (1, 2, 3)]
    return [gold for pool in pools for gold in rng.choices(pool, [1 / (rank + 2) for rank in range(15)], k=800)]


def test_text_only_strategies_stay_at_chance(golds, tmp_path):
    clips = load_clips(str(write_manifest(tmp_path, golds))).clips
    sets = Counter(golds)
    primitives = Counter(name for gold in golds for name in gold)
    strategies = {
        **{f"always {letter}": lambda n, _, n0=n0: n == n0 for n0, letter in enumerate("ABCD")},
        "longest": lambda n, options: len(str(sorted(options[n]))),
        "most frequent": lambda n, options: sets[options[n]],
        "least frequent": lambda n, options: -sets[options[n]],
        "most frequent primitives": lambda n, options: sum(primitives[name] for name in options[n]),
        "most central": lambda n, options: sum(len(options[n] & other) for other in options),
    }
    questions = [(list(map(parse_labels, clip.options)), "ABCD".index(clip.answer)) for clip in clips]
    for name, appeal in strategies.items():
        right = sum(max(range(4), key=lambda n: appeal(n, options)) == answer for options, answer in questions)
        assert right / len(clips) == pytest.approx(0.25, abs=0.03), name


@pytest.mark.parametrize("count", [1, 5, 200])
def test_options_are_distinct_valid_sets_of_the_answers_size(golds, tmp_path, count):
    for clip in load_clips(str(write_manifest(tmp_path, random.Random(1).sample(golds, count)))).clips:
        options = list(map(parse_labels, clip.options))
        assert options["ABCD".index(clip.answer)] == set(clip.labels) and len(set(options)) == 4
        assert all(is_valid(option) and len(option) == len(clip.labels) for option in options)
