"""Time a harness run without a model, and the reports, at the release's test size and at ten times that.

Commands are timed as whole processes. The scikit-learn loop is timed on a sample of its resamples.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import accuracy_score, f1_score
from workload import MODELS, write_release, write_runs

from lmms_eval_tasks import PRIMITIVES
from lmms_eval_tasks.data.sources import load_clips

BIN = Path(sys.executable).parent
RENDERED = 300
RESAMPLES = 1000  # Of the bootstrap that one would otherwise write.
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


def harness(data: Path) -> Cost:
    os.environ["CAMERAMOTION_DATA"] = str(data)
    output = ("--log_samples", "--output_path", data.with_name("logs"))
    return run(BIN / "lmms-eval", "--model", "dummy", "--tasks", "cameramotion", *output)


def sklearn_bootstrap(gold: np.ndarray, metrics: list[Callable[..., float]]) -> float:
    """Seconds a model for the intervals of those metrics, by a loop over scikit-learn."""
    rng = np.random.default_rng(0)
    predicted = rng.permutation(gold)

    def resample(_: int) -> None:
        rows = rng.integers(len(gold), size=len(gold))
        for metric in metrics:
            metric(gold[rows], predicted[rows])

    resample(0)
    return each(resample, range(RESAMPLES // 10)).seconds * 10


def harness_runs(work: Path, manifest: Path, count: int) -> Path:
    """A run on 4 clips is nearly all start-up. The two sizes take turns, so that they share the machine's load."""
    data, tiny = (write_release(manifest, work / f"release-{n}", n) for n in (count, 4))
    harness(tiny)
    cold = harness(data)
    floor, warm = map(min, zip(*((harness(tiny), harness(data)) for _ in range(4)), strict=True))
    show("`lmms-eval`, first run", cold, "the same on 4 clips", floor.seconds)
    show("`lmms-eval`, later runs", warm, "the same on 4 clips", floor.seconds)
    return data


def reports(work: Path, data: Path, gold: np.ndarray) -> None:
    runs = write_runs(data, work / "runs")
    one, page = runs / f"model-{MODELS - 1}", ("--html", work / "page.html")
    f1_scores = (partial(f1_score, average=average, zero_division=0) for average in ("macro", "weighted"))
    multi_label = sklearn_bootstrap(gold, [accuracy_score, *f1_scores])
    both = multi_label + sklearn_bootstrap(np.arange(len(gold)) % 4, [accuracy_score])
    for name, arguments, loop, tries in (
        ("`score`, 1 model", ("score", one), both, 3),
        (f"`compare`, {MODELS} models", ("compare", runs), MODELS * both, 3),
        ("`compare --html`, first run", ("compare", runs, *page), MODELS * both, 1),
    ):
        show(name, min(run(BIN / "cameramotion", *arguments) for _ in range(tries)), "a scikit-learn loop", loop)
    print(f"| the page is {page[1].stat().st_size / 1e6:.1f} MB | | | | | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1228, 12280])
    for count in parser.parse_args().sizes:
        print(f"\n| {count:,} clips | seconds | peak MB | baseline | its seconds | times as fast |\n{'|---' * 6}|")
        with tempfile.TemporaryDirectory() as scratch:
            work = Path(scratch)
            os.environ.update(HF_HOME=str(work / "cache"), HF_HUB_OFFLINE="1")
            run(BIN / "cameramotion", "render", work / "set", "--clips", RENDERED, "--seed", 77)
            data = harness_runs(work, work / "set" / "clips.jsonl", count)
            gold = np.array([[name in clip.labels for name in PRIMITIVES] for clip in load_clips(str(data)).clips])
            reports(work, data, gold)


if __name__ == "__main__":
    main()
