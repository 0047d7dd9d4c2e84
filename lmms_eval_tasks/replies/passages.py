"""Stage 2: the passages of a reply in which an answer counts."""

import re
from collections.abc import Callable
from typing import TypeVar

from lmms_eval_tasks.motion.taxonomy import Labels
from lmms_eval_tasks.replies.doubts import after_correction, is_doubtful
from lmms_eval_tasks.replies.markup import own_turn, unwrapped
from lmms_eval_tasks.replies.words import tokens

Answer = TypeVar("Answer", str, Labels)

_LONG_REPLY = 8000  # Characters. Of a longer reply, only this much is read from its opening, its middle and its end:
_OPENING, _MIDDLE, _ENDING = 800, 700, 2000
_MIDDLE_CUES = (("answer", "correct", "wait", "actually", "答案"), ("option", "camera"))  # The surer ones first.
_LONG_SENTENCE = 200

_SENTENCE_BREAK = re.compile(r"(?<![A-D\d]\.)(?<=[.!?]) |(?<=[\n。])")  # Not after "B." or "1.".
_CONCLUDES = re.compile(r"\W*(?:So|Therefore|Thus|Hence)\b")
_VERDICT = re.compile(r"(?i)answer\W*(?:is|:|would|should|must)|is correct|(?:correct|best) (?:option|choice)|答案")
_DEFINITION = re.compile(r"\W*(?:Option )?\(?[A-D]\)? (?:[a-z]+s an?|means|involves|refers|needs|requires) ")
_PREAMBLE = re.compile(r"\W*(?:Sure|json)?\W*|.{2,}:\W*")
# A sentence that the budget broke off may still hold a whole answer: a letter, a closed list, or one before its reason.
_WHOLE_ANSWER = re.compile(
    r"\b[B-D]\b|\bA\b(?! [a-z])|[\]}]| because | since |(?i:left|right|up|down|in|out|wise|static)\W*$|[.!。\n]\W*$"
)


def read_reply(reply: str | None, read: Callable[[str], Answer | None], cut_off: bool) -> Answer | None:
    """The answer that `read` finds in the first passage that may give one."""
    turn = own_turn(reply)
    spoken = _abridged(unwrapped(turn.spoken))
    answer = read(spoken)
    if not answer and turn.final_reasoning and not cut_off:
        return _concluded(_abridged(unwrapped(turn.final_reasoning)), read)
    if answer and cut_off and not turn.has_reasoned:
        opening = read(_opening(spoken))
        return answer if opening and set(opening) <= set(answer) else None
    return answer


def _concluded(reasoning: str, read: Callable[[str], Answer | None]) -> Answer | None:
    """The answer of reasoning that ends on one. Before its verdict or its last sentence, it only tries ideas out."""
    sentences = _SENTENCE_BREAK.split(reasoning.rstrip("`-*\n "))
    verdicts = [index for index, sentence in enumerate(sentences) if _VERDICT.search(sentence)]
    conclusion = sentences[max(verdicts, default=-1) :]
    if is_doubtful(tokens(conclusion[0] + conclusion[-1])) or (not verdicts and _DEFINITION.match(conclusion[0])):
        return None
    answer = read(" ".join(conclusion))
    return answer and (read(reasoning) or (answer if _CONCLUDES.match(conclusion[0]) else None))


def _opening(text: str) -> str:
    """The first sentence, or nothing if the text opens in mid-thought or changes its mind later."""
    first = next((sentence for sentence in _SENTENCE_BREAK.split(text) if not _PREAMBLE.fullmatch(sentence)), "")
    is_whole = _WHOLE_ANSWER.search(first) or len(first) > _LONG_SENTENCE  # A list that loops never ends.
    return first if is_whole and not _CONCLUDES.match(first) and not after_correction(tokens(text)) else ""


def _abridged(text: str) -> str:
    """A long text's opening and end, and the last passage between them that tells of an answer, in whole sentences."""
    if len(text) <= _LONG_REPLY:
        return text
    start, end = _next_sentence(text, _OPENING), _next_sentence(text, len(text) - _ENDING)
    middle = text[start:end]
    for cues in _MIDDLE_CUES:
        if (last := max(map(middle.lower().rfind, cues))) >= 0:
            first = _next_sentence(middle, last - _MIDDLE // 2) if last > _MIDDLE // 2 else 0
            return text[:start] + middle[first : _next_sentence(middle, last + _MIDDLE // 2)] + text[end:]
    return text[:start] + text[end:]


def _next_sentence(text: str, position: int) -> int:
    """Where the next sentence starts, if that is near."""
    gap = _SENTENCE_BREAK.search(text, position, position + _LONG_SENTENCE)
    return gap.end() if gap else position
