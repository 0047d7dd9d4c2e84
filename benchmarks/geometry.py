"""The reference model's accuracy, and its speed beside shotdrift 0.2.2 (pip install shotdrift==0.2.2; needs ffmpeg).

python benchmarks/geometry.py [--clips 100] [--seed 300] [--hard]    rendered clips
python benchmarks/geometry.py clips.jsonl                            a manifest of video files
"""

import argparse
import os
import resource
import tempfile
from collections.abc import Callable
from pathlib import Path


def cpu_seconds() -> float:
    """Children included, as shotdrift decodes in an ffmpeg process."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def benchmark(manifest: Path, scratch: Path, timed: int) -> None:
    import numpy as np

    from lmms_eval_tasks.data.manifest import read_manifest
    from lmms_eval_tasks.data.tables import read_rows
    from lmms_eval_tasks.data.video import read_video, write_video
    from lmms_eval_tasks.geometry import Measurement, best_option, label_video, measure
    from lmms_eval_tasks.motion.taxonomy import LETTERS
    from lmms_eval_tasks.replies import parse_labels

    def measure_file(video: Path) -> Measurement:
        return measure([np.asarray(frame) for frame in read_video(video)])

    rows, videos, exact, answered = read_rows(manifest), [], 0, 0
    for number, clip in enumerate(read_manifest(manifest).clips):
        video = manifest.parent / rows[clip.id].text("video")
        if video.is_dir():
            write_video(video := scratch / f"{number}.mp4", [picture.read() for picture in clip.pictures])
        videos.append(video)
        measured = measure_file(video)
        exact += measured.labels == set(clip.labels)
        answered += best_option(measured, list(map(parse_labels, clip.options))) == LETTERS.index(clip.answer)
    for name, right in (("exact label sets", exact), ("questions", answered)):
        print(f"{name:22}{right / len(videos):7.1%}  ({right} of {len(videos)})")
    if not timed:
        return

    import shotdrift

    systems: dict[str, Callable[[Path], object]] = {
        "shotdrift": lambda video: shotdrift.measure(str(video)),
        "read_video + measure": measure_file,
        "label_video": lambda video: list(label_video(video)),
    }
    spent = dict.fromkeys(systems, 0.0)
    for video in (videos := videos[:timed]):  # Taking turns, the systems share any load on the machine.
        for name, system in systems.items():
            start = cpu_seconds()
            system(video)
            spent[name] += cpu_seconds() - start
    for name, seconds in spent.items():
        print(f"{name:22}{1000 * seconds / len(videos):7.1f} ms a clip  ({spent['shotdrift'] / seconds:.1f} x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifest", nargs="?", type=Path)
    parser.add_argument("--clips", type=int, default=100)
    parser.add_argument("--seed", type=int, default=300)
    parser.add_argument("--hard", action="store_true")
    parser.add_argument("--timed", type=int, default=50, help="how many clips to time; 0 needs no shotdrift")
    arguments = parser.parse_args()

    # One core, chosen before NumPy, OpenCV and FFmpeg count their threads: that is why the imports come late.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    from lmms_eval_tasks.data.demo import render_set

    with tempfile.TemporaryDirectory() as scratch:
        manifest = arguments.manifest or render_set(Path(scratch), arguments.clips, arguments.seed, arguments.hard)
        benchmark(manifest, Path(scratch), arguments.timed)


if __name__ == "__main__":
    main()
