"""Label a video's seconds from its camera's poses. The pixels give the depth, and check the poses."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from lmms_eval_tasks.geometry import LostError, Tracks, track
from lmms_eval_tasks.importing.doubts import Doubt, doubt_of
from lmms_eval_tasks.importing.pairing import FramePoses
from lmms_eval_tasks.importing.seconds import Check, ClipFrames, Verdict, map_ahead
from lmms_eval_tasks.importing.triangulation import FOCALS, Range, Stretch, focal_range, inverse_depth_range
from lmms_eval_tasks.motion.poses.path import NO_TRAVEL
from lmms_eval_tasks.motion.taxonomy import STATIC, Labels
from lmms_eval_tasks.motion.trajectory import Motion, Trajectory

NEIGHBOURS = 60  # Clips that settle their focal length together. Their tracks are all that is kept in memory.
SURVIVORS = 0.7  # A longer stretch shows more parallax, but loses the nearest points first.
FEWEST_POINTS = 10
NO_PARALLAX = 0.03  # Degrees of travel, which the tracks cannot tell from none.
STRAIGHT = 0.9  # A tripod's jitter gets less far than this share of the way that it covers.


class _Clip(NamedTuple):
    start: int
    span: float  # Seconds from its first frame to its last.
    positions: np.ndarray  # Of the camera, at each frame.
    unit_steps: np.ndarray  # The trajectory's steps at a depth of 1.
    stretches: list[Stretch]  # None of them, if there is no texture.
    costs: np.ndarray  # Of each focal length.
    stated_focal: float | None

    @property
    def travel(self) -> float:
        return float(np.linalg.norm(self.positions[-1] - self.positions[0]))

    @property
    def distance(self) -> float:
        return float(np.linalg.norm(np.diff(self.positions, axis=0), axis=1).sum())

    @property
    def turns(self) -> bool:
        return self.labels(0) != STATIC

    @property
    def goes_straight(self) -> bool:
        return self.travel > max(NO_TRAVEL, STRAIGHT * self.distance)

    def steps(self, inverse_depth: float) -> np.ndarray:
        return self.unit_steps * Motion(1, 1, 1, inverse_depth, inverse_depth, inverse_depth)

    def labels(self, inverse_depth: float) -> Labels:
        return Motion(*self.steps(inverse_depth).sum(axis=0)).paced(self.span).labels()


def label_from_poses(
    seconds: Iterable[ClipFrames], poses: FramePoses, depth: float | None, pool: Executor
) -> Iterator[Verdict]:
    observed = map_ahead(pool, partial(_observe, poses), seconds)
    while batch := list(islice(observed, NEIGHBOURS)):
        costs = sum((clip.costs for clip in batch if isinstance(clip, _Clip)), np.zeros_like(FOCALS))
        for clip in batch:
            yield _judge(clip, costs - clip.costs, depth) if isinstance(clip, _Clip) else clip


def _observe(frame_poses: FramePoses, second: ClipFrames) -> _Clip | Verdict:
    """Track a second's points, unless it is plain already that it must be left out."""
    if not second.is_whole:
        return Verdict(second.start, Doubt.SHORT)
    poses = frame_poses.poses(slice(second.indexes[0], second.indexes[-1] + 1))
    if poses is None:
        return Verdict(second.start, Doubt.NO_POSE)
    try:
        tracked = list(track(second.pictures))
    except LostError as lost:
        if lost.problem == "cut":
            return Verdict(second.start, Doubt.CUT)
        tracked = []

    height, width = second.pictures[0].shape
    focals = frame_poses.focals(second.indexes)
    zooms = np.ones(len(second.indexes)) if focals is None else focals / focals[0]
    seen_from = poses[np.subtract(second.indexes, second.indexes[0])]
    stretches = [part for tracks in tracked for part in _stretches(tracks, seen_from, zooms, width, height)]
    costs = sum((stretch.costs() for stretch in stretches), np.zeros_like(FOCALS))
    stated = None if focals is None else focals[0] * width / max(width, height)
    steps = Trajectory(poses, np.linspace(0, second.span, len(poses)), depth=1).steps()
    return _Clip(second.start, second.span, poses[:, :3, 3], steps, stretches, costs, stated)


def _stretches(tracks: Tracks, poses: np.ndarray, zooms: np.ndarray, width: int, height: int) -> Iterator[Stretch]:
    """Cut tracks into stretches through which most points last, as they would look had the lens not zoomed."""
    paths = (tracks.pixels - ((width - 1) / 2, (height - 1) / 2)) @ (1, 1j) / zooms[tracks.frames, None]
    first = 0
    while first < len(paths) - 1:
        lasting = np.logical_and.accumulate(np.isfinite(paths[first:]))[1:]
        counts = lasting.sum(axis=1)
        length = int((counts >= SURVIVORS * counts[0]).sum())
        held = slice(first, first + length + 1)
        if counts[0] >= FEWEST_POINTS:
            yield Stretch(paths[held, lasting[length - 1]], poses[tracks.frames[held]], width, height)
        first += length


def _judge(clip: _Clip, neighbours: np.ndarray, depth: float | None) -> Verdict:
    given = None if depth is None else Range(1 / depth, 1 / depth, 1 / depth)
    if not clip.stretches:
        needs_depth = given is None and clip.distance > NO_TRAVEL
        return Verdict(clip.start, Doubt.NO_DEPTH if needs_depth else _outcome(clip, given or Range(0, 0, 0)))

    focal = focal_range(clip.costs, neighbours, clip.stated_focal)
    measured = inverse_depth_range(clip.stretches, focal)
    shows_travel = math.degrees(clip.travel * measured.most) > NO_PARALLAX
    claims_travel = given is not None and clip.labels(given.best) != clip.labels(0)
    if (claims_travel and not shows_travel) or not all(stretch.fits(focal.best) for stretch in clip.stretches):
        return Verdict(clip.start, Doubt.DISAGREES, Check(moves=clip.turns or clip.goes_straight, agrees=False))

    check = Check(moves=clip.labels(measured.best) != STATIC, agrees=True)
    if given:
        is_off_depth = clip.labels(given.best) not in map(clip.labels, measured)
        return Verdict(clip.start, _outcome(clip, given), check, is_off_depth)
    # Travel that the pixels do not show is too slight to be named, unless it is all that the camera does.
    if clip.goes_straight and not clip.turns and not shows_travel:
        return Verdict(clip.start, Doubt.NO_DEPTH, check)
    return Verdict(clip.start, _outcome(clip, measured), check)


def _outcome(clip: _Clip, inverse_depth: Range) -> Labels | Doubt:
    if doubt := doubt_of(clip.steps(inverse_depth.best), clip.span):
        return doubt
    labels = set(map(clip.labels, inverse_depth))
    return labels.pop() if len(labels) == 1 else Doubt.NO_DEPTH
