"""Whether a reply changes its mind, or stops before it has made it up. The patterns read tokens."""

import re

from lmms_eval_tasks.replies.claims import REACH

_CORRECTIONS = (
    r"[-.,\n!?] (?:but |oh |no )?(?:wait|actually|sorry|oops|hold on|hmm)|\. no ,",
    r"correction|i meant?|(?:scratch|make) that|(?:my answer|revising that) to",
    r"on (?:second thought|reflection|closer [a-z]+)|looking again",
    r"let me (?:reconsider|correct|re ?check|double check|verify|[a-z]+ again)|(?:but|however ,) (?:let me|i should)",
)
_CORRECTION = re.compile(f" (?:{'|'.join(_CORRECTIONS)})(?= )")
SECOND_THOUGHT = re.compile(r" [.\n] (?:however|but|or|let me (?:check|look|see)) ")  # It may lead to a correction.
_DELIBERATION = re.compile(
    r" (?:let's|let me|let us|need to|i will|i'll|i should|step 1|first ,|to determine|to identify|okay|hmm|thinking) "
)
_DOUBT = re.compile(
    r" (?:let me|need to|maybe|perhaps|possibl[ey]|(?:could|might|may) be|unsure|unclear|hard to|\?"
    r"|(?:that|this|it) is wrong|that can not|not (?:sure|certain|tell)) "
)
_REASON = re.compile(r" (?:because|since|, as) [^.]*")
_FINISHED = re.compile(r"(?:[.!)\]}✓✗|]|(?<! and )(?<! or )(?<!while a )[A-Z]) $")


def after_correction(text: str) -> str:
    """What follows the last change of mind, or nothing if there was none."""
    _, *later = _CORRECTION.split(text)
    return later[-1] if later else ""


def is_doubtful(text: str) -> bool:
    """Doubt in a reason does not count: "B, since a pan could be ruled out"."""
    return _DOUBT.search(_REASON.sub(" ", text)) is not None


def is_finished(text: str) -> bool:
    return _FINISHED.search(text[-REACH:]) is not None


def stops_mid_thought(text: str) -> bool:
    """Whether this is untagged reasoning that stops in mid-sentence."""
    return not is_finished(text) and _DELIBERATION.search(text) is not None


def breaks_off(text: str) -> bool:
    """Whether a stated answer is followed by a second thought that stops in mid-sentence."""
    _, stated, rest = text.rpartition(" answer is ")
    return bool(stated) and not is_finished(text) and SECOND_THOUGHT.search(rest) is not None


def ends_in_doubt(text: str) -> bool:
    """Whether the reply reopens the question and leaves it open, so that no earlier answer stands."""
    last_sentence = text.rstrip(" .").rpartition(" .")[2] + " "
    return bool(after_correction(text)) and (not is_finished(text) or is_doubtful(last_sentence))
