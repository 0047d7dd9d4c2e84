"""The words for camera motion, as data. Alternatives are separated by `|`."""

from lmms_eval_tasks.motion.taxonomy import DIRECTIONS


def _words(words: str) -> set[str]:
    return set(words.split("|"))


def _each(table: dict[str, str]) -> dict[str, str]:
    return {word: meaning for words, meaning in table.items() for word in words.split("|")}


# The plain spellings of a primitive are a name of its move, then a name of its direction.
MOVES = {move: move for move in DIRECTIONS} | _each({"pedestal|boom|jib": "crane"})
WAYS = _each(
    {
        "left|leftward|leftwards": "left",
        "right|rightward|rightwards": "right",
        "up|upward|upwards": "up",
        "down|downward|downwards": "down",
        "in|inward|inwards|forward|forwards": "in",
        "out|outward|outwards|back|backward|backwards": "out",
        "clockwise|clock wise|cw": "clockwise",
        "counterclockwise|counter clockwise|counter clock wise|anticlockwise|anti clockwise|ccw": "counterclockwise",
    }
)

# Prose has more words for both. A verb lists the moves that it can mean, and its direction picks one.
PROSE_WAYS = WAYS | _each(
    {
        "closer|ahead|forth": "in",
        "away": "out",
        "top|high|higher|sky|ceiling": "up",
        "bottom|low|lower|floor|ground": "down",
    }
)
FILM_VERBS = MOVES | _each(
    {"orbit|circle": "arc", "track": "truck dolly", "crab|strafe": "truck", "push|pull": "dolly", "zoom": ""}
)
EVERYDAY_VERBS = _each(
    {
        "move|slide|glide|travel|translate|shift|drift|fly|step|back|creep|go|dive|swoop|soar": "truck crane dolly",
        "turn|rotate|pivot|swivel|swing|spin|twist": "pan tilt roll",
        "sweep|yaw": "pan",
        "pitch|tip|angle": "tilt",
        "bank|cant": "roll",
        "revolve|curve": "arc",
    }
)
DIRECTED_VERBS = _each(
    {
        "rise|raise|ascend|lift|elevate|climb": "crane-up",
        "descend|lower|sink|drop": "crane-down",
        "advance|approach": "dolly-in",
        "retreat|recede|withdraw": "dolly-out",
    }
)

# Subjects whose movement is the camera's. The picture can be said to pan, but when it "moves left" the camera does not.
CAMERA = _words("camera|viewpoint|view|perspective|pov|shot|lens|rig|gimbal|drone|operator|cameraman|we")
PICTURE = _words("video|clip|footage|frame|frames|scene|sequence|framing")
VERDICT = _words(  # What a reply calls its own answer.
    "motion|motions|movement|movements|label|labels|primitive|primitives|answer|option|choice|type|term|name|category"
    "|classification|description|result|conclusion|prediction|guess|match|fit|one|this|that"
)
# Words that may stand between a subject, its verb and its direction without changing any of them.
MANNER = (
    r"(?!dolly|fly)[a-z]+ly|slow|fast|quick|smooth|steady|gentle|slight|subtle|gradual|straight|sideways|horizontal|vertical|lateral"
    r"|further|both|very|bit|little|also|then|first|later|next|afterwards?|most|just|again|now|itself"
)

# Qwen, GLM, Kimi and InternVL sometimes answer in Chinese. These phrases are read as their English.
CHINESE = _each(
    {
        "答案|答|结论|結論": "answer",
        "选项|選項": "option",
        "选择|選擇|选|選": "choose",
        "是|为|為": "is",
        "不是|并非|並非|而非|没有|沒有|不|未|无法|無法|排除": "not",
        "正确|正確|符合": "correct",
        "错误|錯誤|不正确|不正確|不对|不對|不符合": "wrong",
        "或|或者|还是|還是": "or",
        "和|与|與|及|并|並|同时|同時": "and",
        "所以|因此|故|因为|因為": "so",
        "而是|但": "but",
        "镜头|鏡頭|相机|相機|摄像机|攝影機|摄影机": "camera",
        "静止|靜止|固定": "stationary",
        "左摇|左搖": "pan left",
        "右摇|右搖": "pan right",
        "上摇|上搖|上仰": "tilt up",
        "下摇|下搖|下俯": "tilt down",
        "左移|左平移": "moves left",
        "右移|右平移": "moves right",
        "上升": "rises",
        "下降": "descends",
        "推进|推進|推近": "pushes in",
        "拉远|拉遠|后退|後退": "pulls back",
    }
)
