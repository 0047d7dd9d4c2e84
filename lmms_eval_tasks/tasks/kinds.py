"""The two kinds of question. Each owns its parser, its gold, its metrics and its chance level."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import cache

from lmms_eval_tasks.data.clips import Clip
from lmms_eval_tasks.data.questions import rotated
from lmms_eval_tasks.motion.taxonomy import LETTERS, PRIMITIVES, Labels, ordered
from lmms_eval_tasks.replies import parse_choice, parse_labels
from lmms_eval_tasks.tasks import metrics
from lmms_eval_tasks.tasks.items import Answer, Item, Record, Texts
from lmms_eval_tasks.tasks.metrics import Metric

option_labels = cache(parse_labels)


class Kind(ABC):
    name: str  # As in `--task`.
    scores: tuple[Metric, ...]  # The primary one first.
    chance_name: str
    no_answer: Answer
    has_options: bool

    @property
    def task(self) -> str:
        """The name of its base task."""
        return f"cameramotion_{self.name}"

    @property
    def primary(self) -> Metric:
        return self.scores[0]

    @property
    def metrics(self) -> tuple[Metric, ...]:
        return self.scores + metrics.RATES

    @abstractmethod
    def pose(self, clip: Clip, labels: Labels, rotation: int) -> tuple[str, list[str], str]:
        """The clip's own question, its options and the right reply."""

    @abstractmethod
    def option_lines(self, options: Sequence[str]) -> str:
        """What a model may choose from, as a prompt lists it."""

    @abstractmethod
    def parse(self, reply: str, options: Texts, cut_off: bool) -> Answer: ...

    @abstractmethod
    def named(self, record: Record) -> Labels:
        """The primitives that a reply's answer stands for."""

    @abstractmethod
    def answer_for(self, item: Item, labels: Labels) -> Answer:
        """The answer of someone who takes these labels for the truth."""

    @abstractmethod
    def chance(self, golds: Sequence[Answer]) -> float:
        """The accuracy to be had without seeing the clips."""

    @abstractmethod
    def label_counts(self, gold: Answer, parsed: Answer) -> list[bool]:
        """The blocks that this kind adds to a row of counts."""


class Choice(Kind):
    name = "vqa"
    scores = (metrics.ANSWER_ACCURACY,)
    chance_name = "chance"
    no_answer = ""
    has_options = True

    def pose(self, clip: Clip, labels: Labels, rotation: int) -> tuple[str, list[str], str]:
        if labels != frozenset(clip.labels):
            raise ValueError("a probe that changes the truth needs the multi-label task: no option might hold it")
        return rotated(clip, rotation)

    def option_lines(self, options: Sequence[str]) -> str:
        return "\n".join(f"({letter}) {text}" for letter, text in zip(LETTERS, options, strict=False))

    def parse(self, reply: str, options: Texts, cut_off: bool) -> Answer:
        return parse_choice(reply, options, cut_off=cut_off) or self.no_answer

    def named(self, record: Record) -> Labels:
        return option_labels(record.item.options[LETTERS.index(record.parsed)]) if record.parsed else frozenset()

    def answer_for(self, item: Item, labels: Labels) -> Answer:
        """The option that overlaps the labels most, unless there is a tie."""
        overlaps = [len(labels & named) / max(1, len(labels | named)) for named in map(option_labels, item.options)]
        return LETTERS[overlaps.index(max(overlaps))] if overlaps.count(max(overlaps)) == 1 else self.no_answer

    def chance(self, golds: Sequence[Answer]) -> float:
        return 1 / len(LETTERS)

    def label_counts(self, gold: Answer, parsed: Answer) -> list[bool]:
        return []


class MultiLabel(Kind):
    name = "cls"
    scores = (metrics.INSTANCE_ACCURACY, metrics.MACRO_F1, metrics.WEIGHTED_F1)
    chance_name = "chance (best constant answer)"
    no_answer = frozenset[str]()
    has_options = False

    def pose(self, clip: Clip, labels: Labels, rotation: int) -> tuple[str, list[str], str]:
        return "", [], ", ".join(ordered(labels))

    def option_lines(self, options: Sequence[str] = ()) -> str:
        """One name a line: a small model copies a comma-separated list into its reply, and does not choose from it."""
        return "\n".join(f"- {primitive}" for primitive in PRIMITIVES)

    def parse(self, reply: str, options: Texts, cut_off: bool) -> Answer:
        return parse_labels(reply, cut_off=cut_off)

    def named(self, record: Record) -> Labels:
        return frozenset(record.parsed)

    def answer_for(self, item: Item, labels: Labels) -> Answer:
        return labels

    def chance(self, golds: Sequence[Answer]) -> float:
        return max(Counter(golds).values()) / len(golds)

    def label_counts(self, gold: Answer, parsed: Answer) -> list[bool]:
        hits = frozenset(gold) & frozenset(parsed)
        return [primitive in block for block in (hits, parsed, gold) for primitive in PRIMITIVES]


CHOICE, MULTI_LABEL = Choice(), MultiLabel()
KINDS: dict[str, Kind] = {kind.name: kind for kind in (CHOICE, MULTI_LABEL)}
