"""Stage 3, for labels: mark each mention of a camera motion."""

import re

from ..taxonomy import DIRECTIONS, PRIMITIVES
from .claims import REACH, clause_before
from .vocabulary import CAMERA, DIRECTED_VERBS, EVERYDAY_VERBS, FILM_VERBS, MANNER, MOVES, PICTURE, PROSE_WAYS

MARKS = dict(zip(PRIMITIVES, "ABCDEFGHIJKLMNO", strict=True))
OTHER = "Z"  # A zoom, or a move with no direction. It is marked so that "no zoom or pan left" is denied as one list.


def _forms(verb: str) -> set[str]:
    """Regular inflections. Misspelt ones cost nothing, so no rule picks between "paning" and "panning"."""
    stems = (verb, verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
    return {verb, verb + "s", *(stem + ending for stem in stems for ending in ("es", "ed", "ing"))}


_VERBS = {form: verb for verb in FILM_VERBS | EVERYDAY_VERBS | DIRECTED_VERBS for form in _forms(verb)}
_VERBS |= {"rose": "rise", "swung": "swing", "orbital": "orbit"}
_WAY = f"(?:{'|'.join(sorted(PROSE_WAYS, key=len, reverse=True))})"
_WORD = r"(?: (?!(?:and|but|while|as|then|with|without|not|no|or|so|which|that|from|[a-z]+ing) )[a-z]+)"
_FILLER = rf"(?: (?:{MANNER}|[,:(=]|an?|the|its|to|towards?|screen|camera|shot|motion|movement|direction|is))"
_DIRECTION = re.compile(
    rf"(?:{_FILLER}{{0,4}}?{_WORD}{{0,4}}? from{_WORD}{{1,7}}?(?: to(?: the)?|(?= (?:up|down)))"  # from the door to the left
    rf"|{_FILLER}{{0,3}}? (?:left|right|top|bottom) to"
    rf"|(?: ,(?: [a-z]+){{1,4}} ,)?{_FILLER}{{0,6}}?"
    rf"|(?P<distant>{_WORD}{{1,7}}?)(?: ,)?(?: (?:to|towards?) the(?= left| right)|(?= [a-z ]{{0,8}}clockwise))"
    rf") (?P<way>{_WAY})(?! to (?:left|right) )(?<! in(?= (?:an?|the|this|any|place|front) ))"
    rf"(?:(?P<joint>(?: (?:,|and|then|or|/|back|to|the)){{1,5}}) (?P<second>{_WAY})(?= [^a-z]| $| again))?(?= )"
)
_WAY_BEFORE = re.compile(rf" (?!in |out |back |away )({_WAY})(?: (?:{MANNER}|camera))? $")
_STILL = re.compile(
    rf"no(?: (?:{'|'.join(('camera', 'visible', 'noticeable', 'significant', 'apparent', 'discernible', 'real'))}))*"
    r" (?:movement|motion)(?! blur| parallax)"
    rf"|(?:not|never)(?: (?:appear|seem) to(?: be)?)? (?:move[sd]?|moving|budges?)(?= [^a-z]| $| at all| in th| during| through)"
    r"|stationary|motionless|immobile|unmoving|locked(?: off| down)?|tripod(?= shot)|on a tripod"
    r"|(?:fixed|still)(?= [^a-z]| $| shot| camera| throughout| in place| for| the whole| on a| and| while| with| in )"
    r"|(?<=stays )(?:put|in place)"
)
_STILL_THING = re.compile(r" (?:background|objects?|subjects?|elements?|position|point|spot|person|scenery|buildings?) ")
_SKIPPED = re.compile(
    rf" (?:{MANNER}|an?|the|is|are|was|be|being|been|has|does|do|did|not|to|both|remains?|stays?|holds?|held|keeps?|kept"
    r"|appears?|seems?|starts?|begins?|continues?|by|there|might|may|could|almost|[^a-z ]+)(?= )"
)
_OURS = re.compile(rf" (?:{CAMERA}) ")
_OURS_OR_PICTURE = re.compile(rf" (?:{CAMERA}|{PICTURE}) ")
_LINK = re.compile(r" (?:(?:suggest|indicat|show|mean|impl|includ|involv|us|see|perform)[a-z]*|with|of|than|before|after|no) $")
_THING = re.compile(r" (?:the|an?|he|she|they|his|her) ")
_SENTENCE = re.compile(r"(?s).*(?:[.!?\n;:]| so| while| as| but)(?= )")


def mark_motions(text: str, *, paraphrases: bool) -> str:
    """Tokens with each camera motion as its mark. Everyday wording such as "moves left" counts only on request."""
    parts, copied, position = [], 0, 1
    for word in text[1:].split(" "):
        start, position = position, position + len(word) + 1
        if start < copied:
            continue
        mention = None
        if word == "static" or (paraphrases and _STILL.match(text, start)):
            mention = _stillness(text, start)
        elif word in _VERBS and (paraphrases or _VERBS[word] in FILM_VERBS):
            mention = _movement(text, start, word, copied)
        if mention:
            marks, start, end = mention
            parts += [text[copied:start], marks]
            copied = end
    return "".join([*parts, text[copied:]])


def _stillness(text: str, start: int) -> tuple[str, int, int] | None:
    phrase = _STILL.match(text, start)
    end = phrase.end() if phrase else start + len("static")
    if text[end] != " " or _STILL_THING.match(text, end):
        return None
    describes_camera = _OURS_OR_PICTURE.match(text, end) or not (phrase or re.search(r"s $", text[start - 2 : start]))
    return (MARKS["static"], start, end) if describes_camera or _is_cameras(text, start, _OURS_OR_PICTURE) else None


def _movement(text: str, start: int, word: str, earliest: int) -> tuple[str, int, int] | None:
    verb, end = _VERBS[word], start + len(word)
    ways, joint = [], "and"
    after = _DIRECTION.match(text, end)
    before = _WAY_BEFORE.search(text, max(start - 40, earliest), start)
    if verb in DIRECTED_VERBS:
        return (MARKS[DIRECTED_VERBS[verb]], start, end) if _is_cameras(text, start, _OURS, needed=True) else None
    moves = (FILM_VERBS | EVERYDAY_VERBS)[verb].split()
    if verb in EVERYDAY_VERBS and re.match(r"(?: [a-z]+){0,4} around (?!its)", text[end : end + REACH]):
        moves = ["arc"]
    if word == "dolly" and text.startswith(" in ", end) and not after:
        return MARKS["dolly-in"], start, end + 3
    if before and _marks(moves, [before[1]]) and not (after and after.start("way") == end + 1 and _marks(moves, [after["way"]])):
        ways, start = [before[1]], before.start(1)
    elif after and not (after["distant"] and word in ("truck", "crane")):
        ways, end = [after["way"], after["second"]], after.end()
        joint = "or" if re.search("or|/", after["joint"] or "") else "and"
    marks = f" {joint} ".join(_marks(moves, ways))
    if verb in EVERYDAY_VERBS:
        return (marks, start, end) if marks and _is_cameras(text, start, _OURS) else None
    if word in MOVES or not marks or _is_cameras(text, start, _OURS_OR_PICTURE):
        return marks or OTHER, start, end
    return None


def _marks(moves: list[str], ways: list[str]) -> list[str]:
    named = [PROSE_WAYS[way] for way in ways if way]
    return [MARKS[f"{move}-{way}"] for way in named for move in moves if way in DIRECTIONS[move]]


def _is_cameras(text: str, start: int, subjects: re.Pattern[str], *, needed: bool = False) -> bool:
    """Whether the verb at `start` tells of the camera, and not of something in front of it."""
    subject = _SKIPPED.sub("", clause_before(text, start))
    if subject.strip():
        if re.match(r"[a-z]+ing ", text[start : start + 20]):  # "The camera follows a ball rolling clockwise."
            subject = subject[subject.rfind(" ", 0, -1) :]
        return bool(subjects.search(subject) or (_LINK.search(subject) and not needed))
    sentence = _SENTENCE.sub("", text[max(start - REACH, 0) : start], count=1)  # "The man turns and moves left."
    return bool(subjects.search(sentence)) or not _THING.match(sentence) or not _SKIPPED.sub("", sentence).strip()
