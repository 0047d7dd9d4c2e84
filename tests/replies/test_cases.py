"""Model-written, model-labelled replies, by kind.

The rules were not fitted to the `unseen` files, which give the manual its figures. Cases marked `misread` in them are
left unanswered. Fitting a rule to one would make those figures too high.
"""

import json
from pathlib import Path

import pytest

from lmms_eval_tasks.replies import parse_choice, parse_labels


def by_kind(name):
    kinds = {}
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        kinds.setdefault(case["kind"], []).append(case)
    return [pytest.param(cases, id=kind) for kind, cases in kinds.items()]


@pytest.mark.parametrize("cases", by_kind("choice.jsonl") + by_kind("unseen_choice.jsonl"))
def test_choice(cases):
    parsed = [(case["reply"], parse_choice(case["reply"], case["options"])) for case in cases]
    assert parsed == [(case["reply"], None if case.get("misread") else case["expected"]) for case in cases]


@pytest.mark.parametrize("cases", by_kind("labels.jsonl") + by_kind("unseen_labels.jsonl"))
def test_labels(cases):
    parsed = [(case["reply"], parse_labels(case["reply"])) for case in cases]
    assert parsed == [(case["reply"], set() if case.get("misread") else set(case["expected"])) for case in cases]
