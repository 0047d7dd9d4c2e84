"""Stage 3, for a choice: mark each mention of an option."""

import re
from collections.abc import Sequence
from functools import lru_cache

from lmms_eval_tasks.motion.taxonomy import LETTERS
from lmms_eval_tasks.replies.stances import VERB
from lmms_eval_tasks.replies.words import tokens

TEXT_MARKS = "WXYZ"  # The options' texts, where they stand without their letters.

_NEVER_AFTER_ARTICLE = rf"{VERB}|and|n?or|because|since|as|but|not|also|only|over|rather than|it|the|here|best|[a-d]"
_A = (  # The article is followed by its noun, or by nothing if the reply was cut off there.
    rf"a(?= [^a-z0-9W-Z]| (?:{_NEVER_AFTER_ARTICLE}) )|(?<=option )a"
    r"|(?:(?<![a-z] )|(?<=answer is )|(?<=choose )|(?<=think it is ))a(?= $)"
)
_LETTER = re.compile(  # E is marked too, so that an invented fifth option is seen to be the reply's choice.
    r"(?<= )(?<!point )(?<!person )(?<![23] - )(?<! n / )(?:(?:options?|choices?|letter) )?"  # Not "3-D" or "N/A".
    rf"(?:[(\[<] (?:option )?([a-e]) [)\]>]|([b-e](?! roll | shaped )|{_A})(?: \))?)(?= )"
)
_WITH_TEXT = re.compile(
    r"(?P<letter>[A-E])(?: [-.:,(=]){0,2} (?P<text>[W-Z])(?: \))?(?=(?P<ends> \.| \n| $)?)"
    r"|(?P<text_first>[W-Z]) (?:- )?(?P<letter_last>[A-E])(?! [-.:]? ?[W-Z])"
)
_ALL_RESTATED = re.compile(r"(?: [\n,;.])* ".join(LETTERS) + r"(?= [\n.]| $)")
_HEADING = re.compile(r"\.(?= [A-E] \n [a-z])")  # A letter that heads a paragraph starts a line.
_SIDE_BY_SIDE = re.compile(r"(?<=[A-E]) (?:, )?(?=[A-E](?: [^a-z]| $))")


def mark_options(text: str, options: Sequence[str]) -> str:
    """Tokens with "(B)" and "(B) pan left" as B, and "pan left" alone as X."""
    phrases = [_phrase(option) for option in options]
    for phrase, mark in sorted(zip(phrases, TEXT_MARKS, strict=True), key=lambda pair: -len(pair[0])):
        if phrase.strip() not in ("", *"abcde") and phrases.count(phrase) == 1:
            text = text.replace(phrase, f" {mark} ").replace(phrase, f" {mark} ")  # Twice: neighbours share a space.
    text = _LETTER.sub(lambda letter: (letter[1] or letter[2]).upper(), text)
    text = _ALL_RESTATED.sub("", _WITH_TEXT.sub(_joined, text))
    text = _HEADING.sub("\n", text)
    return _SIDE_BY_SIDE.sub(" / ", text)


def only_letters(marked: str, options: Sequence[str]) -> str:
    """Marked text with the options' texts back in place, as ordinary words."""
    for mark, option in zip(TEXT_MARKS, options, strict=True):
        marked = marked.replace(mark, _phrase(option).strip())
    return marked


@lru_cache(maxsize=4096)
def _phrase(option: str) -> str:
    return tokens(option).rstrip(" .") + " "


def _joined(pair: re.Match[str]) -> str:
    """A letter with its own text is one mention. With just another option's text, it names both."""
    letter = pair["letter"] or pair["letter_last"]
    owner = LETTERS[TEXT_MARKS.index(pair["text"] or pair["text_first"])]
    if letter == owner:
        return letter
    return pair[0] if pair["ends"] is None else f"{letter} / {owner}"
