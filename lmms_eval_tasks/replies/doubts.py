"""Whether a reply changes its mind, or stops before it has made it up. All texts here are tokens."""

import re

from lmms_eval_tasks.replies.words import any_of

_BEFORE_AN_INTERJECTION = [*".,-!?\n", "but", "oh", "no"]  # "People wait" is no correction.
_CORRECTIONS = "|".join(f"{lead} {word}" for lead in _BEFORE_AN_INTERJECTION for word in ("wait", "actually", "sorry"))
_CORRECTIONS += "|oops|hold on|hmm|. no ,|correction|i mean|i meant|scratch that|make that|my answer to|looking again"
_CORRECTIONS += "|on second thought|on reflection|on closer|but let me|let me reconsider|let me correct|let me verify"
_CORRECTIONS += "|let me recheck|let me re check|let me double check"
CORRECTION = any_of(_CORRECTIONS)
SECOND_THOUGHT = any_of(f"{_CORRECTIONS}|. however|\n however|. but|\n but|. or|. let me check|. let me look")
_DELIBERATION = any_of("let me|let us|need to|i will|i'll|i should|step 1|first ,|to determine|okay|to identify|hmm")
_DOUBT = any_of("let me|need to|maybe|perhaps|possible|may be|could|might|unclear|hard to|?|not sure|is wrong|that can")
_REASON = any_of("because|since|, as")


def is_doubtful(sentence: str) -> bool:
    """Doubt in a reason does not count: "B, since a pan could be ruled out"."""
    return _DOUBT.search(_REASON.split(sentence)[0] + " ") is not None


def is_finished(text: str) -> bool:
    """Whether the text ends on closing punctuation, or on a mention that is not the start of a new clause."""
    last = text[-2:-1]
    return last in ".!)]}✓✗|" or (last.isupper() and not text[:-2].endswith((" and ", " or ", " while a ")))


def stops_mid_thought(text: str) -> bool:
    """Whether this is untagged reasoning that stops in mid-sentence."""
    return not is_finished(text) and _DELIBERATION.search(text) is not None


def ends_in_doubt(text: str, reopening: re.Pattern[str] = CORRECTION) -> bool:
    """Whether the reply reopens the question and leaves it open, so that no earlier answer stands."""
    if not is_finished(text):
        return reopening.search(text) is not None
    return is_doubtful(text.rstrip(" .").rpartition(" .")[2]) and CORRECTION.search(text) is not None
