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
from lmms_eval_tasks.importing.seconds import ClipFrames, Verdict, read_seconds
from lmms_eval_tasks.importing.sources import PoseFinder, Source
from lmms_eval_tasks.motion.taxonomy import Labels

ENOUGH_CHECKED = 50  # Clips, after which there is no need to read on to know that the poses are wrong.


@dataclass
class Tally:
    kept: int = 0
    left_out: Counter[Doubt] = field(default_factory=Counter)
    confirmed: int = 0  # Clips whose pixels move as their poses say.

    @property
    def checked(self) -> int:
        return self.confirmed + self.left_out[Doubt.DISAGREES]

    @property
    def mostly_disagrees(self) -> bool:
        return self.left_out[Doubt.DISAGREES] > self.confirmed

    @property
    def is_hopeless(self) -> bool:
        return self.mostly_disagrees and self.checked >= ENOUGH_CHECKED

    @property
    def disagreement(self) -> str:
        return f"the poses disagree with the pixels in {self.left_out[Doubt.DISAGREES]} of {self.checked} moving clips"

    def add(self, other: "Tally") -> None:
        self.kept += other.kept
        self.left_out += other.left_out
        self.confirmed += other.confirmed


class Labelled(NamedTuple):
    source: Source
    clips: dict[int, Labels]  # By the second at which each starts.
    tally: Tally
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
        clips, tally = {}, Tally()
        try:
            for start, outcome, confirms in self._verdicts(open_video(source.video, source.fps, self.threads)):
                tally.confirmed += confirms
                if isinstance(outcome, Doubt):
                    tally.left_out[outcome] += 1
                else:
                    clips[start] = outcome
                if tally.is_hopeless:
                    break
        except InputError as error:
            return Labelled(source, {}, Tally(), str(error))
        if tally.mostly_disagrees and tally.checked > 1:  # The few that agree may well do so by chance.
            return Labelled(source, {}, tally, f"{source.video}: {tally.disagreement}")
        tally.kept = len(clips)
        return Labelled(source, clips, tally)

    def _verdicts(self, video: Video) -> Iterator[Verdict]:
        if self.poses is None:
            return label_from_pixels(self._seconds(video), self.pool)
        poses = pair(self.poses.path_of(video.path), video)
        return label_from_poses(self._seconds(video), poses, self.depth, self.pool)

    def _seconds(self, video: Video) -> Iterator[ClipFrames]:
        for second in read_seconds(video, must_match_count=self.poses is not None):
            self.advance(min(1, max(0, video.duration - second.start)) / video.duration)
            yield second
