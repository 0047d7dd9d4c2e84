"""How often `import` gives the labels that true depths give, and how fast it and `label --pose-format` are.

python benchmarks/importing.py rendered [--clips 300] [--seed 500]
python benchmarks/importing.py footage VIDEO POSES DEPTHS [--start 0]    `matrix` poses; each frame's median depth
python benchmarks/importing.py speed
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
from scipy.spatial.transform import Rotation

from lmms_eval_tasks.data.synthetic import plan_shots, render
from lmms_eval_tasks.data.synthetic.multicam import plan_multicam
from lmms_eval_tasks.data.video import open_video
from lmms_eval_tasks.importing.manifest import import_videos
from lmms_eval_tasks.motion.poses import PoseFormat
from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.motion.trajectory import Trajectory

# The command prints its own peak memory, as `getrusage` would count that of its parent. Only Linux has this file.
COMMAND = """
import atexit, pathlib
from lmms_eval_tasks.cli import main
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text()))
main()
"""


def write_h264(path: Path, frames: Iterable[np.ndarray], fps: int, size: tuple[int, int] = (336, 336)) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=fps, options={"preset": "veryfast"})
        stream.width, stream.height = size
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        container.mux(stream.encode(None))


def report(name: str, videos: Path, poses: Path, truths: dict[str, Labels], scratch: Path) -> None:
    imported = import_videos([videos], scratch / "out", poses, PoseFormat.matrix)
    rows = map(json.loads, (scratch / "out" / "clips.jsonl").read_text().splitlines())
    marks = [set(row["labels"]) == truths[row["id"]] for row in rows if row["id"] in truths]
    print(f"{name:10} kept {len(marks)} of {len(truths)}, of which {sum(marks)} ({np.mean(marks):.1%}) are right")
    print(" " * 10, {doubt.name: count for doubt, count in imported.tally.left_out.items()})


def rendered(clips: int, seed: int, scratch: Path) -> None:
    """Each clip is a video of its own, so that none learns its lens from a neighbour."""
    plans = {
        "default": plan_shots(clips, seed),
        "hard": plan_shots(clips, seed, hard=True),
        "multicam": plan_multicam(clips, seed),
    }
    for name, shots in plans.items():
        (folder := scratch / name).mkdir()
        for number, shot in enumerate(shots):
            write_h264(folder / f"{number}.mp4", render(shot), fps=len(shot.poses))
            np.save(folder / f"{number}.npy", shot.poses)
        report(name, folder, folder, {f"{number}-0000": shot.labels for number, shot in enumerate(shots)}, folder)


def footage(video: Path, pose_file: Path, depth_file: Path, start: int, scratch: Path) -> None:
    times, poses, depths = open_video(video).times, np.loadtxt(pose_file).reshape(-1, 4, 4), np.loadtxt(depth_file)
    truths = {}
    for second in range(start, int(open_video(video).duration)):
        held = (second <= times) & (times < second + 1)
        motion = Trajectory(poses[held], times[held], float(np.median(depths[held]))).motion()
        truths[f"{video.stem}-{second:04d}"] = motion.paced(np.ptp(times[held])).labels()
    report(video.name, video, pose_file, truths, scratch)


def timed(name: str, played: int, *arguments: object) -> None:
    began, cpu_before = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run([sys.executable, "-c", COMMAND, *map(str, arguments)], capture_output=True, check=True)
    spent, cpu = time.perf_counter() - began, sum(os.times()[2:4]) - cpu_before
    peak = int(done.stdout.rpartition(b"VmHWM:")[2].split()[0]) // 1024
    print(f"{name:36}{spent:6.1f} s{cpu:6.1f} CPU s{peak:6} MiB{played / spent:8.0f} x playing speed", flush=True)


def speed(scratch: Path) -> None:
    for width, height, fps, seconds in (
        (336, 336, 15, 60),
        (336, 336, 15, 900),
        (1280, 1280, 15, 60),
        (1440, 1440, 30, 60),
    ):
        shot = replace(plan_multicam(4, seed=1, frames=fps)[3], defocus=0)  # An arc, played to and fro.
        order = list(islice(cycle([*range(fps), *reversed(range(fps))]), fps * seconds))
        frames, video, poses = render(shot), scratch / "long.mp4", scratch / "long.npy"
        write_h264(video, (frames[index] for index in order), fps, (width, height))
        np.save(poses, shot.poses[order])
        name = f"{seconds} s of {width} x {height} at {fps}"
        posed = ("--poses", poses, "--pose-format", "matrix")
        timed(name, seconds, "import", video, *posed, "--out", scratch / name)
        timed("  without poses", seconds, "import", video, "--out", scratch / name / "model")

    for rate in (30, 100):
        times = np.arange(10_000 * rate) / rate
        sway = np.column_stack([np.sin(times), np.cos(times / 3), np.sin(times / 7)])
        np.savetxt(scratch / "tum.txt", np.column_stack([times, sway, Rotation.from_rotvec(sway).as_quat()]), "%.6f")
        options = ("--pose-format", "tum", "--depth", 3)
        timed(f"label, 10,000 s of poses at {rate}", 10_000, "label", scratch / "tum.txt", *options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("rendered", "footage", "speed"))
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--clips", type=int, default=300)
    parser.add_argument("--seed", type=int, default=500)
    parser.add_argument("--start", type=int, default=0, help="the first second of the footage to count")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "rendered":
            rendered(arguments.clips, arguments.seed, Path(scratch))
        elif arguments.what == "footage":
            footage(*arguments.files, arguments.start, Path(scratch))
        else:
            speed(Path(scratch))


if __name__ == "__main__":
    main()
