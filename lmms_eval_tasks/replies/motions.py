"""Stage 3, for labels: mark each mention of a camera motion."""

import re

from lmms_eval_tasks.motion.taxonomy import DIRECTIONS, PRIMITIVES
from lmms_eval_tasks.replies.subjects import THE_CAMERA, THE_SHOT, has_subject, tells_of_a_thing
from lmms_eval_tasks.replies.vocabulary import (
    CAMERA,
    DIRECTED_VERBS,
    EVERYDAY_VERBS,
    FILM_VERBS,
    MANNER,
    MOVES,
    PROSE_WAYS,
    THINGS,
)

MARKS = dict(zip(PRIMITIVES, "ABCDEFGHIJKLMNO", strict=True))
OTHER = "Z"  # A zoom, or a move with no direction. It is marked so that "no zoom or pan left" is denied as one list.

Mention = tuple[str, int, int]  # Marks, and the span that they replace.


def _forms(verb: str) -> set[str]:
    """Regular inflections. Misspelt ones cost nothing, so no rule picks between "paning" and "panning"."""
    stems = (verb, verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
    return {verb, verb + "s", *(stem + ending for stem in stems for ending in ("es", "ed", "ing"))}


_VERBS = {form: verb for verb in FILM_VERBS | EVERYDAY_VERBS | DIRECTED_VERBS for form in _forms(verb)}
_VERBS |= {"rose": "rise", "swung": "swing", "orbital": "orbit"}
_WAY = f"(?:{'|'.join(sorted(PROSE_WAYS, key=len, reverse=True))})"
_SIDE = r"(?:left|right|top|bottom|high|low)"
_WORD = r"(?: (?!(?:and|but|while|as|then|with|without|not|no|or|so|which|that|[a-z]+ing) )[a-z]+)"
_FROM = r" from(?: (?:the|an?|its|screen)(?: (?!to |toward|left|right|top|bottom|pan|truck|tilt)[a-z]+){0,3}?)?"

# Roundabout directions, rewritten so that the direction follows its verb or stands just before it.
_PLAINER = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        rf"{_FROM} left(?= )": " to the right",
        rf"{_FROM} right(?= )": " to the left",
        rf"{_FROM} (?:top|high|above|sky|ceiling)(?= )": " down",
        rf"{_FROM} (?:bottom|low|below|floor|ground)(?= )": " up",
        rf" {_SIDE}(?<!the left)(?<!the right) to (?={_SIDE} )": " ",
        rf" from (?:the|an?|its|his|her|{_SIDE}){_WORD}{{0,7}}?(?= (?:up|down|to(?:wards?)?(?: the)? {_WAY}) )": "",
        r" in(?<!dolly in)(?= (?:an?(?! little| bit)|the|this|any|place|front|sync|parallel) )": " within",
        r" ([a-z]+wards?|[a-z]*clockwise) camera (?:movement|motion)": r" camera moves \1",
        r" no (movement|motion) (?:of|from|by) the camera": r" no camera \1",
        r" direction : ([a-z ]{2,17}) , (?:type|motion|move|movement|name) : ([a-z]+)": r" \2 \1",
        r" ((?:pan|tilt|truck|crane)[a-z]*)(?= and (?:pan|tilt|truck|crane)[a-z]*(?: to the)? ([a-z]+))": r" \1 \2",
    }.items()
]
_FILLER = (
    rf"(?: (?:{MANNER}|[-,:(=|]|an?|the|its|to|towards?|screen|camera|shot|motion|movement|move|direction|is|yes))"
)
# "Pans slowly left" or "pans across the room to the left", then perhaps "and back to the right".
_WAYS_AFTER = re.compile(
    rf"(?:(?: ,(?: [a-z]+){{1,4}} ,)?{_FILLER}{{0,6}}?"
    rf"|(?<!truck)(?<!crane){_WORD}{{1,7}}?(?: ,)?(?: to(?:wards?)? the(?= left| right)|(?= [a-z ]{{0,8}}clockwise)))"
    rf" ({_WAY})(?:((?: (?:,|and|then|or|/|back|to|the)){{1,5}}) ({_WAY})(?= [^a-z]| $| again| repeatedly))?(?= )"
)
# "A leftward pan", but not the "in" of "zoom in dolly out".
_WAY_BEFORE = re.compile(rf" (?!in |out |back |away )({_WAY})(?: (?:{MANNER}|camera))? $")
_APPROACH = re.compile(rf"(?: (?:{MANNER})){{0,3}} (?:towards?|into)(?= )")
# To turn around the subject is an arc; to turn around the lens's own axis is a roll.
_AROUND = re.compile(r"(?: [a-z]+){0,4} around (?!its|the (?:optical|lens|viewing))")
_STILL = re.compile(
    r"(?:static|(?:no|not any)(?: (?:camera|visible|noticeable|significant|apparent|discernible|real|detectable)){0,3}"
    r" (?:movement|motion)(?! blur| parallax)|neither moves nor [a-z]+"
    r"|(?:not|never)(?: (?:appear|seem) to(?: be)?)? (?:move[sd]?|moving|budges?|changes?|shifts?)"
    r"(?= [^a-z]| $| at all| within th| during| through)"
    r"|stationary|motionless|immobile|unmoving|unchanging|at rest|locked(?: off| down)?|tripod(?= shot)|on a tripod"
    r"|(?:fixed|still|steady)(?= [^a-z]| $| shot| camera| throughout| for| the whole| on a| and| while| with)"
    r"|(?:stays|remains|holds) (?:put|within place|in one [a-z]+|the same|unchanged|(?:its )?position))"
    rf"(?= )(?! (?:{THINGS}|position|point|spot) )"  # A camera can pan from a fixed position.
)
# In "over a static landscape" and "pushes a dolly in the warehouse", the words name things in the scene.
_STILL_SCENERY = re.compile(
    rf"(?:(?<=over a )|(?<=across a )|(?<=past a )|(?<=on a )|(?<=of a ))static (?!(?:{CAMERA}|shot|tripod) )[a-z]"
)
_VEHICLE = re.compile(
    r"(?<= a )(?:truck|dolly) (?:left|right|in|out) (?:the|outside|behind|beside|next) (?!whole|entire|clip|video)"
)


