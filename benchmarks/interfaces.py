"""Time everything that users call beside its baseline, at the release's test size and at ten times that.

Commands are timed as whole processes. Work that repeats for each clip or resample is timed on a sample. Needs ffmpeg.
"""

import argparse
import os
import random
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import accuracy_score, f1_score
from workload import MODELS, reply, write_release, write_runs

from cameramotion_cls import utils as cls
from cameramotion_vqa import utils as vqa
from lmms_eval_tasks import PRIMITIVES, macro_f1, parse_choice, parse_labels
from lmms_eval_tasks.analysis.intervals import RESAMPLES
from lmms_eval_tasks.data.sources import load_clips

BIN = Path(sys.executable).parent
SAMPLE = 30
# A child's peak memory starts at its parent's, so commands are started from this small one.
LAUNCHER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float | None = None


def run(*command: object) -> Cost:
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-S", "-c", LAUNCHER, *map(str, command)], capture_output=True, text=True)
    if done.returncode or "Traceback" in done.stderr:
        sys.exit(done.stderr)
    return Cost(time.perf_counter() - start, float(done.stdout))


def each(work: Callable[[Any], object], items: Iterable[Any]) -> Cost:
    start = time.perf_counter()
    for item in items:
        work(item)
    return Cost(time.perf_counter() - start)


def show(what: str, cost: Cost, baseline: str, seconds: float) -> None:
    memory, ratio = f"{cost.megabytes:.0f}" if cost.megabytes else "", seconds / cost.seconds
    speed = f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2f}"
    print(f"| {what} | {cost.seconds:.3g} | {memory} | {baseline} | {seconds:,.4g} | {speed} |", flush=True)


def harness(data: Path, tasks: str = "cameramotion", *options: str) -> Cost:
    os.environ["CAMERAMOTION_DATA"] = str(data)
    output = ("--log_samples", "--output_path", data.with_name("logs"))
    return run(BIN / "lmms-eval", "--model", "dummy", "--tasks", tasks, *output, *options)


def ffmpeg_recipe(shard: Path, folder: Path) -> float:
    """Seconds a clip to unpack its frames and make an mp4 of them, as a conventional video task must."""
    with tarfile.open(shard) as tar:
        members = tar.getmembers()

        def convert(clip: int) -> None:
            frames = members[8 * clip : 8 * clip + 8]
            tar.extractall(folder, frames, filter="data")
            name = folder / frames[0].name.partition(".")[0]
            encode = ["-framerate", "8", "-i", f"{name}.%d.jpg", "-pix_fmt", "yuv420p", f"{name}.mp4"]
            subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *encode], check=True)

        return each(convert, range(SAMPLE)).seconds / SAMPLE


