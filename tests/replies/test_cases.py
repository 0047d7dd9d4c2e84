"""Model-written, model-labelled replies, by kind."""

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


@pytest.mark.parametrize("cases", by_kind("choice.jsonl"))
def test_choice(cases):
    misread = [case["reply"] for case in cases if parse_choice(case["reply"], case["options"]) != case["expected"]]
    assert misread == []


@pytest.mark.parametrize("cases", by_kind("labels.jsonl"))
def test_labels(cases):
    misread = [case["reply"] for case in cases if parse_labels(case["reply"]) != set(case["expected"])]
    assert misread == []
