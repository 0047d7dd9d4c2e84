"""Stage 3, for labels: mark each mention of a camera motion."""

import re
from typing import NamedTuple

from lmms_eval_tasks.motion.taxonomy import DIRECTIONS, PRIMITIVES
from lmms_eval_tasks.replies.directions import way_before, ways_after
from lmms_eval_tasks.replies.stillness import FIRST_WORDS, stillness_at
from lmms_eval_tasks.replies.subjects import subject, takes_a_term
from lmms_eval_tasks.replies.vocabulary import (
    CAMERA,
    DIRECTED_VERBS,
    EVERYDAY_VERBS,
    FILM_VERBS,
    MOVES,
    PICTURE,
    PROSE_WAYS,
)

MARKS = dict(zip(PRIMITIVES, "ABCDEFGHIJKLMNO", strict=True))
# What is no primitive is marked too, so that "no zoom, tilt or pan left" is denied as one list.
MOVING = "Y"  # The camera does something else: "it zooms in", "it orbits the tower".
_OTHER = "Z"  # A film term that may name anything: "a truck", "the pan".


class Motion(NamedTuple):
    marks: str
    start: int
    end: int
    is_term: bool  # A film term such as "pans left", and not everyday wording such as "turns left".


def _forms(verb: str) -> set[str]:
    """Regular inflections. Misspelt ones cost nothing, so no rule picks between "paning" and "panning"."""
    stems = (verb, verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
    return {verb, verb + "s", *(stem + ending for stem in stems for ending in ("es", "ed", "ing"))}


_VERBS = {form: verb for verb in FILM_VERBS | EVERYDAY_VERBS | DIRECTED_VERBS for form in _forms(verb)}
_VERBS |= {"rose": "rise", "flew": "fly", "swung": "swing", "orbital": "orbit"}
_VERBS |= dict.fromkeys(_forms("dolly") - {"dolly"}, "track")  # Unlike the name, the verb can go sideways.

_SECOND_VERB = re.compile(r" and ([a-z]+)(?= )")
# To turn around the subject is an arc; to turn around the lens's own axis is a roll.
_AROUND = re.compile(r"(?: [a-z]+){0,4} around (?!its|the (?:optical|lens|viewing))")
# "A frying pan" and "pushes a dolly in the warehouse" name things in the scene.
_THING = re.compile(r"(?<= frying )pan|(?<= a )(?:truck|dolly) (?:left|right|in) (?:the|outside) (?!whole|entire|clip)")


def find_motions(text: str) -> list[Motion]:
    """Every mention of a camera motion in these tokens, in order."""
    found: list[Motion] = []
    position = 0
    for word in text.split(" "):
        start, position = position, position + len(word) + 1
        if word in _VERBS or word in FIRST_WORDS:
            earliest = found[-1].end if found else 0
            motion = _movement(text, word, start, earliest) if word in _VERBS else _stillness(text, start)
            if motion and start >= earliest:
                found.append(motion)
    return found


def with_marks(text: str, motions: list[Motion]) -> str:
    parts, copied = [], 0
    for motion in motions:
        parts += [text[copied : motion.start], motion.marks]
        copied = motion.end
    return "".join([*parts, text[copied:]])


def _stillness(text: str, start: int) -> Motion | None:
    still = stillness_at(text, start)
    if not still:
        return None
    end, noun = still
    # "The scene is static" may be said under a moving camera, so it counts only as everyday wording does.
    return Motion(MARKS["static"], start, end, text[start:end] == "static" and noun not in PICTURE)


def _movement(text: str, word: str, start: int, earliest: int) -> Motion | None:
    """Everyday verbs need the camera as their subject. A move's own name, as in "pan left", needs none."""
    verb, end = _VERBS[word], start + len(word)
    if verb not in FILM_VERBS:
        if subject(text, start) not in CAMERA:
            return None
        if verb in DIRECTED_VERBS:
            return Motion(MARKS[DIRECTED_VERBS[verb]], start, end, False)
        moves = "arc" if _AROUND.match(text, end) else EVERYDAY_VERBS[verb]
        return _directed(text, moves, Motion(MOVING, start, end, False), start)
    if _THING.match(text, start):
        return None
    moves = FILM_VERBS[verb]
    second = _SECOND_VERB.match(text, end)
    if second and _VERBS.get(second[1]) in FILM_VERBS and not way_before(text, start, earliest):
        moves, end = f"{moves} {FILM_VERBS[_VERBS[second[1]]]}", second.end()  # "Pans and trucks left".
    motion = _directed(text, moves, Motion(_OTHER if word == verb else MOVING, start, end, True), earliest)
    return motion if word in MOVES or motion.marks == _OTHER or takes_a_term(subject(text, motion.start)) else None


def _directed(text: str, moves: str, verb: Motion, earliest: int) -> Motion:
    """The verb with the nearest directions that one of its moves can take, or as it is if there are none."""

    def marks(*ways: re.Match[str]) -> list[str]:
        named = [PROSE_WAYS.get(way["way"], "in") for way in ways]  # To go towards a thing is to go in.
        return [MARKS[f"{move}-{way}"] for way in named for move in moves.split() if way in DIRECTIONS[move]]

    after, before = ways_after(text, verb.end), way_before(text, verb.start, earliest)
    follows_at_once = marks(*after) and after[0].start("way") == verb.end + 1
    if before and marks(before) and not follows_at_once:
        return verb._replace(marks=marks(before)[0], start=before.start("way"))
    if marks(*after):
        joint = " or " if re.search(" (?:or|/) ", text[verb.end : after[-1].end()]) else " and "
        return verb._replace(marks=joint.join(marks(*after)), end=after[-1].end())
    return verb
