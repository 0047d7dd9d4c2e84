"""A run is credited to the model that made it, and nothing secret is part of that."""

import json
import random
import string

import pytest
from support.files import perfect, read_jsonl, write_jsonl, write_run

from lmms_eval_tasks.runs.models import Command
from lmms_eval_tasks.runs.samples import run_note

PLACES = [
    "api_key={}",
    "authorization=Bearer {}",
    "cookie=theme=dark; session={}",
    'headers={{"X-Pass":"{}"}}',
    "aws_access_key_id={}",
    'extra_body={{"a":1,"b":{{"c":["{}"]}}}}',
    "extra_body={{'a':1,'key':'{}'}}",
    "base_url=https://me:{}@lab.test/v1",
    "base_url=https://lab.test/v1?code={}",
    "never_heard_of={}",
    "system_prompt=Don't guess,api_key={}",
]


def run_with(arguments, **config):
    return Command.from_config({"model": "openai", "model_args": arguments} | config)


@pytest.mark.parametrize("place", PLACES)
def test_a_secret_is_neither_part_of_a_model_nor_left_in_a_reply(place):
    rng = random.Random(place)
    for alphabet in (string.ascii_lowercase, string.digits, string.ascii_letters + string.digits + "-_"):
        secret = "".join(rng.choices(alphabet, k=rng.randrange(10, 60)))
        for name in ("model_version=m,", ""):
            command = run_with(name + place.format(secret))
            assert secret not in str(command.model)
            assert command.secrets.remove(f"Bad key: '{secret}'. Answer: B") == "Bad key: '[removed]'. Answer: B"


def test_a_key_that_an_error_cuts_short_is_removed_and_an_answer_is_not():
    secrets = run_with(
        "api_key=sk-0123456789abcdefghij,hint=counterclockwise,stop=</think>,prefix=Answer:,password=letmein"
    ).secrets
    assert secrets.remove("bad key sk-0123456789abc") == "bad key [removed]"
    assert (
        secrets.remove("letmein </think> Answer: arc-counterclockwise")
        == "[removed] </think> Answer: arc-counterclockwise"
    )


@pytest.mark.parametrize(
    ("first", "second", "is_one_model"),
    [
        ("num_image_token=64", "num_image_token=256", False),
        ("adapter=a", "adapter=b", False),
        ('extra_body={"lora":"a","api_key":"k"}', 'extra_body={"lora":"b","api_key":"k"}', False),
        ('extra_body={"lora":"a","api_key":"k"}', 'extra_body={"api_key":"new","lora":"a"}', True),
        ("api_key=old,base_url=http://a,timeout=5", "api_key=new,base_url=http://b", True),
        ("seed=1,thinking=true", "seed=2,thinking=True", True),
    ],
)
def test_what_makes_another_model(first, second, is_one_model):
    assert (run_with(f"model=m,{first}").model == run_with(f"model=m,{second}").model) == is_one_model


def test_what_is_safe_is_published_whole():
    safe = {"system_prompt": "Answer with A/B/C/D only, please", "max_pixels": "602112", "dtype": "bfloat16"}
    model = run_with(",".join(map("=".join, safe.items())) + ",pretrained=/runs/epoch=3").model
    assert model.public_arguments() == safe | {"pretrained": "epoch=3"}


def test_two_runs_that_share_a_second_and_a_file_keep_their_own_arguments(data, tmp_path, command):
    lines = []
    for pixels, reply in ((100, perfect), (200, lambda doc: "I cannot tell.")):
        arguments = f"model_version=m,max_pixels={pixels}"
        samples = write_run(tmp_path, data, "m", reply, model_args=arguments)
        rows = read_jsonl(samples)
        for row in rows:
            row["answer_accuracy"]["run"] = run_note(run_with(arguments).model)
        lines.append(rows)
    write_jsonl(samples, [row for pair in zip(*lines, strict=True) for row in pair])
    entries = command("score", tmp_path, "--format", "json")
    scores = {entry["arguments"]["max_pixels"]: entry["metrics"]["answer_accuracy"]["value"] for entry in entries}
    assert scores == {"100": 1, "200": 0}


def test_older_samples_are_not_credited_by_another_runs_results_file(data, tmp_path, command):
    write_run(tmp_path / "folder", data, "other", perfect)
    [results] = tmp_path.rglob("*_results.json")
    results.write_text(json.dumps(json.loads(results.read_text()) | {"configs": {"cameramotion_cls": {}}}))
    assert command("score", tmp_path, "--format", "json")[0]["model"] == "folder"


def test_a_key_is_known_by_its_looks_where_the_arguments_do_not_show_it():
    remove = run_with("api_key=[REDACTED]").secrets.remove
    assert remove("Got Bearer opensesame and Basic bWU6cHdaWg==.") == "Got Bearer [removed] and Basic [removed]."
    assert remove("Basic cinematography calls it B.") == "Basic cinematography calls it B."
