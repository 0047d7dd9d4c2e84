"""The base task, the probes and the guided task: what each does to a question, and what it then tells of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from lmms_eval_tasks.motion import taxonomy
from lmms_eval_tasks.motion.taxonomy import LETTERS, STATIC, Labels
from lmms_eval_tasks.tasks import paired, probes
from lmms_eval_tasks.tasks.items import Answer
from lmms_eval_tasks.tasks.kinds import Kind
from lmms_eval_tasks.tasks.paired import Figure
from lmms_eval_tasks.tasks.probes import FrameChange

right_on_both = partial(Figure, "right_on_both", "right on both", paired.right_on_both)
as_it_should = partial(Figure, "as_it_should", "changes as it should")
unchanged = partial(Figure, "unchanged", "does not change")

# The figures of any probe that leaves the truth as it is.
INVARIANCE = (
    right_on_both("Right with and without the change."),
    as_it_should(paired.answer_holds, "An answer is given, and it holds, as the truth does."),
    unchanged(paired.same_answer, "The same answer, or none both times. That is good only beside a high accuracy."),
)


@dataclass(frozen=True)
class Variant:
    name: str  # It follows the base task's name, as in cameramotion_cls_mirror.
    about: str = ""  # What it tests, in a sentence.
    frames: FrameChange | None = None
    labels: Callable[[Labels], Labels] = frozenset  # The truth after the change.
    figures: tuple[Figure, ...] = INVARIANCE  # They pair it with the base task.
    rotations: int = 1  # How often each question is asked, with its options rotated.
    is_blind: bool = False
    is_guided: bool = False

    def chance(self, kind: Kind, golds: Sequence[Answer]) -> float:
        """The accuracy of a guesser, who must be right in every rotation."""
        return kind.chance(golds) ** self.rotations


BASE = Variant("", figures=())
MIRROR = Variant(
    "mirror",
    "The frames are flipped left to right, so pan, truck, roll and arc swap direction.",
    probes.mirrored,
    taxonomy.mirror,
    (
        right_on_both("Right on the clip and on its mirror image."),
        as_it_should(
            partial(paired.answer_follows, taxonomy.mirror),
            "Where mirroring changes the truth, left and right swap in the answer. Low means it confuses them.",
        ),
        unchanged(
            paired.answer_stays_behind, "The same answer although the truth changed: the direction was not seen."
        ),
    ),
)
REVERSE = Variant(
    "reverse",
    "The frames are in reverse order, so every direction swaps.",
    probes.backwards,
    taxonomy.reverse,
    (
        right_on_both("Right on the clip played forwards and backwards."),
        as_it_should(
            partial(paired.answer_follows, taxonomy.reverse),
            "On moving clips, every direction swaps in the answer. Low means it does not use the order of the frames.",
        ),
        unchanged(paired.answer_stays_behind, "The same answer although the truth changed: the order was ignored."),
    ),
)
FREEZE = Variant(
    "freeze",
    "Every frame is the clip's first, so the truth is static.",
    probes.frozen,
    lambda _: STATIC,
    (
        right_on_both("Right on the clip, and says static when its first frame is repeated."),
        as_it_should(
            partial(paired.answer_follows, lambda _: STATIC), "On moving clips, an answer of motion turns into static."
        ),
        unchanged(paired.answer_stays_behind, "The same answer with no motion: it was guessed from one picture."),
    ),
)
DISTRACTOR = Variant("distractor", "A bright ball crosses the picture, and the truth stays.", probes.with_distractor)
BLIND = Variant(
    "blind",
    "The question is asked without any frames.",
    figures=(
        right_on_both("Right with the frames and without them. Above chance means that the options give answers away."),
        as_it_should(paired.frames_helped, "Right with the frames but not without them: the video helped."),
        unchanged(paired.same_answer, "The same answer with no frames at all: the video made no difference."),
    ),
    is_blind=True,
)
CIRCULAR = Variant(
    "circular",
    "Each question is asked in all four rotations of its options, and is right only if it is right in all.",
    figures=(
        right_on_both("Right in the base run and in all four rotations of the options."),
        as_it_should(paired.same_option, "The letter follows one option through all four rotations."),
        unchanged(paired.same_letter, "The same letter in all four rotations: it picks a position, not an option."),
    ),
    rotations=len(LETTERS),
)
GUIDED = Variant(
    "guided",
    "The prompt states the camera's measured motion.",
    figures=(
        Figure("gain", "gain over unguided", paired.gain, "Accuracy with the cues, less accuracy without them."),
        Figure(
            "cues_alone",
            "cues alone",
            paired.cue_is_right,
            "Accuracy of just repeating the cues or, in the 4-way task, of the one option that overlaps them most.",
        ),
    ),
    is_guided=True,
)
BUILT_IN = {variant.name: variant for variant in (BASE, MIRROR, REVERSE, FREEZE, DISTRACTOR, BLIND, CIRCULAR, GUIDED)}


def variant_named(name: str) -> Variant:
    """Of a user's own probe, a saved run holds only the name. It is paired as one that keeps the truth."""
    return BUILT_IN.get(name) or Variant(name, "A probe of the user's own.")
