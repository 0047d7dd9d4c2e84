"""Stage 2: text as lower-case tokens, so that later rules need no case, markup or runs of white space."""

import re

from lmms_eval_tasks.replies.vocabulary import MANNER, OTHER_FORMS, SPELLINGS, TELLING

_LOOK_ALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("’‐‑–−。、→⇒👉", "'----.,:::")
_ALL_FORMS = dict(sorted((SPELLINGS | OTHER_FORMS).items(), key=lambda pair: -len(pair[0])))
# Special tokens, tags, LaTeX, code fences and struck-out text. "<B>" is no tag.
_MARKUP = re.compile(r"<\|[^<>]{1,30}>|</?[a-z_]{1,20}/?>(?<!<[acd]>)|\\[a-z]{2,10}\{|\\[()\[\]]|```[a-z]*|~~[^~]+~~")
_BULLET = re.compile(r"\n[ \t*#>]*(?:[-•+]|\d\d?[.)])[ *](?=.)")
_FILE_NAME = re.compile(r":?[/\\][\w/\\-]{1,80}\.[a-z][a-z\d]{2,3}\b|\.(?:mp4|avi|mov|mkv|webm|jpg|png)\b")
# A letter that ends a proper name, as in "the sign for Gate B", is no option.
_NAME_WITH_LETTER = re.compile(r"""( (?<=[a-z] )"?(?!Option|Choice|Answer|Letter|Is)[A-Z][a-z]+) ([A-E])\b""")
# Only its capital or its emphasis tells this letter from the article, so it is bracketed before both are lost.
_LETTER_A = re.compile(r"""A(?:(?<=[a-z,] A)(?= [a-z]|\s*$)|(?<=[*`"]A)(?=[*`"]))""")
_HYPHEN = re.compile(r"[-_](?<=[a-z].)(?=[a-z])")
# Accented and undecodable letters are part of their word, or "déplacement" would start with option D.
_TOKEN = re.compile(r"""\d+\.\d+|[a-z0-9à-öø-ɏ\u0300-\u036f\u1e00-\u1eff\ufffd]+(?:'[a-z]+)?|[^\s*_`"'#$\\{]|\n""")


def tokens(text: str) -> str:
    """Words, punctuation and line breaks, each between single spaces."""
    text, forms = (text, SPELLINGS) if text.isascii() else (text.translate(_LOOK_ALIKES), _ALL_FORMS)
    text = _LETTER_A.sub("(A)", _NAME_WITH_LETTER.sub(r"\1\2", text)).lower()
    text = _HYPHEN.sub(" ", _BULLET.sub("\n", "\n" + _FILE_NAME.sub("file", _MARKUP.sub(" ", text))))
    for form, plain in forms.items():
        text = text.replace(form, f" {plain} ") if form in text else text
    return f" {' '.join(_TOKEN.findall(text.strip()))} "


def without_manner(words: list[str]) -> list[str]:
    """Drop the words that only say how, so that "pans very slowly left" is "pans left"."""
    return [word for word in words if word in TELLING or not (word in MANNER or word[-2:] == "ly")]


def any_of(phrases: str) -> re.Pattern[str]:
    """A search for any phrase of a list in a text of tokens. The phrases are literal."""
    return re.compile(f" (?:{'|'.join(map(re.escape, phrases.split('|')))})(?= )")
