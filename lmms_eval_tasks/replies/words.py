"""Stage 2: text as lower-case tokens, so that later patterns need no case, markup or runs of white space."""

import re

from lmms_eval_tasks.replies.vocabulary import CHINESE

_CHARACTERS = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)} | {  # Full-width forms, then look-alikes.
    ord(character): plain
    for characters, plain in {
        "‐‑–−": "-",
        "—―": " - ",
        "‘’": "'",
        "“”「」": '"',
        "【": "[",
        "】": "]",
        "。": ".",
        "、": ",",
        "✅✔☑": "✓",
        "❌✘✖☐🚫": "✗",
        "→⇒👉": ":",
        "\ufe0f\u200b\ufeff": "",
    }.items()
    for character in characters
}
_CHINESE = re.compile("|".join(sorted(CHINESE, key=len, reverse=True)))
_REWRITES = [  # A pattern that starts with a literal, and looks behind only then, is found many times faster.
    (re.compile(pattern, re.MULTILINE), plain)
    for pattern, plain in {
        r"<\|[^<>]{1,30}>|</?[a-z_]{1,20}/?>(?<!<[acd]>)|\\[a-z]{2,10}\{|\\[()\[\]]|```[a-z]*": " ",  # Tags, LaTeX.
        r"^[ \t*#>]*(?:[-•+]|\d\d?[.)])[ *](?=.)": "",  # Bullets.
        r"~~[^~\n]{1,80}~~": " ",  # Struck out.
        r"i\.e\.(?<!\w....)": ", that is",
        r"e\.g\.(?<!\w....),?": "such as",
        r"\[[x✓]\]": "✓",
        r"\[[ ✗]\]": "✗",
        r"\] ?(and|,) ?\[": r" \1 ",  # Bracketed names side by side make one list, and so do JSON objects.
        r"""\},\s{0,9}\{\s{0,9}["'](?:label|primitive|name)["']:""": ",",
        r"can(?:not|'t)\b": "can not",
        r"n't\b": " not",
        r"'s\b(?<!let's)": " is",
        r"-(?<=[a-z]-)(?=[a-z])": " ",
    }.items()
]
# A letter that ends a proper name, as in "the sign for Gate B", is no option.
_NAME_WITH_LETTER = re.compile(r"""( (?<=[a-z] )"?(?!Option|Choice|Answer|Letter|Is)[A-Z][a-z]+) ([A-E])\b""")
# Only its capital or its emphasis tells this letter from the article, so it is bracketed before both are lost.
_LETTER_A = re.compile(r"""A(?:(?<=[a-z,] A)(?= [a-z]|\s*$)|(?<=[*`"]A)(?=[*`"]))""")
# Accented and undecodable letters are part of their word, or "déplacement" would start with option D.
_TOKEN = re.compile(r"""\d+\.\d+|[a-z0-9à-öø-ɏ\u0300-\u036f\u1e00-\u1eff\ufffd]+(?:'[a-z]+)?|[^\s*_`"'#$\\{]|\n""")


def tokens(text: str) -> str:
    """Words, punctuation and line breaks, each between single spaces."""
    if not text.isascii():
        text = _CHINESE.sub(lambda phrase: f" {CHINESE[phrase[0]]} ", text.translate(_CHARACTERS))
    text = _LETTER_A.sub("(A)", _NAME_WITH_LETTER.sub(r"\1\2", text)).lower()
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text)
    return f" {' '.join(_TOKEN.findall(text.strip()))} "
