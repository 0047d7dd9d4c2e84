"""The directions that go with a verb of motion. The patterns read tokens."""

import re

from lmms_eval_tasks.replies.vocabulary import MANNER, PROSE_WAYS

_WAY = f"(?:{'|'.join(sorted(PROSE_WAYS, key=len, reverse=True))})"
_SIDE = r"(?:left|right|top|bottom|high|low)"
# A word that starts no new clause.
_WORD = r"(?: (?!(?:and|but|while|as|then|with|without|not|no|or|so|which|that|[a-z]+ing) )[a-z]+)"
_FROM = rf" from(?: (?:the|an?|its|screen)(?: (?!to |toward|{_SIDE} |pan|truck|tilt)[a-z]+){{0,3}}?)?"

# Roundabout directions are reworded in this order, so that each follows its verb or stands just before it.
_REWORDINGS = {
    # A move that starts on one side goes to the other: "from the door on the left".
    rf"{_FROM} left": " to the right",
    rf"{_FROM} right": " to the left",
    rf"{_FROM} (?:top|high|sky|ceiling)(?! angle)": " down",
    rf"{_FROM} (?:bottom|low|floor|ground)(?! angle)": " up",
    # Where the destination is given, the start adds nothing: "left to right", "from her feet up".
    rf" {_SIDE}(?<!the left)(?<!the right) to(?= {_SIDE} )": "",
    rf" from (?:the|an?|its|his|her){_WORD}{{0,7}}?(?= (?:up|down|to(?:wards?)?(?: the)? {_WAY}) )": "",
    # To follow someone from behind is to move forward, and to lead them is to move back.
    rf" (?:follow|track)(?:s|ing){_WORD}{{1,3}} from behind": " moves forward",
    rf" lead(?:s|ing){_WORD}{{1,3}} from the front": " moves backward",
    # The "in" of "rolls in the wind" is no direction.
    r" in(?<!dolly in)(?= (?:an?(?! little| bit)|the|this|any|place|front|sync|parallel) )": " within",
    # A noun becomes a verb: "a slight forward movement", unless it is "of the wall".
    r" ([a-z]+wards?|[a-z]*clockwise) camera (?:movement|motion)": r" camera moves \1",
    rf" (?:an?|another)(?: (?:{MANNER}))? ([a-z]+wards?) (?:movement|motion)(?! of | within )": r" moves \1",
    # JSON may give the direction before the move.
    r" direction : ([a-z ]{2,17}) , (?:type|motion|move|movement|name) : ([a-z]+)": r" \2 \1",
}
_REWORD = [(re.compile(f"{pattern}(?= )"), plain) for pattern, plain in _REWORDINGS.items()]

# Between a verb and its direction may stand an aside and fillers: "pans, very slowly, to the left".
_ASIDE = r"(?: ,(?: [a-z]+){1,4} ,| , going| [a-z]+ly and)"
_FILLER = rf"{MANNER}|[-,:(=|]|an?|the|its|to|within|towards?|screen|camera|shot|motion|move|movement|direction|is|yes"
# Or an object, if the direction is unmistakable: "pans across the room to the left". A truck or crane may be a thing.
_UNMISTAKABLE = r"(?: to(?:wards?)? the(?= left| right)|(?= [a-z ]{0,8}clockwise))"
_OBJECT = rf"(?<!truck)(?<!crane){_WORD}{{1,7}}?(?: ,)?{_UNMISTAKABLE}"
_TOWARDS_A_THING = rf"(?:towards?|into)(?!(?: the| its| screen)? {_WAY} )"
_FIRST_WAY = re.compile(rf"(?:{_ASIDE}?(?: (?:{_FILLER})){{0,6}}?|{_OBJECT}) (?P<way>{_WAY}|{_TOWARDS_A_THING})(?= )")
# "And to the left", but not "and down the street".
_JOINT = rf"(?: (?:,|and|then|or|/|back|to|towards?|the|{MANNER})){{1,5}}"
_NEXT_WAY = re.compile(rf"{_JOINT} (?P<way>{_WAY})(?= (?!(?:the|an?|of|side|edge|angle|level|is|are) ))")
# "A leftward pan" and "to the left, the camera pans", but not the "in" of "zoom in dolly out".
_BEFORE_THE_VERB = rf"(?: (?:{MANNER})| camera|(?: to {_SIDE})? , the camera)?"
_WAY_BEFORE = re.compile(rf" (?!in |out |back |away )(?P<way>{_WAY}){_BEFORE_THE_VERB} $")
_LONGEST_WAY_BEFORE = 40


def plainer_directions(text: str) -> str:
    for pattern, plain in _REWORD:
        text = pattern.sub(plain, text)
    return text


def ways_after(text: str, position: int) -> list[re.Match[str]]:
    """The directions listed after the verb that ends at `position`, as in "moves up, forward and to the left"."""
    ways = []
    way = _FIRST_WAY.match(text, position)
    while way:
        ways.append(way)
        way = _NEXT_WAY.match(text, way.end())
    return ways


def way_before(text: str, position: int, earliest: int) -> re.Match[str] | None:
    return _WAY_BEFORE.search(text, max(position - _LONGEST_WAY_BEFORE, earliest), position)
