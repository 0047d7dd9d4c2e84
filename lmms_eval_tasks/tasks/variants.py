"""The base task, the probes and the guided task: what each does to a question, and what it then tells of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from lmms_eval_tasks.motion import taxonomy
from lmms_eval_tasks.motion.taxonomy import LETTERS, PRIMITIVES, STATIC, Labels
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
    as_it_should(
        paired.answer_holds, "The answer holds, as the truth does. A guesser's does not, change or no change."
    ),
    unchanged(paired.same_answer, "The same answer both times. That is good only beside a high accuracy."),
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
    own_chance: float | None = None  # Where the kind's chance level does not apply.
    chance_name: str = ""  # Where the kind's name for it does not.

    def chance(self, kind: Kind, golds: Sequence[Answer]) -> float:
        """The accuracy of a guesser, who must be right in every rotation."""
        return self.own_chance or kind.chance(golds) ** self.rotations


def _all_static(labels: Labels) -> Labels:
    return STATIC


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
            "Where mirroring changes the truth, left and right swap in the answer.",
        ),
        unchanged(paired.answer_stays_behind, "The same answer although the truth changed.", "ignores left and right"),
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
            partial(paired.answer_follows, taxonomy.reverse), "On moving clips, every direction swaps in the answer."
        ),
        unchanged(
            paired.answer_stays_behind, "The same answer although the truth changed.", "ignores the order of frames"
        ),
    ),
)
FREEZE = Variant(
    "freeze",
    "Every frame is the clip's first, so the truth is static.",
    probes.frozen,
    _all_static,
    (
        right_on_both("Right on the clip, and says static when its first frame is repeated."),
        as_it_should(
            partial(paired.after_seeing_motion, partial(paired.answer_follows, _all_static)),
            "On moving clips, an answer of motion turns into static.",
        ),
        unchanged(
            partial(paired.after_seeing_motion, paired.answer_stays_behind),
            "The same motion is named although nothing moves.",
            "names motion from one picture",
        ),
    ),
    # The best constant answer is always right here, but a model cannot know that it is in this probe.
    own_chance=1 / len(PRIMITIVES),
    chance_name="chance (one primitive at random)",
)
DISTRACTOR = Variant(
    "distractor",
    "A bright ball crosses the picture, and the truth stays.",
    probes.with_distractor,
    figures=(
        *INVARIANCE,
        Figure(
            "with_the_ball",
            "turns with the ball",
            partial(paired.turns_with_the_ball, 1),
            "The answer gains a direction that is the ball's. A guesser turns with it as often as against it.",
            "follows the ball",
            rival="against_the_ball",
        ),
        Figure(
            "against_the_ball",
            "turns against the ball",
            partial(paired.turns_with_the_ball, -1),
            "The answer gains the opposite direction, as if the ball were scenery that the camera passes.",
            "follows the ball, taking it for scenery",
            rival="with_the_ball",
        ),
    ),
)
BLIND = Variant(
    "blind",
    "The question is asked without any frames.",
    figures=(
        right_on_both("Right with the frames and without them."),
        as_it_should(paired.frames_helped, "Right with the frames but not without them."),
        unchanged(paired.same_answer, "The same answer with no frames at all.", "answers the same without frames"),
    ),
    is_blind=True,
)
CIRCULAR = Variant(
    "circular",
    "Each question is asked in all four rotations of its options, and is right only if it is right in all.",
    figures=(
        right_on_both("Right in the base run and in all four rotations of the options."),
        as_it_should(paired.same_option, "The letter follows one option through all four rotations."),
        unchanged(paired.same_letter, "The same letter in all four rotations.", "picks a position"),
    ),
    rotations=len(LETTERS),
    chance_name="chance (four guesses)",
)
GUIDED = Variant(
    "guided",
    "The prompt states the camera's measured motion.",
    figures=(
        Figure(
            "gain",
            "gain over unguided",
            paired.gain,
            "Accuracy with the cues, less accuracy without them.",
            is_difference=True,
        ),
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
