"""Measure the reply parsers: on unseen replies, on the regression cases, on any labelled captions, and for speed.

docs/replies.md gives the format and the origin of the captions.
"""

import argparse
import json
import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lmms_eval_tasks.replies import MOST_CHARACTERS, PARSER_VERSION, parse_choice, parse_labels

CASES = Path(__file__).parents[1] / "tests" / "replies"
OPTIONS = ["pan left", "truck left", "pan right", "static"]
ROUNDS = 5
ENDINGS = {"then an answer": ". So the answer is (B) truck left.", "and no answer": "."}
THOUGHTS = [  # Each has a mention to judge, which is what costs time. The number keeps any two from being alike.
    "In frame {} the camera might be panning left, which would be option A.",
    "But the post moves {} pixels more than the wall, so the camera could be trucking left.",
    "Option B would need a parallax of about {} pixels.",
    "The {} trees are static while the view slides to the left.",
]


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def report_cases(title: str, choices: list[dict[str, Any]], labels: list[dict[str, Any]]) -> None:
    letters = [(parse_choice(case["reply"], case["options"]), case["expected"]) for case in choices]
    right = sum(letter == expected for letter, expected in letters)
    wrong = sum(letter not in (None, expected) for letter, expected in letters)
    print(f"{title} choices: {right:,} of {len(choices):,} right, {wrong} with a wrong letter")
    sets = [(parse_labels(case["reply"]), set(case["expected"])) for case in labels]
    exact = sum(parsed == expected for parsed, expected in sets)
    wrong = sum(not parsed <= expected for parsed, expected in sets)
    print(f"{title} labels: {exact:,} of {len(labels):,} exact, {wrong} with a wrong label")


def report_captions(captions: list[dict[str, Any]]) -> None:
    """A primitive that is marked neither yes nor no counts for nothing."""
    found = wrong = present = 0
    for row in captions:
        labels = parse_labels(row["caption"])
        found += len(labels & set(row["yes"]))
        wrong += len(labels & set(row["no"]))
        present += len(row["yes"])
    print(f"{len(captions):,} captions: precision {share(found, found + wrong)}, recall {share(found, present)}")


def share(part: int, whole: int) -> str:
    return f"{part / whole:.3f} ({part} of {whole})" if whole else "undefined"


def untagged_reasoning(characters: int, conclusion: str, rng: random.Random) -> str:
    thoughts = (rng.choice(THOUGHTS).format(rng.randrange(1000)) for _ in range(characters // min(map(len, THOUGHTS))))
    return " ".join(thoughts)[: characters - len(conclusion)] + conclusion


def milliseconds(parse: Callable[[str], object], replies: Sequence[str]) -> float:
    """The mean CPU time for one reply, in the quickest round."""
    rounds = []
    for _ in range(ROUNDS):
        start = time.process_time()
        for reply in replies:
            parse(reply)
        rounds.append(time.process_time() - start)
    return min(rounds) / len(replies) * 1000


def report_speed(choices: list[dict[str, Any]], labels: list[dict[str, Any]]) -> None:
    rng = random.Random(0)
    rows = {
        "a bare letter, or a plain list": (["B"] * 1000, ["pan-left, tilt-up"] * 1000),
        "one sentence": (["The answer is B."] * 1000, ["The camera pans left."] * 1000),
        "the regression cases": ([case["reply"] for case in choices], [case["reply"] for case in labels]),
    }
    for characters, count in ((8_000, 40), (30_000, 40), (MOST_CHARACTERS, 4)):
        for ending, conclusion in ENDINGS.items():
            replies = [untagged_reasoning(characters, conclusion, rng) for _ in range(count)]
            rows[f"{characters:,} characters of untagged reasoning, {ending}"] = (replies, replies)
    print("\n| reply | `parse_choice`, ms | `parse_labels`, ms |\n|---|---|---|")
    for name, (for_choice, for_labels) in rows.items():
        choice = milliseconds(partial(parse_choice, options=OPTIONS), for_choice)
        print(f"| {name} | {choice:.2g} | {milliseconds(parse_labels, for_labels):.2g} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captions", nargs="*", type=Path, help="JSON Lines with the keys caption, yes and no")
    paths = parser.parse_args().captions
    choices, labels = read_jsonl(CASES / "choice.jsonl"), read_jsonl(CASES / "labels.jsonl")
    print(f"parser {PARSER_VERSION}")
    report_cases("unseen", read_jsonl(CASES / "unseen_choice.jsonl"), read_jsonl(CASES / "unseen_labels.jsonl"))
    report_cases("regression", choices, labels)
    for path in paths:
        report_captions(read_jsonl(path))
    report_speed(choices, labels)


if __name__ == "__main__":
    main()
