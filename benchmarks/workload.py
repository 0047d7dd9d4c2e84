"""What the benchmarks work on: rendered clips packed as the release is, and the logs of 20 made-up models."""

import hashlib
import json
import random
import tarfile
from itertools import cycle, islice
from pathlib import Path

from cameramotion_cls import utils as cls
from cameramotion_vqa import utils as vqa
from lmms_eval_tasks.data.questions import option_text, question_text
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.motion.taxonomy import LETTERS, valid_sets
from lmms_eval_tasks.runs.models import Model
from lmms_eval_tasks.runs.samples import run_note
from lmms_eval_tasks.tasks.task import Doc

MODELS = 20
SHARD_CLIPS = 1000
LABEL_SETS = valid_sets(1) * 10 + valid_sets(2)
STYLES = (  # Each model keeps to one. The last two never repeat a reply, so no cache of parsed replies helps them.
    "{answer}",
    "{answer}.",
    "The answer is {answer}.",
    "<think>The wall shifts by {pixels} pixels, so I compare near and far things.</think>\n<answer>{answer}</answer>",
    "The background moves about {pixels} pixels over the clip while the person stays central.\n\nAnswer: {answer}",
)


def write_release(manifest: Path, folder: Path, count: int) -> Path:
    """The manifest's clips as a test split, repeated under new ids if there are too few."""
    folder.mkdir()
    lines = islice(cycle(manifest.read_text().splitlines()), count)
    rows = [json.loads(line) | {"id": str(number)} for number, line in enumerate(lines)]
    with (folder / "cam-motion.jsonl").open("w") as questions:
        for start in range(0, count, SHARD_CLIPS):
            with tarfile.open(folder / f"test-{start // SHARD_CLIPS:06d}.tar", "w", format=tarfile.USTAR_FORMAT) as tar:
                for row in rows[start : start + SHARD_CLIPS]:
                    clip_id = hashlib.sha256(row["id"].encode()).hexdigest()[:32]
                    for frame in sorted((manifest.parent / row["video"]).iterdir()):
                        tar.add(frame, f"{clip_id}.{frame.name}")
                    asked = {"from": "human", "value": f"<video>\n{question_text(row['options'])}"}
                    turns = [asked, {"from": "gpt", "value": row["answer"]}]
                    print(json.dumps({"id": clip_id, "conversations": turns}), file=questions)
    return folder


def reply(doc: Doc, model: int, rng: random.Random) -> str:
    guess = rng.choice(LETTERS) if doc["options"] else option_text(rng.choice(LABEL_SETS))
    answer = doc["gold"] if rng.random() < model / (MODELS + 5) else guess
    return STYLES[model % len(STYLES)].format(answer=answer, pixels=rng.randrange(10**6))


def write_runs(data: Path, folder: Path) -> Path:
    """Both tasks for each model, in the harness's layout."""
    clips, rng = load_clips(str(data)), random.Random(0)
    for utils in (vqa, cls):
        docs = utils.TASK.docs(clips, "frames")
        for model in range(MODELS):
            run = folder / f"model-{model}"
            run.mkdir(parents=True, exist_ok=True)
            identity = Model(run.name, "vllm", (("model", run.name),))
            libraries = dict.fromkeys(("lmms-eval", "torch", "transformers", "cameramotion-vqa-eval"), "1.0.0")
            noted = {"run": run_note(identity, seed="", data=str(data), libraries=libraries), "length": (20, 4096)}
            with (run / f"0_samples_{utils.TASK.name}.jsonl").open("w") as samples:
                for position, doc in enumerate(docs):
                    text = reply(doc, model, rng)
                    sample = {"doc_id": position, "filtered_resps": text, "input": utils.doc_to_text(doc)}
                    print(json.dumps(sample | utils.process_results(doc | noted, [text])), file=samples)
    return folder
