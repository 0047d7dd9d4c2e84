"""Stage 3, for a choice: mark each mention of an option with its letter."""

import re
from collections.abc import Sequence
from functools import lru_cache

from lmms_eval_tasks.motion.taxonomy import LETTERS, Labels
from lmms_eval_tasks.replies.grammar import VERB
from lmms_eval_tasks.replies.names import listed_names
from lmms_eval_tasks.replies.stances import REJECTED_LIST
from lmms_eval_tasks.replies.words import tokens

_TEXT_MARKS = "WXYZ"  # They stand for the options' texts, until it is known which of those follow a letter.
_NEVER_AFTER_ARTICLE = rf"{VERB}|and|n?or|because|since|as|but|not|also|only|over|rather than|it|the|here|best|[a-d]"
# The article is followed by its noun, or by nothing if the reply was cut off there.
_BEFORE_A_LAST_LETTER = r"(?:(?<![a-z] )|(?<=answer is )|(?<=choose )|(?<=choose is )|(?<=think it is ))"
_A = rf"a(?= [^a-z0-9W-Z]| (?:{_NEVER_AFTER_ARTICLE}) )|(?<=option )a|{_BEFORE_A_LAST_LETTER}a(?= $)"
_LETTER = re.compile(  # E is marked too, so that an invented fifth option is seen to be the reply's choice.
    r" (?<!point )(?<!person )(?<![23] - )(?<! n / )(?:(?:options?|choices?|letter) )?"  # Not "3-D" or "N/A".
    rf"(?:[(\[<] (?:option )?([a-e]) [)\]>]|([b-e](?! roll | shaped )|{_A})(?: \))?)(?= )"
)
_WITH_TEXT = re.compile(r"[A-E](?: [-.:,(=]){0,2} [W-Z](?: \))?|[W-Z] (?:- )?[A-E](?! [-.:]? ?[W-Z])")
_ALL_RESTATED = re.compile(r"(?: [\n,;.])* ".join(LETTERS) + r"(?= [\n.]| $)")
_HEADING = re.compile(r"\.(?= [A-E] \n [a-z])")  # A letter that heads a paragraph starts a line.
_CLOSING_TEXT = re.compile(r"[W-Z] $(?<!and . )(?<!or . )(?<!while a . )")  # It ends a reply as a full stop would.
_SIDE_BY_SIDE = re.compile(r" (?<=[A-E] )(?:, )?(?=[A-E](?: [^a-z]| $))")


def mark_options(text: str, options: Sequence[str]) -> str:
    """Tokens with "(B)" and "(B) pan left" as B. A text alone is its letter too, unless it names primitives."""
    phrases, primitives = zip(*map(read_option, options), strict=True)
    for phrase, mark in sorted(zip(phrases, _TEXT_MARKS, strict=True), key=lambda pair: -len(pair[0])):
        if phrase.strip() not in ("", *"abcde") and phrases.count(phrase) == 1:
            text = text.replace(phrase, f" {mark} ").replace(phrase, f" {mark} ")  # Twice: neighbours share a space.
    text = _WITH_TEXT.sub(_joined, _LETTER.sub(lambda letter: " " + (letter[1] or letter[2]).upper(), text))
    text = _CLOSING_TEXT.sub(r"\g<0>. ", text)
    for index, mark in enumerate(_TEXT_MARKS):
        text = text.replace(mark, phrases[index].strip() if primitives[index] else LETTERS[index])
    return REJECTED_LIST.sub(" \n", _SIDE_BY_SIDE.sub(" / ", _ALL_RESTATED.sub("", _HEADING.sub("\n", text))))


@lru_cache(maxsize=4096)
def read_option(option: str) -> tuple[str, Labels | None]:
    """An option's tokens, and its primitives if it names nothing else."""
    labels, other_words = listed_names(option)
    return tokens(option).rstrip(" .") + " ", labels if labels and not other_words else None


def _joined(pair: re.Match[str]) -> str:
    """A letter with its own text is one mention. With just another option's text, it names both."""
    letter, mark = sorted(filter(str.isupper, pair[0]))
    owner = LETTERS[_TEXT_MARKS.index(mark)]
    if letter == owner:
        return letter
    return f"{letter} / {owner}" if pair.string[pair.end() : pair.end() + 2] in (" ", " .", " \n") else pair[0]
