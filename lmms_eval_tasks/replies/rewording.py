"""Roundabout wording about motion, and the plain wording that it is read as. The patterns read tokens, in order."""

import re

_FROM = r"from(?: (?:the|an?|its|her|his|screen)(?: (?!to |toward|pan|truck|tilt)[a-z]+){0,3}?)?"
_ANY_MOTION = r"(?:significant |visible |apparent |discernible |real |detectable )?(?:camera )?(?:movement|motion)"
_SHAKE = r"(?:shak|unstead|wobbl|movement)[a-z]*"
_PLAINER = {
    # A move that starts on one side goes to the other: "from the door on the left".
    rf"{_FROM} left(?: to right)?|left to right": "rightward",
    rf"{_FROM} right(?: to left)?|right to left": "leftward",
    rf"{_FROM} (?:top|high|sky|ceiling)(?! angle)|top to bottom|high to low": "downward",
    rf"{_FROM} (?:bottom|low|floor|ground|feet)(?! angle)|bottom to top|low to high": "upward",
    r"to(?:wards?)?(?: the| its| screen)? (left|right)": r"\1ward",
    r"(?<![a-z,] )(leftward|rightward) , the camera ([a-z]+)": r"the camera \2 \1",
    r"in(?<!dolly in)(?= (?:an?|the|this|any|place|front|sync|parallel) )": "within",  # "Rolls in the wind".
    # To follow someone from behind is to move forward, and to lead them is to move back.
    r"(?:follow|track)(?:s|ing)(?: [a-z]+){1,7} from behind|tail tracking|(?:closes|closing) in": ", moves forward",
    r"lead(?:s|ing)(?: [a-z]+){1,7} from the front|lead tracking": ", moves backward",
    rf"(?:an?|steady|another|its) ((?:[a-z]+ward (?:and )?){{1,2}}){_ANY_MOTION}(?! of | within )": r", moves \1,",
    # Stillness becomes one word. "Fixed" may only say where the camera is or looks.
    rf"(?:fixed|locked) on the(?! scene)|fixed(?: (?!no|without|free|absence)[a-z,]+){{1,12}} {_SHAKE}": "aimed",
    rf"(?:no|not any) (?=[a-z ]{{0,30}}camera){_ANY_MOTION}(?: of the camera)?": ", camera still ,",
    rf"(?:no {_ANY_MOTION}|(?:not|never)(?: appear to| seem to)? (?:move[sd]?|moving|changes?))(?! or )": "still",
    r"(?:stays|remains|holds) (?:put|within place|in one [a-z]+|steady|the same|unchanged|(?:its )?position)": "still",
    r"locked (?:off|down)|on a tripod|tripod(?= shot)|at rest|(maintains|holds) a (fixed|static) position": "is still",
    # What stands between a subject and its verb, and things that are named like moves.
    r"(?:, )?(?:which|who)(?= [a-z])|(?:mounted )?(?:on|within) (?:the|this|a) [a-z]+(?= is | are | moves? )": "it",
    r"frying pan|still frames?|a (?:truck|dolly) (?:left|right|in) (?:the|outside)(?! whole| entire| clip)": "thing",
    r"drone(?= [^.]{0,60} (?:by|while|as) (?:the|a)(?: static)? camera )": "thing",
}
REWORDINGS = [(re.compile(f" (?:{pattern})(?= )"), f" {plain}") for pattern, plain in _PLAINER.items()]
