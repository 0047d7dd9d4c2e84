"""A small grammar over a list of words: whose move a verb tells of, and which way it goes."""

from lmms_eval_tasks.replies.vocabulary import PROSE_WAYS, listed

VERB = r"(?:(?!this |[a-z]+wards |sideways |lens |series )[a-z]+[a-rtv-z]s|is|can|did|do|are|have|[cw]ould|might|may)"
AUXILIARIES = listed(
    "is|are|was|were|be|being|been|has|have|does|do|did|can|will|should|must|would|to"
    "|seem|seems|appear|appears|looks|remain|remains|remained|remaining|stay|stays|stayed|staying"
)
_STATEMENT_STARTS = listed(".|!|?|\n|;|:|while|whereas|as|but|yet|so")
CLAUSE_STARTS = _STATEMENT_STARTS | {*",()-|"} | listed("and|because|since|though|although|which|then|only|before")
_NO_SUBJECTS = AUXILIARIES | listed(
    "it|there|not|also|still|first|might|may|could|almost|actually|likely|possibly|therefore|thus|next|again|side"
    "|holds|held|keeps|kept|starts|begins|continues|resumes|transitions|shows|makes|performs|executes|exhibits"
    "|incorporates|showing|making|performing|executing|exhibiting|incorporating|featuring|adding|continuing"
    "|applies|used|considered|labeled|work|angle|position|setup"
)
_LINKS = {*"-,:(=|/"} | listed("and|or|then|to|the|a|its|within|is|yes|going|first|vertically|laterally|sideways")
_LINKS |= listed("camera|shot|motion|move|movement|movements|direction")
_OBJECT_ENDS = CLAUSE_STARTS | listed("|with|without|not|that|it|or")


def own_subject(before: list[str]) -> str:
    """The last noun in the clause before a verb."""
    for word in reversed(before):
        if word in CLAUSE_STARTS or word in ("", "✓", "✗") or "A" <= word < "Z":  # A mark of motion ends a clause too.
            break
        if word.isalpha() and word not in _NO_SUBJECTS:
            return word
    return ""


def subject(before: list[str]) -> str:
    """A verb's own subject, or else its statement's, as in "the man turns and moves". By default, the camera."""
    if (noun := own_subject(before)) not in ("", "by", "with", "after"):
        return noun
    statement: list[str] = []
    for word in reversed(before):
        goes_on = not statement or statement[0] == "it" or statement[0].endswith("ing")  # As in "while moving".
        if not word or (word in _STATEMENT_STARTS and not goes_on and not (word == "as" and "," in statement)):
            break
        statement.insert(0, word)
    first, second, *_ = [*statement, "", ""]
    if "camera" in statement or first not in ("the", "a", "an", "he", "she", "they", "this"):
        return "camera"
    return second if first in ("the", "a", "an") else first


def ways(after: list[str]) -> tuple[list[str], int]:
    """The directions after a verb, as in "moves up, forward and leftward", and the number of words up to the last."""
    found: list[str] = []
    length, has_object = 0, False  # Past an object, only an unmistakable one counts: "pans across the room leftward".
    for index, word in enumerate(after[:-1]):
        is_unmistakable = word.endswith(("ward", "wards", "clockwise")) and not word.startswith("toward")
        is_a_place = found and after[index + 1] not in _OBJECT_ENDS | {"to", "again"}  # "And down the street".
        if word in PROSE_WAYS and (is_unmistakable or not (has_object or is_a_place)):
            found, length, has_object = [*found, word], index + 1, False
        elif has_object or word not in _LINKS:
            if found or word in _OBJECT_ENDS or word.endswith("ing"):
                break
            has_object = True
    return found, length