def mark_motions(text: str, *, paraphrases: bool) -> str:
    """Tokens with each camera motion as its mark. Everyday wording such as "moves left" counts only on request."""
    for pattern, plain in _PLAINER:
        text = pattern.sub(plain, text)
    parts, copied, position = [], 0, 0
    for word in text.split(" "):
        start, position = position, position + len(word) + 1
        mention = None
        if start < copied:
            continue
        if (paraphrases or word == "static") and (still := _STILL.match(text, start)):
            mention = _stillness(text, still)
        elif word in _VERBS and (paraphrases or _VERBS[word] in FILM_VERBS):
            mention = _movement(text, word, start, copied)
        if mention:
            marks, start, end = mention
            parts += [text[copied:start], marks]
            copied = end
    return "".join([*parts, text[copied:]])


def _stillness(text: str, still: re.Match[str]) -> Mention | None:
    start, end = still.span()
    if still[0] == "static":  # One of the prompt's names, so it needs no subject.
        is_cameras = not tells_of_a_thing(text, start) and not _STILL_SCENERY.match(text, start)
    else:
        is_cameras = (
            "camera" in still[0] or text.startswith((" camera", " shot"), end) or has_subject(text, start, THE_SHOT)
        )
    return (MARKS["static"], start, end) if is_cameras else None


def _movement(text: str, word: str, start: int, earliest: int) -> Mention | None:
    """Everyday verbs need the camera as their subject. A move's own name, as in "pan left", needs none."""
    verb, end = _VERBS[word], start + len(word)
    if _VEHICLE.match(text, start) or (verb not in FILM_VERBS and not has_subject(text, start, THE_CAMERA)):
        return None
    if verb in DIRECTED_VERBS:
        return MARKS[DIRECTED_VERBS[verb]], start, end
    if verb in EVERYDAY_VERBS:
        return _directed(text, "arc" if _AROUND.match(text, end) else EVERYDAY_VERBS[verb], start, end, start)
    mention = _directed(text, FILM_VERBS[verb], start, end, earliest)
    if mention is None:
        return OTHER, start, end
    return mention if word in MOVES or has_subject(text, mention[1], THE_SHOT) else None


def _directed(text: str, moves: str, start: int, end: int, earliest: int) -> Mention | None:
    """The verb at `start:end` with the nearest direction that one of its moves can take."""

    def marks(*ways: str) -> list[str]:
        named = [PROSE_WAYS[way] for way in ways if way]
        return [MARKS[f"{move}-{way}"] for way in named for move in moves.split() if way in DIRECTIONS[move]]

    after = _WAYS_AFTER.match(text, end)
    following = marks(after[1], after[3]) if after else []
    before = _WAY_BEFORE.search(text, max(start - 40, earliest), start)
    if before and marks(before[1]) and not (after and following and after.start(1) == end + 1):
        return marks(before[1])[0], before.start(1), end
    if after and following:
        return (" or " if re.search("or|/", after[2] or "") else " and ").join(following), start, after.end()
    if not after and marks("in") and (approach := _APPROACH.match(text, end)):
        return MARKS["dolly-in"], start, approach.end()
    return None
