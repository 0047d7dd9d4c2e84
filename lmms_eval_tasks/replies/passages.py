"""Stage 2: the passages of a reply in which an answer counts."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TypeVar

from lmms_eval_tasks.replies.doubts import CORRECTION, is_doubtful
from lmms_eval_tasks.replies.markup import own_turn, unwrapped
from lmms_eval_tasks.replies.names import LOOPING_LIST
from lmms_eval_tasks.replies.words import tokens

Answer = TypeVar("Answer", str, frozenset[str])
Reader = Callable[[str], Answer | None]

_LONG_REPLY, _QUICK_TO_READ, _PLAIN_ANSWER = 8000, 2500, 40  # Characters.
_EDGE, _SHORT = 5, 20  # So many sentences count as its opening or its end. One as short as "No." is never left out.
_SENTENCE_BREAK = re.compile(r" (?<=[.!?] )(?<![A-D\d]\. )|(?<=[\n。])")  # Not after "B." or "1.".
_PIECE = re.compile(r"(?=.)[^.!?\n。]{0,250}\w*\W*", re.DOTALL)  # A sentence, or a part of one that never ends.
_OVERTURNS = r"\b(?:(?-i:A)\b|[b-e]\b|answer|wrong|none|wait|actually|correct|hmm|let|also)"  # May undo a verdict.
_DESCRIBES = r"\b(?:it\b|camera|view|shot|drone|stati|pan|tilt|roll|truck|cran|doll|arc)"  # May name a motion.
_CONCLUDES = re.compile(r"\W*(?:So|Therefore|Thus|Hence)\b")
_CLOSING_LETTER = re.compile(r"\W*[A-D](?:[.)] [\w ,-]{1,40})?\W*")
_VERDICT = re.compile(r"answer(?:\W*(?:is|:|would|should|must)|[*\s]*$)|is correct|(?:correct|best) (?:opt|choi)|答案")
_DEFINITION = re.compile(r"\W*(?:Option )?\(?[A-D]\)? (?:[a-z]+s an?|means|involves|refers|needs|requires) ")
_PREAMBLE = re.compile(r"\W*(?:Sure|json)?\W*|.{2,}:\W*")
# A sentence that the budget broke off may still hold a whole answer: a letter, a list, or one before its reason.
_LIST_END = rf"[\]}}]|^.{{{LOOPING_LIST}}}|(?i:left|right|up|down|in|out|wise|static)\W*$"
_WHOLE = re.compile(rf"\b[B-D]\b|\bA\b(?! [a-z])|{_LIST_END}| because | since |[.!。\n]\W*$")


def read_reply(reply: str | None, read: Reader[Answer], cut_off: bool, options: Sequence[str] = ()) -> Answer | None:
    """The answer that `read` finds in the first passage that may give one."""
    turn = own_turn(reply)
    spoken = unwrapped(turn.spoken)
    answer = read(passage := _abridged(spoken, read, options))
    if not answer and turn.final_reasoning and not cut_off:
        return _concluded(_abridged(unwrapped(turn.final_reasoning), read, options), read)
    if answer and cut_off and not turn.has_reasoned:
        opening = not CORRECTION.search(tokens(passage)) and read(_opening(spoken[:_QUICK_TO_READ]))
        return answer if opening and set(opening) <= set(answer) else None
    return answer


def _concluded(reasoning: str, read: Reader[Answer]) -> Answer | None:
    """The answer of reasoning that ends on one. Before its verdict or its last sentence, it only tries ideas out."""
    sentences = _SENTENCE_BREAK.split(reasoning.rstrip("`-*\n "))
    verdicts = [index for index, sentence in enumerate(sentences) if _VERDICT.search(sentence.lower())]
    conclusion = sentences[max(verdicts, default=-1) :]
    if is_doubtful(tokens(conclusion[0] + conclusion[-1])) or (not verdicts and _DEFINITION.match(conclusion[0])):
        return None
    answer = read(" ".join(conclusion))
    return answer and (read(reasoning) or (answer if _CONCLUDES.match(conclusion[0]) else None))


def _opening(text: str) -> str:
    """The first sentence, or nothing if the text opens in mid-thought."""
    first = next((sentence for sentence in _SENTENCE_BREAK.split(text) if not _PREAMBLE.fullmatch(sentence)), "")
    return first if _WHOLE.search(first) and not _CONCLUDES.match(first) else ""


def _abridged(text: str, read: Reader[Answer], options: Sequence[str]) -> str:
    """A long text without what cannot change its answer."""
    if len(text) <= _LONG_REPLY:
        return text
    pieces = _PIECE.findall(text)
    start = max((index for index, piece in enumerate(pieces) if _VERDICT.search(piece.lower())), default=0)
    verdict = _SENTENCE_BREAK.split("".join(pieces[start : start + 2]).replace("\n", " "))[0]
    if has_verdict := (_VERDICT.search(verdict.lower()) or len(pieces[start]) < _SHORT) and read(verdict):
        shortened = _without_asides(pieces[start:], [_OVERTURNS])  # It overrides all before it, and any description.
    else:
        shortened = _without_asides(pieces, [_OVERTURNS, _DESCRIBES, *map(re.escape, options)])
    if len(shortened) <= _QUICK_TO_READ:
        return shortened
    *before, last = _SENTENCE_BREAK.split(text[-_QUICK_TO_READ:])[-_EDGE:]
    concludes = _CONCLUDES.match(last) or _CLOSING_LETTER.fullmatch(last)
    if concludes and read(last) == read("\n".join([verdict, *before, last])):
        return last
    # Pages of thought that neither open nor end on an answer, and never state one, have none.
    opens = read(_opening(text[:_PLAIN_ANSWER]))
    return shortened if has_verdict or opens or (concludes and read(last)) else ""


def _without_asides(pieces: list[str], cues: list[str]) -> str:
    """The opening, the end, and the last copy of each sentence that holds a cue."""
    cue = re.compile("|".join(cues), re.IGNORECASE | re.ASCII)
    last_places = {piece: at for at, piece in enumerate(pieces)}
    telling = {*range(_EDGE), len(pieces) - 1} | {at for piece, at in last_places.items() if cue.search(piece)}
    kept = (piece if at in telling or len(piece) < _SHORT else f"Etc.{piece[-1]}" for at, piece in enumerate(pieces))
    return "".join(piece for piece, _ in groupby(kept))
