"""Stage 3, for labels: mark each mention of a camera motion."""

from lmms_eval_tasks.motion.taxonomy import PRIMITIVES
from lmms_eval_tasks.replies.grammar import AUXILIARIES, CLAUSE_STARTS, own_subject, subject, ways
from lmms_eval_tasks.replies.rewording import REWORDINGS
from lmms_eval_tasks.replies.vocabulary import CAMERA, EVERYDAY_VERBS, FILM_VERBS, MOVES, PICTURE, PROSE_WAYS, listed
from lmms_eval_tasks.replies.words import without_manner

MARKS = dict(zip(PRIMITIVES, "ABCDEFGHIJKLMNO", strict=True))
# What is no primitive is marked too, so that "no zoom, tilt or pan left" is denied as one list.
MOVING = "Y"  # The camera does something else: "it zooms in", "it orbits the tower".
_OTHER = "Z"  # A film term that may name anything: "a truck", "the pan".

_REACH = 40  # Words read on each side of a verb. The bound keeps the work linear.
_LEADING_WAYS = PROSE_WAYS.keys() - {"in", "out", "back", "into"}  # These end a move: "zoom in dolly out".
_STILL = listed("static|stationary|motionless|immobile|unmoving|unchanging|fixed|still|locked")
# Any other next word narrows the sense: "a static landscape", "does not move left", "is still panning".
_AFTER_STILL = CLAUSE_STARTS | AUXILIARIES | listed("|at|on|in|within|for|with|without|during|throughout|or|the")
_SHOT = CAMERA | PICTURE | listed("motion|motions|movement|movements|label|primitive|primitives|answer|fit|type|this")
# After these a film term is a noun, and has no subject: "a slow panning", "this suggests tilting", "I choose static".
_BEFORE_A_TERM = _SHOT | listed(
    "|that|option|labels|a|an|the|another|some|several|multiple|no|of|than|with|for|or|nor|suggests"
    "|suggest|indicate|indicates|indicating|includes|including|involves|uses|using|see|say|think|choose|pick"
)


def mark_motions(text: str) -> tuple[str, str]:
    """Tokens with each motion as its mark, and the same with only film terms marked: "pans left", not "turns left"."""
    text = " ".join(without_manner(text.split(" ")))
    for pattern, plain in REWORDINGS:
        text = pattern.sub(plain, text)
    words = text.split(" ")
    marked, terms, end = [""], [""], 1
    for index, word in enumerate(words):
        if index < end:
            continue
        if word in _LEADING_WAYS and _marks(FILM_VERBS.get(words[index + 1], ""), [word]):
            word, words[index + 1] = words[index + 1], word  # "A leftward pan" is "a pan leftward".
        marks, is_term = "", word in FILM_VERBS
        if is_term or word in EVERYDAY_VERBS:
            marks, length = _movement(marked[-_REACH:], word, words[index + 1 : index + _REACH])
            end = index + 1 + length
        elif word in _STILL and (noun := _still_noun(marked[-_REACH:], word, words[index + 1])) in _BEFORE_A_TERM:
            # A "static scene" may be filmed by a moving camera, so it counts only as everyday wording does.
            marks, is_term = MARKS["static"], word == "static" and noun not in PICTURE and noun != "shot"
        marked.append(marks or word)
        terms.append(marks if marks and is_term else word)
    return " ".join(marked), " ".join(terms)


def _still_noun(before: list[str], word: str, following: str) -> str | None:
    """What a word of stillness describes. "Static" is one of the prompt's names, so it needs no subject."""
    if following in _SHOT:
        return following
    is_predicate = word not in ("fixed", "still", "locked") and before[-1] in AUXILIARIES
    if following.isalpha() and following not in _AFTER_STILL and not is_predicate:
        return None
    return own_subject(before) if word == "static" else subject(before)


def _movement(before: list[str], verb: str, after: list[str]) -> tuple[str, int]:
    """A verb's marks if it tells of the camera, and how many of the words after it they stand for."""
    is_term = verb in FILM_VERBS
    if verb not in MOVES and subject(before) not in (_BEFORE_A_TERM if is_term else CAMERA):
        return "", 0
    moves = FILM_VERBS[verb] if is_term else EVERYDAY_VERBS[verb]
    if moves in MARKS:  # The verb holds its direction: "rises".
        return MARKS[moves], 0
    if is_term and after[0] == "and" and after[1] in FILM_VERBS:  # "Pans and trucks left".
        moves, after = f"{moves} {FILM_VERBS[after[1]]}", ["and", "and", *after[2:]]
    if not is_term and "around" in after[:5] and "axis" not in after and "clockwise" in "".join(after[:9]):
        moves = "arc"
    directions, length = ways(after)
    if moves in ("truck", "crane", "dolly", "truck dolly") and _marks(moves, directions[:1]):
        moves = "truck crane dolly"  # Once under way, each can take the others' directions: "trucks left and up".
    joint = " or " if {"or", "/"} & {*after[:length]} else " and "
    return joint.join(_marks(moves, directions)) or (_OTHER if verb in MOVES else MOVING), length


def _marks(moves: str, directions: list[str]) -> list[str]:
    names = (f"{move}-{PROSE_WAYS.get(way)}" for way in directions for move in moves.split())
    return [MARKS[name] for name in names if name in MARKS]
