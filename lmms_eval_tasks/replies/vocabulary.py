"""The words for camera motion, and other forms of words, as data. A list has `|` between its words."""

from lmms_eval_tasks.motion.taxonomy import DIRECTIONS


def listed(words: str) -> set[str]:
    return set(words.split("|"))


def _each(table: dict[str, str]) -> dict[str, str]:
    return {word: meaning for words, meaning in table.items() for word in words.split("|")}


def _inflected(table: dict[str, str]) -> dict[str, str]:
    """Each verb with its regular forms. Misspelt ones cost nothing, so no rule picks between "paning" and "panning"."""
    forms = _each(table)
    for verb, moves in _each(table).items():
        for stem in (verb, verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i"):
            forms = {stem + ending: moves for ending in ("s", "es", "ed", "ing")} | forms
    return forms


# The plain spellings of a primitive are a name of its move, then a name of its direction.
MOVES = {move: move for move in DIRECTIONS} | _each({"pedestal|boom|jib": "crane"})
WAYS = _each({f"{way}|{way}ward|{way}wards": way for way in ("left", "right", "up", "down", "in", "out")})
WAYS |= _each({"forward|forwards": "in", "back|backward|backwards": "out", "clockwise|clock wise|cw": "clockwise"})
_COUNTER = "counterclockwise|counter clockwise|counter clock wise|anticlockwise|anti clockwise"
WAYS |= _each({f"{_COUNTER}|ccw": "counterclockwise"})

# Prose has more words for both. A verb stands for the moves that it can mean, and its direction picks one.
PROSE_WAYS = WAYS | _each({"closer|ahead|forth|toward|towards|into": "in", "away": "out"})
PROSE_WAYS |= _each({"top|high|higher|sky|ceiling": "up", "bottom|low|lower|floor|ground": "down"})
FILM_VERBS = _inflected(MOVES | {"orbit|orbital|circle": "arc", "crab|strafe": "truck", "push|pull": "dolly"})
FILM_VERBS |= _inflected({"track|dolly": "truck dolly", "zoom": ""}) | {"dolly": "dolly"}  # The name is not sideways.
EVERYDAY_VERBS = _inflected(
    {
        "move|slide|glide|travel|translate|shift|drift|fly|flew|step|back|creep|go|dive|soar": "truck crane dolly",
        "walk|run|drive|ride|rush|head|proceed|swoop|revolve|curve": "truck crane dolly",
        "turn|rotate|pivot|swivel|swing|swung|spin|twist|sweep|yaw|pitch|tip|angle|bank|cant": "pan tilt roll",
        "rise|rose|raise|ascend|lift|elevate|climb": "crane-up",
        "descend|lower|sink|drop": "crane-down",
        "advance|approach": "dolly-in",
        "retreat|recede|withdraw": "dolly-out",
    }
)

# Subjects whose movement is the camera's. The picture can be said to pan, but when it "moves left" the camera does not.
CAMERA = listed("camera|viewpoint|view|perspective|pov|shot|lens|rig|gimbal|drone|operator|cameraman|we")
PICTURE = listed("video|clip|footage|frame|frames|scene|sequence|framing")

# These only say how a move is made, and so do all words in -ly but the telling ones.
MANNER = listed("slow|fast|quick|smooth|gentle|slight|subtle|minor|gradual|straight|lateral|further|farther|very|bit")
MANNER |= listed("little|both|later|afterwards|most|just|now|itself|indeed|here|wide|medium|noticeable|occasional")
TELLING = listed("dolly|fly|apply|only|possibly|unlikely|likely|actually|hardly|partly|partially|vertically|laterally")

SPELLINGS = _each({_COUNTER: "counterclockwise", "such as|e.g.,|e.g.": "such", "], [|],[|] and [|i.e.": ","})
SPELLINGS |= _each({"looks like|seems like": "suggests", "initially|originally": "first", "no doubt": "only"})
SPELLINGS |= _each({"can't|cannot": "can not", "n't": "not", "let's": "let us", "'s ": "is", "[x]": "✓", "[ ]": "✗"})
# Qwen, GLM, Kimi and InternVL sometimes answer in Chinese, so its commonest words in a reply are read as English.
OTHER_FORMS = _each(
    {
        "\ufe0f|\u200b|\ufeff|‘|“|”|「|」": "",
        "—|―|【|】": "-",
        "✅|✔|☑|[✓]": "✓",
        "❌|✘|✖|☐|🚫|[✗]": "✗",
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
