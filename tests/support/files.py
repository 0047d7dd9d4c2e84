"""Small data sets and runs, written as real files."""

import hashlib
import io
import json
import random
import tarfile

import numpy as np
from PIL import Image

from cameramotion_cls import utils as cls
from cameramotion_vqa import utils as vqa
from lmms_eval_tasks.data.sources import load_clips
from lmms_eval_tasks.tasks.variants import BUILT_IN

OPTIONS = ["pan left", "Pedestal up and tilt down", "static", "roll cw, dolly in"]
LABELS = [["pan-left"], ["tilt-down", "crane-up"], ["static"], ["roll-clockwise", "dolly-in"]]
STEM = "Identify the camera motion depicted in the video using standard cinematographic terminology."
QUESTION = f"{STEM}\nOptions:\n" + "\n".join(f"({letter}) {text}" for letter, text in zip("ABCD", OPTIONS, strict=True))


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def grey_jpeg(level, size=(32, 32)):
    file = io.BytesIO()
    Image.new("RGB", size, (level,) * 3).save(file, "JPEG")
    return file.getvalue()


def levels(frames):
    """Which frames these are, where frame n was filled with grey 10 n."""
    return [round(np.asarray(frame).mean() / 10) for frame in frames]


def clip_id(number):
    return hashlib.sha256(str(number).encode()).hexdigest()[:32]


def write_release(folder, frames=8, **splits):
    """Files of the release's shape. Clip n's answer is letter n modulo 4, in one of three spellings."""
    folder.mkdir(parents=True, exist_ok=True)
    rows, pictures = [], [grey_jpeg(10 * index) for index in range(frames)]
    for split, count in splits.items():
        with tarfile.open(folder / f"{split}-000000.tar", "w") as tar:
            for number in range(len(rows), len(rows) + count):
                for index in sorted(range(frames), key=str):
                    member = tarfile.TarInfo(f"{clip_id(number)}.frame{index}.jpg")
                    member.size = len(pictures[index])
                    tar.addfile(member, io.BytesIO(pictures[index]))
                letter = "ABCD"[number % 4]
                answer = [letter, f"({letter})", f"({letter}) {OPTIONS[number % 4]}"][number % 3]
                turns = [{"from": "human", "value": f"<video>\n{QUESTION}"}, {"from": "gpt", "value": answer}]
                rows.append({"video": f"clips/{clip_id(number)}.mp4", "conversations": turns})
    write_jsonl(folder / "cam-motion.jsonl", rows)
    return folder


def write_manifest(folder, labels):
    """A clip for each label set. They share one folder of frames."""
    (folder / "frames").mkdir(parents=True, exist_ok=True)
    for index in range(8):
        (folder / "frames" / f"{index}.jpg").write_bytes(grey_jpeg(10 * index))
    rows = [{"id": f"c{number}", "video": "frames", "labels": sorted(names)} for number, names in enumerate(labels)]
    return write_jsonl(folder / "clips.jsonl", rows)


def perfect(doc):
    return doc["gold"]


def right_with_chance(chance, seed=0):
    rng = random.Random(seed)
    return lambda doc: doc["gold"] if rng.random() < chance else "I cannot tell."


def write_run(folder, data, model, reply, task="vqa", only=slice(None), stamp="20270101_000000", **config):
    """The harness's output for a model that replies `reply(doc)`, made by the task's own functions."""
    kind, _, variant = task.partition("_")
    utils = {"vqa": vqa, "cls": cls}[kind]
    clips, facts = load_clips(str(data), frames=config.pop("frames", 8)), config.pop("facts", lambda doc: {})
    settings = config.pop("form", "frames"), config.pop("cues", None), config.pop("prompt", None)
    docs = [doc | facts(doc) for doc in utils.TASK.vary(BUILT_IN[variant]).docs(clips, *settings)]
    replies = {position: reply(doc) for position, doc in list(enumerate(docs))[only]}
    rows = [
        {"doc_id": n, "filtered_resps": text, **utils.process_results(docs[n], [text])} for n, text in replies.items()
    ]
    samples = write_jsonl(folder / f"{stamp}_samples_cameramotion_{task}.jsonl", rows)
    config = {"model": "openai", "model_args": f"model_version={model}"} | config
    (folder / f"{stamp}_results.json").write_text(json.dumps({"config": config}))
    return samples
