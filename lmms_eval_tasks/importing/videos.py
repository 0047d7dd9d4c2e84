"""Label the clips of one video, and count what was left out."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lmms_eval_tasks.data.video import Video, open_video
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.importing.doubts import Doubt
from lmms_eval_tasks.importing.from_pixels import label_from_pixels
from lmms_eval_tasks.importing.from_poses import label_from_poses
from lmms_eval_tasks.importing.pairing import pair
from lmms_eval_tasks.importing.seconds import Check, ClipFrames, Verdict, read_seconds
from lmms_eval_tasks.importing.sources import PoseFinder, Source
from lmms_eval_tasks.motion.taxonomy import Labels

ENOUGH_CHECKED = 50  # Clips, after which there is no need to read on to know that the poses are wrong.


@dataclass
class Tally:
    kept: int = 0
    left_out: Counter[Doubt] = field(default_factory=Counter)
    off_depth: int = 0  # Kept clips that the measured depth would label otherwise than the given one.

    def add(self, other: "Tally") -> None:
        self.kept += other.kept
        self.left_out += other.left_out
        self.off_depth += other.off_depth


def disagreement(checks: Counter[Check], fewest: int = 1) -> str | None:
    """What to tell the user, if the poses are wrong in most of at least that many clips.

    A still camera agrees in any convention, so the clips that move are also counted by themselves.
    """
    moving = Counter({check: count for check, count in checks.items() if check.moves})
    for counted, noun in ((moving, "moving clips"), (checks, "clips")):
        wrong = sum(count for check, count in counted.items() if not check.agrees)
        if counted.total() >= fewest and wrong > counted.total() / 2:
            return f"the poses disagree with the pixels in {wrong} of {counted.total()} {noun}"
    return None


class Labelled(NamedTuple):
    source: Source
    clips: dict[int, Labels]  # By the second at which each starts.
    tally: Tally
    checks: Counter[Check]
    failure: str | None = None


@dataclass(frozen=True)
class Labeller:
    poses: PoseFinder | None
    depth: float | None
    threads: int  # That decode each video.
    pool: Executor  # For tracking, while the caller's thread decodes.
    advance: Callable[[float], Any]  # It is told each share of a video that has been read.

    def label(self, source: Source) -> Labelled:
        """A video that fails gives none of its clips, and the cause."""
        clips, tally, checks = {}, Tally(), Counter[Check]()
        try:
            video = open_video(source.video, source.fps, self.threads)
            for start, outcome, check, is_off_depth in self._verdicts(video):
                if isinstance(outcome, Doubt):
                    tally.left_out[outcome] += 1
                else:
                    clips[start] = outcome
                    tally.kept += 1
                    tally.off_depth += is_off_depth
                if check:
                    checks[check] += 1
                if disagreement(checks, ENOUGH_CHECKED):
                    break
        except InputError as error:
            return Labelled(source, {}, Tally(), Counter(), str(error))
        if cause := disagreement(checks, fewest=2):  # The few clips that agree may well do so by chance.
            return Labelled(source, {}, Tally(), checks, f"{source.video}: {cause}")
        return Labelled(source, clips, tally, checks)

    def _verdicts(self, video: Video) -> Iterator[Verdict]:
        if self.poses is None:
            return label_from_pixels(self._seconds(video), self.pool)
        poses = pair(self.poses.path_of(video.path), video)
        return label_from_poses(self._seconds(video), poses, self.depth, self.pool)

    def _seconds(self, video: Video) -> Iterator[ClipFrames]:
        for second in read_seconds(video, must_match_count=self.poses is not None):
            self.advance(min(1, max(0, video.duration - second.start)) / video.duration)
            yield second
