"""The real `lmms-eval` command, and models whose behaviour is known."""

import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image

from support.files import read_jsonl, write_jsonl

BIN = Path(sys.executable).parent


FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["support.warm"])


def _run_warm(*arguments):
    from support import warm

    warm.run(*arguments)


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, folder, environment):
        self.log = tempfile.NamedTemporaryFile("r")  # noqa: SIM115
        self.process = FORKS.Process(target=_run_warm, args=(arguments, folder, environment, self.log.name))
        paths = os.pathsep.join([str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")])
        with mock.patch.dict(os.environ, PYTHONPATH=paths.strip(os.pathsep)):  # The server finds its modules by this.
            self.process.start()

    def send_signal(self, number):
        os.kill(self.process.pid, number)

    def kill(self):
        self.process.kill()

    def communicate(self, timeout):
        self.process.join(timeout)
        self.process.kill()
        self.returncode = self.process.exitcode
        with self.log:
            return self.log.read(), None


def start(output, data, *options, launcher=None, **settings):
    """From a folder outside the checkout, with no include path. With a `launcher`, in a process of its own."""
    output.mkdir(parents=True, exist_ok=True)
    settings = {name: str(value) for name, value in {"CAMERAMOTION_DATA": data, **settings}.items()}
    environment = os.environ | {"OPENAI_API_KEY": "unused"} | settings
    arguments = list(map(str, [*(launcher or ()), *options, "--log_samples", "--output_path", output]))
    if not launcher:
        return Forked(arguments, output, environment)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(arguments, cwd=output, env=environment, **pipes)


def evaluate(output, data, *options, **settings):
    """The metrics of each task in the newest results, and what was printed."""
    process = start(output, data, *options, **settings)
    printed = process.communicate(timeout=600)[0]
    assert process.returncode == 0 and "Traceback" not in printed, printed
    results = json.loads(max(output.rglob("*_results.json"), key=os.path.getmtime).read_text())["results"]
    return {task: {key.removesuffix(",none"): v for key, v in row.items()} for task, row in results.items()}, printed


def refusal(output, data, *options, **settings):
    """What a run printed that ended with an error."""
    process = start(output, data, *options, **settings)
    printed = process.communicate(timeout=600)[0]
    assert process.returncode == 1, printed
    return printed


def api(address, name="stand-in", threads=2, more=""):
    arguments = f"model_version={name},base_url={address}/v1,max_retries=1,num_concurrent={threads},{more}".strip(",")
    return "--model", "openai", "--model_args", arguments


def shrunk(manifest, folder):
    """A copy of a rendered set with small frames, which the harness sends faster."""
    for frame in manifest.parent.rglob("*.jpg"):
        copy = folder / frame.relative_to(manifest.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        Image.open(frame).resize((96, 96)).save(copy, quality=90)
    return write_jsonl(folder / manifest.name, read_jsonl(manifest))


def swapped(labels, *pairs):
    words = {a: b for pair in pairs for a, b in (pair, pair[::-1])}
    return ["-".join(words.get(word, word) for word in label.split("-")) for label in labels]


class Oracle:
    """A perfect model. It knows the clips' pixels, so it is right only if it gets the right 8 frames in order."""

    def __init__(self, manifest):
        self.known = []
        sideways = [("left", "right"), ("clockwise", "counterclockwise")]
        for row in read_jsonl(manifest):
            clip = np.array([Image.open(manifest.parent / row["video"] / f"{index}.jpg") for index in range(8)], int)
            backwards = swapped(row["labels"], *sideways, ("up", "down"), ("in", "out"))
            self.known += [(clip, row["labels"]), (clip[:, :, ::-1], swapped(row["labels"], *sideways))]
            self.known += [(clip[::-1], backwards), (clip[[0] * 8], ["static"])]

    def labels(self, frames):
        seen = np.array(frames, int)
        matches = [(abs(seen - clip) <= 2).all(-1).mean((1, 2)).min() for clip, _ in self.known]
        return self.known[np.argmax(matches)][1] if max(matches) > 0.9 else []

    def __call__(self, prompt, frames):
        labels = self.labels(frames) if len(frames) == 8 else []
        options = re.findall(r"^\(([A-D])\) (.*)", prompt, re.MULTILINE)
        if not options:
            return f"The camera does: {', '.join(labels)}."
        named = {letter: {part.replace(" ", "-") for part in re.split(", | and ", text)} for letter, text in options}
        letter = next((letter for letter in named if named[letter] == set(labels)), "A")
        return f"<think>Is it (D)?\n\nLet me look.</think>\nThe answer is ({letter})."
