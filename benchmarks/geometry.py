"""The reference model's accuracy, and its speed beside shotdrift 0.2.2 (pip install shotdrift==0.2.2).

python benchmarks/geometry.py [--clips 100] [--seed 300] [--hard | --multicam] [--frames 8]    rendered clips
python benchmarks/geometry.py clips.jsonl                                                      any manifest
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from pathlib import Path


def benchmark(manifest: Path, frames: int, timed: int) -> None:
    import numpy as np

    from lmms_eval_tasks.data.frames import decode
    from lmms_eval_tasks.data.manifest import read_manifest
    from lmms_eval_tasks.geometry import best_option, measure
    from lmms_eval_tasks.motion.taxonomy import LETTERS
    from lmms_eval_tasks.replies import parse_labels

    systems = {}
    if timed:
        import shotdrift

        systems = {"shotdrift": shotdrift.measure_frames, "cameramotion_geometry": measure}

    clips, right, spent = read_manifest(manifest, frames=frames).clips, Counter(), Counter()
    for number, clip in enumerate(clips):
        pixels = np.array([decode(picture.read()) for picture in clip.pictures])
        measured, options = measure(pixels), list(map(parse_labels, clip.options))
        right["exact label sets"] += measured.labels == set(clip.labels)
        right["questions"] += best_option(measured, options) == LETTERS.index(clip.answer)
        if number < timed:  # Taking turns, the systems share any load on the machine.
            for name, system in systems.items():
                start = time.process_time()
                system(pixels)
                spent[name] += time.process_time() - start

    for name, count in right.items():
        print(f"{name:22}{count / len(clips):7.1%}  ({count} of {len(clips)})")
    for name, seconds in spent.items():
        each = 1000 * seconds / min(timed, len(clips))
        print(f"{name:22}{each:7.1f} ms a clip  ({spent['shotdrift'] / seconds:.1f} x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifest", nargs="?", type=Path)
    parser.add_argument("--clips", type=int, default=100)
    parser.add_argument("--seed", type=int, default=300)
    parser.add_argument("--hard", action="store_true")
    parser.add_argument("--multicam", action="store_true")
    parser.add_argument("--frames", type=int, default=8)
    parser.add_argument("--timed", type=int, default=50, help="how many clips to time; 0 needs no shotdrift")
    given = parser.parse_args()

    # One core, chosen before NumPy and OpenCV count their threads: that is why the imports come late.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    from lmms_eval_tasks.data.demo import render_set

    with tempfile.TemporaryDirectory() as scratch:
        recipe = given.clips, given.seed, given.hard, given.multicam, given.frames
        benchmark(given.manifest or render_set(Path(scratch), *recipe), given.frames, given.timed)


if __name__ == "__main__":
    main()
