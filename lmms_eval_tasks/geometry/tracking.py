"""Frames to tracks. Points are followed for as long as they can be seen, and new ones fill the gaps that they leave."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from lmms_eval_tasks.geometry.alignment import Noise, Patches, align, cut_patches
from lmms_eval_tasks.geometry.matching import AMPLE_SUPPORT, CUT_SUPPORT, FEWEST, UNMOVED, Movement, match
from lmms_eval_tasks.geometry.pictures import Picture, is_workable, prepare

Problem = Literal["cut", "no-texture"]

FEWEST_KEYFRAMES, MOST_KEYFRAMES = 4, 8  # Of a stretch. Those between its ends also tell the subject from the scene.
KEYFRAME_MOVEMENT = 0.06  # A frame becomes a keyframe once the picture has moved by this share of its size,
KEYFRAME_SURVIVORS = 0.7  # or if no more than this share of the points are found in it.
MOST_VACANT = 0.45  # The share of the picture without points at which new ones are chosen.
MOST_SKIPPED = 2  # Frames in a row that a flash, or something passing the lens, may spoil.
VAGUEST = 2  # Squared pixels. A bare horizon has only vaguer points, and would look still during a pan.


class LostError(Exception):
    """The picture could not be followed through the clip."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Tracks(NamedTuple):
    """The points of one stretch. Arrays are keyframes x points, and NaN where a point is not seen."""

    frames: list[int]  # Each keyframe's index in the clip.
    paths: np.ndarray  # x + iy in pixels of the working picture, from its centre and with y downwards.
    noise: Noise  # NaN also where a point is first seen, as that defines it.
    width: int
    height: int
    scale: float  # The working picture's size over the frame's.
    centre: complex  # Of the frame.

    @property
    def pixels(self) -> np.ndarray:
        """Keyframes x points x 2: x and y in the frames as they were given."""
        places = self.paths / self.scale + self.centre
        return np.stack([places.real, places.imag], axis=-1)

    @property
    def first(self) -> np.ndarray:
        """The keyframe in which each point is first seen."""
        return np.isfinite(self.paths).argmax(axis=0)

    @property
    def last(self) -> np.ndarray:
        return len(self.paths) - 1 - np.isfinite(self.paths[::-1]).argmax(axis=0)

    @property
    def flow(self) -> np.ndarray:
        """How far each point moves while it is seen."""
        points = np.arange(self.paths.shape[1])
        return self.paths[self.last, points] - self.paths[self.first, points]


def track(frames: Sequence[np.ndarray]) -> Iterator[Tracks]:
    """The tracks of each stretch. Every stretch starts on the frame where the one before ends."""
    if len(frames) < 2 or not is_workable(frames[0]):
        raise LostError("no-texture")
    pictures, (height, width) = prepare(frames), frames[0].shape[:2]
    first, overall = 0, UNMOVED
    while first < len(pictures) - 1:
        stretch = _Stretch(pictures, first, overall)
        stretch.follow()
        yield stretch.tracks(centre=complex(width - 1, height - 1) / 2)
        first, overall = stretch.frame, stretch.overall


class _Points(NamedTuple):
    """Those that are being followed."""

    numbers: np.ndarray
    places: np.ndarray
    own: np.ndarray  # The last movement, beside the picture's.
    warps: np.ndarray
    patch: np.ndarray
    jacobian: np.ndarray
    inverse_hessian: np.ndarray

    def only(self, chosen: np.ndarray) -> "_Points":
        return _Points(*(field.compress(chosen, axis=0) for field in self))


