"""Stage 3, for a choice: mark each mention of an option."""

import re
from collections.abc import Sequence

from ..taxonomy import LETTERS
from .claims import VERB
from .words import tokens

TEXT_MARKS = "WXYZ"  # An option's text, where it stands without its letter.

_NOT_AFTER_ARTICLE = rf"{VERB}|and|n?or|because|since|as|but|not|also|only|over|rather than|it|the|here|best|[b-d]"
_LETTER = re.compile(
    r"(?<= )(?:(?:options?|choices?|letter) )?"
    r"(?:[(\[<] (?:option )?([a-e]) [)\]>]"
    r"|(?<!point )(?<!frame )(?<!person )(?<!camera )(?<![23] - )(?<! n / )"  # Other things that go by a letter.
    rf"([b-d](?! roll | shaped )|a(?! [a-z0-9W-Z])|a(?= (?:{_NOT_AFTER_ARTICLE}) )|(?<=option )a|e)(?: \))?)(?= )"
)
_WITH_TEXT = re.compile(
    r"([A-E])(?: [-.:,(=]){0,2} ([W-Z])(?: \))?(?=( \.| \n| $)?)|([W-Z]) (?:- )?([A-E])(?! [-.:]? ?[W-Z])"
)
_ALL_RESTATED = re.compile(r"A(?: [\n,;.])* B(?: [\n,;.])* C(?: [\n,;.])* D(?= [\n.]| $)")
_SIDE_BY_SIDE = re.compile(r"(?<=[A-E]) (?:, )?(?=[A-E](?: [^a-z]| $))")


def mark_options(text: str, options: Sequence[str]) -> tuple[str, list[str]]:
    """Tokens with "(B) pan left" as B, and "pan left" alone as X; and the tokens that each text mark stands for."""
    phrases = [tokens(option).rstrip(" .") + " " for option in options]
    for phrase, mark in sorted(zip(phrases, TEXT_MARKS, strict=True), key=lambda pair: -len(pair[0])):
        if phrase.strip() not in ("", *"abcde") and phrases.count(phrase) == 1:
            text = text.replace(phrase, f" {mark} ").replace(phrase, f" {mark} ")  # Neighbours share a space.
    text = _LETTER.sub(lambda letter: (letter[1] or letter[2]).upper(), text)
    text = _ALL_RESTATED.sub("", _WITH_TEXT.sub(_joined, text))
    return _SIDE_BY_SIDE.sub(" / ", text), phrases


def _joined(pair: re.Match[str]) -> str:
    """A letter with its own text is one mention. With only another option's text, it names both."""
    letter, owner = pair[1] or pair[5], LETTERS[TEXT_MARKS.index(pair[2] or pair[4])]
    if letter == owner:
        return letter
    return pair[0] if pair[3] is None else f"{letter} / {owner}"