def sklearn_bootstrap(gold: np.ndarray, metrics: list[Callable[..., float]]) -> float:
    """Seconds a model for the intervals of those metrics, by a loop over scikit-learn."""
    rng = np.random.default_rng(0)
    predicted = rng.permutation(gold)

    def resample(_: int) -> None:
        rows = rng.integers(len(gold), size=len(gold))
        for metric in metrics:
            metric(gold[rows], predicted[rows])

    resample(0)
    return each(resample, range(RESAMPLES // 50)).seconds * 50


def data_and_harness(work: Path, count: int) -> Path:
    rendering = run(BIN / "cameramotion", "render", work / "set", "--clips", count, "--seed", 77)
    data, tiny = (write_release(work / "set" / "clips.jsonl", work / f"release-{n}", n) for n in (count, 4))
    recipe = ("unpack, ffmpeg", count * ffmpeg_recipe(data / "test-000000.tar", work / "unpacked"))
    show("`render`", rendering, *recipe)
    show("`prepare`, cold", run(BIN / "cameramotion", "prepare", "--data", data), *recipe)
    show("`prepare`, warm", run(BIN / "cameramotion", "prepare", "--data", data), *recipe)
    clips = load_clips(str(data))
    for name, task, form in (
        ("8 images", cls.TASK, "frames"),
        ("an mp4, cold", cls.TASK, "video"),
        ("8 mirrored images", cls.TASK.vary("mirror"), "frames"),
        ("8 images with a distractor", cls.TASK.vary("distractor"), "frames"),
    ):
        docs = task.docs(clips, form)[:: max(1, count // 300)]
        show(f"shards to {name}", Cost(each(cls.doc_to_visual, docs).seconds / len(docs) * count), *recipe)

    os.environ["HF_HOME"] = str(work / "cold-cache")
    harness(tiny)
    cold = harness(data)
    turns = ((harness(tiny), harness(data), harness(data, "cameramotion", "--limit=8")) for _ in range(4))
    floor, warm, limited = map(min, zip(*turns, strict=True))
    show("harness, both tasks, cold", cold, "4 clips, warm", floor.seconds)
    show("harness, both tasks, warm", warm, "4 clips, warm", floor.seconds)
    show("harness, `--limit 8`", limited, "4 clips, warm", floor.seconds)
    show("harness, six probes", harness(data, "cameramotion_probes"), "both tasks, warm", warm.seconds)
    for state in ("cold", "warm"):
        show(f"harness, guided, {state}", harness(data, "cameramotion_guided"), "both tasks, warm", warm.seconds)
    return data


def reports(work: Path, data: Path, gold: np.ndarray) -> None:
    runs = write_runs(data, work / "runs")
    one, page = runs / f"model-{MODELS - 1}", ("--html", work / "page.html")
    f1_scores = (partial(f1_score, average=average, zero_division=0) for average in ("macro", "weighted"))
    multi_label = sklearn_bootstrap(gold, [accuracy_score, *f1_scores])
    both = multi_label + sklearn_bootstrap(np.arange(len(gold)) % 4, [accuracy_score])
    for name, arguments, loop, tries in (
        ("`score`", ("score", one), both, 3),
        ("`submit`", ("submit", one, "--out", work / "submission"), both, 3),
        ("`verify`", ("verify", work / "submission" / "submission.json"), both, 3),
        ("`compare`, multi-label task", ("compare", runs, "--task", "cls"), MODELS * multi_label, 3),
        ("`compare`, both tasks", ("compare", runs), MODELS * both, 3),
        ("`compare --html`, cold", ("compare", runs, *page), MODELS * both, 1),
        ("`compare --html`, warm", ("compare", runs, *page), MODELS * both, 1),
    ):
        show(name, min(run(BIN / "cameramotion", *arguments) for _ in range(tries)), "scikit-learn loop", loop)
    print(f"| the page is {page[1].stat().st_size / 1e6:.1f} MB | | | | | |")


def functions(data: Path, gold: np.ndarray) -> None:
    from lmms_eval.tasks._task_utils.mcq_extract import extract_mcq_answer

    clips, rng = load_clips(str(data)), random.Random(0)
    choices = [(reply(doc, n % MODELS, rng), doc["options"]) for n, doc in enumerate(vqa.TASK.docs(clips, "frames"))]
    lists = [reply(doc, n % MODELS, rng) for n, doc in enumerate(cls.TASK.docs(clips, "frames"))]
    extractor = ("lmms-eval's extractor", each(extract_mcq_answer, [text for text, _ in choices]).seconds)
    show("`parse_choice`", each(lambda pair: parse_choice(*pair), choices), *extractor)
    show("`parse_labels`", each(parse_labels, lists), *extractor)
    guesses = [np.roll(gold, shift, 0) for shift in range(20)]
    reference = each(lambda guess: f1_score(gold, guess, average="macro", zero_division=0), guesses)
    show("`macro_f1`, 20 calls", each(lambda guess: macro_f1(gold, guess), guesses), "scikit-learn", reference.seconds)


def labelling(work: Path, count: int) -> None:
    """One video with a second for every tenth clip, which makes 2 and 20 minutes."""
    video, frames = work / "long.mp4", ("-pattern_type", "glob", "-i", work / "set" / "clips" / "*" / "*.jpg")
    run("ffmpeg", "-nostdin", "-framerate", 8, *frames, "-t", count // 10, "-preset", "veryfast", video)
    show(f"`label`, {count // 10} s of video", run(BIN / "cameramotion", "label", video), "playing it", count // 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1228, 12280])
    for count in parser.parse_args().sizes:
        print(f"\n| {count:,} clips | seconds | peak MB | baseline | its seconds | times as fast |\n{'|---' * 6}|")
        with tempfile.TemporaryDirectory() as scratch:
            work = Path(scratch)
            os.environ.update(HF_HOME=str(work / "cache"), HF_HUB_OFFLINE="1")
            data = data_and_harness(work, count)
            gold = np.array([[name in clip.labels for name in PRIMITIVES] for clip in load_clips(str(data)).clips])
            reports(work, data, gold)
            functions(data, gold)
            labelling(work, count)


if __name__ == "__main__":
    main()