class _Stretch:
    def __init__(self, pictures: list[Picture], first: int, overall: np.ndarray) -> None:
        self.pictures, self.frame, self.overall = pictures, first, overall
        self.keyframes, self.count = [first], 0
        self.sightings: list[tuple[int, np.ndarray, np.ndarray, Noise | None]] = []
        corners = pictures[first].corners()
        if len(corners) < FEWEST:
            raise LostError("no-texture")
        self.points = self._start(corners)

    def follow(self) -> None:
        end = len(self.pictures) - 1
        due, moved = np.linspace(self.frame, end, FEWEST_KEYFRAMES).round(), 0.0
        while self.frame < end and len(self.keyframes) < MOST_KEYFRAMES:
            movement, survivors = self._advance()
            moved += movement
            if self.frame in due or moved > KEYFRAME_MOVEMENT or survivors <= KEYFRAME_SURVIVORS:
                self._add_keyframe()
                moved = 0
                if self.frame < end and len(self.keyframes) < MOST_KEYFRAMES:
                    self._replenish()

    def tracks(self, centre: complex) -> Tracks:
        picture = self.pictures[0]
        height, width = picture.grey.shape
        paths = np.full((len(self.keyframes), self.count), np.nan, complex)
        variance, skew = paths.real.copy(), paths.copy()
        for keyframe, numbers, places, noise in self.sightings:
            paths[keyframe, numbers] = 2 * places @ (1, 1j) - complex(width - 1, height - 1) / 2
            if noise:
                variance[keyframe, numbers], skew[keyframe, numbers] = noise
        if (variance < VAGUEST).any(axis=0).sum() < FEWEST:
            raise LostError("no-texture")
        seen_again = np.isfinite(variance).any(axis=0)
        noise = Noise(variance[:, seen_again], skew[:, seen_again])
        return Tracks(self.keyframes, paths[:, seen_again], noise, width, height, picture.scale, centre)

    def _advance(self) -> tuple[float, float]:
        """Go to the next frame that matches. Returns the picture's movement and the share of points that are found."""
        before, points = self.pictures[self.frame], self.points
        for frame in range(self.frame + 1, len(self.pictures))[: 1 + MOST_SKIPPED]:
            least = CUT_SUPPORT if frame == self.frame + 1 else AMPLE_SUPPORT  # Each further try could pass by chance.
            if step := match(before, self.pictures[frame], points.places, Movement(self.overall, points.own), least):
                self.frame, self.overall = frame, step.movement.overall
                warps = self.overall[:, :2].astype(np.float32) @ points.warps
                self.points = points._replace(places=step.points, own=step.movement.own, warps=warps).only(step.found)
                distances = np.hypot(*(step.points - points.places)[step.found].T)
                return float(np.median(distances)) / max(before.half.shape), float(step.found.mean())
        raise LostError(_diagnose(self.pictures, self.frame))

    def _add_keyframe(self) -> None:
        points = self.points
        patches = Patches(points.patch, points.jacobian, points.inverse_hessian)
        aligned = align(patches, self.pictures[self.frame], points.places, points.warps)
        self.points = points._replace(places=aligned.points, warps=aligned.warps).only(aligned.fits)
        noise = aligned.noise.at(aligned.fits)
        self.sightings.append((len(self.keyframes), self.points.numbers, self.points.places, noise))
        self.keyframes.append(self.frame)

    def _replenish(self) -> None:
        picture = self.pictures[self.frame]
        vacant = picture.vacant_cells(self.points.places)
        if vacant.mean() > MOST_VACANT and len(corners := picture.corners(vacant)):
            self.points = _Points(*map(np.concatenate, zip(self.points, self._start(corners), strict=True)))

    def _start(self, corners: np.ndarray) -> _Points:
        numbers = self.count + np.arange(len(corners))
        self.count += len(corners)
        self.sightings.append((len(self.keyframes) - 1, numbers, corners, None))
        unwarped = np.tile(np.eye(2, dtype=np.float32), (len(corners), 1, 1))
        return _Points(numbers, corners, 0 * corners, unwarped, *cut_patches(self.pictures[self.frame], corners))


def _diagnose(pictures: list[Picture], last: int) -> Problem:
    """Why the frame after `last` does not match it. Noise has corners too, but then no other frames match either."""
    if min(len(picture.corners()) for picture in pictures[last : last + 2]) < 2 * FEWEST:
        return "no-texture"
    if last == 0 and len(pictures) > 2:
        corners = pictures[-2].corners()
        if not match(pictures[-2], pictures[-1], corners, Movement(UNMOVED, 0 * corners), CUT_SUPPORT):
            return "no-texture"
    return "cut"
