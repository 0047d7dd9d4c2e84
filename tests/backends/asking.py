"""Runs of the real harness and backends on tiny clips, each of one grey that says which clip it is."""

import base64
import io
import json
from argparse import Namespace
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from lmms_eval import evaluator
from lmms_eval.tasks import TaskManager
from PIL import Image
from support.servers import as_json, serving

from lmms_eval_tasks.harness.registration import FOLDERS

BOTH = ["cameramotion_vqa", "cameramotion_cls"]
EIGHT_QUESTIONS = [*BOTH, "cameramotion_vqa_circular", "cameramotion_vqa_guided", "cameramotion_cls_guided"]
GREY_STEP = 4
OTHER_TASK = """
task: sums
dataset_path: json
dataset_kwargs: {{data_files: {{test: {file}}}}}
test_split: test
output_type: generate_until
doc_to_text: question
doc_to_target: question
metric_list: [{{metric: exact_match, aggregation: mean, higher_is_better: true}}]
"""


def grey_clips(folder, count):
    rows = []
    for clip in range(count):
        (folder / str(clip)).mkdir(parents=True)
        for frame in range(2):
            Image.new("RGB", (32, 32), (clip * GREY_STEP,) * 3).save(folder / str(clip) / f"{frame}.png")
        rows.append({"id": f"{clip:02}", "video": str(clip), "labels": ["pan-left"]})
    (folder / "clips.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return folder / "clips.jsonl"


def other_task(folder):
    """A folder with a task of five questions that has nothing to do with ours."""
    folder.mkdir()
    (folder / "sums.jsonl").write_text("".join(f'{{"question": "{number} + 1?"}}\n' for number in range(5)))
    (folder / "sums.yaml").write_text(OTHER_TASK.format(file=folder / "sums.jsonl"))
    return folder


def clip_in(messages):
    """None if the request has no picture."""
    first = messages[-1]["content"][0]
    if first["type"] == "text":
        return None
    image = Image.open(io.BytesIO(base64.b64decode(first["image_url"]["url"].partition(",")[2])))
    return round(image.getpixel((0, 0))[0] / GREY_STEP)


def run(model, arguments="", tasks=BOTH, output=None, include=(), **options):
    """The replies of each task by clip. `output` is --output_path, where only the journal is written."""
    folders = [str(folder) for folder in (*FOLDERS, *include)]
    results = evaluator.simple_evaluate(
        model=model,
        model_args=arguments,
        tasks=list(tasks),
        task_manager=TaskManager("ERROR", folders, False, None),
        bootstrap_iters=0,
        cli_args=Namespace(output_path=output, process_with_media=False),
        **options,
    )
    samples = results["samples"] if results else {}
    return {
        task: [(int(row["doc"].get("id", -1)), row["filtered_resps"][0]) for row in rows]
        for task, rows in samples.items()
    }


def all_match(replies):
    """Whether each item got the reply that was given to its own frames."""
    return bool(replies) and all(reply == f"clip {clip}" for rows in replies.values() for clip, reply in rows)


def journalled(output):
    return sum(len(file.read_text().splitlines()) for file in Path(output, "journal").glob("*.jsonl"))


class Down(Exception):
    """Raised by a stand-in model, it makes the server refuse the request."""


@contextmanager
def api(model=lambda clip: f"clip {clip}", status=400):
    """A server that replies `model(clip)`. Yields its arguments, and a log of ("asked" or "answered", clip)."""
    log = []

    def respond(method, path, body):
        clip = clip_in(json.loads(body)["messages"])
        log.append(("asked", clip))
        try:
            message = {"role": "assistant", "content": model(clip)}
        except Down as error:
            return as_json({"error": {"message": str(error)}}, status)
        log.append(("answered", clip))
        usage = {"prompt_tokens": 1, "completion_tokens": 1}
        return as_json({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage})

    with serving(respond) as address:
        yield f"base_url={address},api_key=none,retry_backoff_s=0", log


def stub_vllm(patch):
    """Replace vLLM's engine. Returns the list to which it adds the clips of each batch."""
    batches = []

    def chat(messages, **_):
        batches.append([clip_in(each) for each in messages])
        return [SimpleNamespace(outputs=[SimpleNamespace(text=f"clip {clip}")]) for clip in batches[-1]]

    patch.setattr("lmms_eval.models.simple.vllm.LLM", lambda **_: SimpleNamespace(chat=chat))
    patch.setattr("lmms_eval.models.chat.vllm.SamplingParams", dict)
    return batches
