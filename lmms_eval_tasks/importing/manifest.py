"""Label many videos at once, and write their manifest."""

import json
import logging
import os
import shutil
import sys
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing, nullcontext
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event
from typing import IO, NamedTuple

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from lmms_eval_tasks.data.demo import MANIFEST
from lmms_eval_tasks.data.manifest import REFERENCE_MODEL
from lmms_eval_tasks.data.workers import one_blas_thread
from lmms_eval_tasks.errors import InputError, printable
from lmms_eval_tasks.importing.seconds import Check, map_ahead
from lmms_eval_tasks.importing.sources import PoseFinder, Source, find_videos, is_multicam, name_sources
from lmms_eval_tasks.importing.videos import ENOUGH_CHECKED, Labelled, Labeller, Tally, disagreement
from lmms_eval_tasks.motion.poses import PoseFormat
from lmms_eval_tasks.motion.poses.seconds import check_positive
from lmms_eval_tasks.motion.taxonomy import ordered

CORES = min(os.cpu_count() or 1, 16)
DECODING_THREADS = 3  # For each video, where there are too few to fill the cores.
ENOUGH_VIDEOS = 10  # To give up on the rest. One video's bad poses say little of the others'.
STEPS_A_VIDEO = 10**6  # The bar counts in whole steps, as shares in floating point would add up to over 100%.

log = logging.getLogger(__name__)


class Imported(NamedTuple):
    manifest: Path | None  # There is none if no clip was kept.
    videos: int
    failed: int
    tally: Tally
    is_model_labelled: bool


def import_videos(
    paths: Sequence[Path],
    out: Path,
    poses: Path | None = None,
    form: PoseFormat | None = None,
    fps: float | None = None,
    depth: float | None = None,
) -> Imported:
    """Write `out`/clips.jsonl, whole or not at all. A video that fails is logged, and the rest go on."""
    check_positive(fps=fps, depth=depth)
    if (out / MANIFEST).exists():
        raise InputError(f"{out / MANIFEST} exists already. Remove it, or name another folder with --out")
    videos = find_videos(paths)
    finder = _pose_finder(videos, poses, form)
    if finder is None and depth is not None:
        raise InputError("--depth is in the unit of length of poses. Give --poses too, or leave it out")
    sources = name_sources(videos, finder.form if finder else None, fps)
    out.mkdir(parents=True, exist_ok=True)

    tally, checks, failed = Tally(), Counter[Check](), 0
    # The rows wait in a file without a name, which not even a kill leaves behind.
    with TemporaryFile(dir=out) as rows, closing(_label_all(sources, finder, depth)) as results:
        for number, labelled in enumerate(results, 1):
            if labelled.failure:
                log.error(printable(labelled.failure))
                failed += 1
            else:
                tally.add(labelled.tally)
                rows.writelines(_rows(labelled, out, "poses" if finder else REFERENCE_MODEL))
            checks += labelled.checks
            if number >= ENOUGH_VIDEOS and disagreement(checks, ENOUGH_CHECKED):
                break
        if finder and (cause := disagreement(checks)):
            raise InputError(
                f"{cause}, so nothing was written. They probably follow another convention than "
                f"--pose-format {finder.form.value}: see whether they are camera-to-world or world-to-camera, and "
                "which way the camera's axes point. Or they belong to other frames"
            )
        manifest = _publish(rows, out / MANIFEST) if tally.kept else None
    return Imported(manifest, len(sources), failed, tally, finder is None)


def _pose_finder(videos: Sequence[Path], poses: Path | None, form: PoseFormat | None) -> PoseFinder | None:
    if poses is None and form in (None, PoseFormat.multicam) and any(map(is_multicam, videos)):
        return PoseFinder(None, PoseFormat.multicam, videos)
    if poses is None and form is None:
        return None
    if poses is None:
        raise InputError("--pose-format needs --poses, the file or folder to read in that format")
    if form is None:
        raise InputError(f"--poses needs --pose-format, one of: {', '.join(PoseFormat)}")
    return PoseFinder(poses, form, videos)


def _label_all(
    sources: Sequence[Source], finder: PoseFinder | None, depth: float | None
) -> Generator[Labelled, None, None]:
    """Several videos are decoded at once, and a second pool tracks their points, so that one video fills the cores."""
    threads = DECODING_THREADS if len(sources) < CORES else 1
    stopped, is_terminal = Event(), sys.stderr.isatty()
    pause = 0.1 if is_terminal else 30  # A log file keeps every update.
    bar = tqdm(
        desc="Importing",
        total=len(sources) * STEPS_A_VIDEO,
        bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
        mininterval=pause,
        delay=0 if is_terminal else pause,
        leave=False,
    )
    above_bar = logging_redirect_tqdm() if is_terminal else nullcontext()

    def advance(share: float) -> None:
        if stopped.is_set():  # Ctrl-C must not wait for the end of a long video.
            raise CancelledError
        bar.update(int(share * STEPS_A_VIDEO))

    trackers, decoders = ThreadPoolExecutor(CORES), ThreadPoolExecutor(CORES)
    with bar, above_bar, one_blas_thread(), trackers, decoders:
        try:
            yield from map_ahead(
                decoders, Labeller(finder, depth, threads, trackers, advance).label, sources, ahead=2 * CORES
            )
        finally:
            stopped.set()


def _rows(labelled: Labelled, out: Path, labelled_by: str) -> Iterator[bytes]:
    source = labelled.source
    video = _as_seen_from(out.resolve(), source.video.parent.resolve() / source.video.name)
    for start, labels in labelled.clips.items():
        row = {
            "id": f"{source.name}-{start:04d}",
            "video": video.as_posix(),
            "start": start,
            "end": start + 1,
            **({"fps": source.fps} if source.video.is_dir() else {}),
            "scene": source.scene,
            "labels": ordered(labels),
            "labelled_by": labelled_by,
        }
        yield f"{json.dumps(row)}\n".encode()


def _as_seen_from(folder: Path, video: Path) -> Path:
    """A relative path, so that the two can be moved together, unless they lie on different branches or drives."""
    return Path(os.path.relpath(video, folder)) if video.parts[:2] == folder.parts[:2] else video


def _publish(rows: IO[bytes], manifest: Path) -> Path:
    draft = manifest.with_name(f".{manifest.name}.draft")
    rows.seek(0)
    with draft.open("wb") as file:
        shutil.copyfileobj(rows, file)
    return draft.replace(manifest)
