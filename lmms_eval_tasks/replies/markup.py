"""Stage 1: the model's own words, without chat residue, and with its reasoning set apart."""

import re
from typing import NamedTuple

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.replies.failures import is_failure

MOST_CHARACTERS = 1_000_000

_THINK = r"(?:seed:|mm:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?|analysis|scratchpad)"
_OPENS = rf"<{_THINK}>|◁think▷|\[think\]|<\|begin_of_thought\|>|<\|channel\|?>(?:analysis|thought)"
_CLOSES = rf"</{_THINK}>|◁/think▷|\[/think\]|<\|end_of_thought\|>|<\|channel\|>final|<channel\|>"
_EDGE = re.compile(rf"(?=[<◁\[])(?:(?P<opens>{_OPENS})|{_CLOSES})", re.IGNORECASE)  # The lookahead is for speed.

_WITHIN_A_TURN = "box|thought|solution|answer|channel|message|ref"  # Any other special token starts or ends a turn.
_TURN_TOKEN = rf"<\|(?!\w*(?:{_WITHIN_A_TURN}))\w+\|>|<(?:start|end)_of_\w+>|<｜[\w▁]+｜>|</s>|\[INST\]|\[EOS\]"
# Some backends return the whole conversation, or the header of the model's turn.
_PROMPT = r"(?:(?:system|user|human|question)[:\n<]|a chat between).*?\b"
_HEADER = rf"assistant(?:[:\n]|{_TURN_TOKEN})|model\n"
_EARLIER_TURNS = re.compile(rf"(?is)(?:\s|{_TURN_TOKEN})*(?:(?:{_PROMPT})?(?:{_HEADER}))?")
_ROLE = r"\n(?:### )?(?:User|Human|Question|Assistant):|\s(?:USER|ASSISTANT):|\n(?:user|assistant)\n"
_NEXT_TURN = re.compile(f"{_TURN_TOKEN}|{_ROLE}")

_BOX = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}")
_WRAPPER = re.compile(r"<(?:(/)?(?:final_)?answer|\|(?:begin|(end))_of_box\|)>", re.IGNORECASE)
# A boxed formula is working, and the letters in it are variables.
_FORMULA = re.compile(r"^\W*\d.*[A-E]|[<>^≈]|=(?! ?[a-z]{3})|\b[A-Z] ?[-+*] ?[A-Z\d]\b|\\(?!text|math|quad|rm|bf)[a-z]")
_OVERRULED = re.compile(r"\b(?:[Ww]ait|Actually|Correction|(?:[Aa]nswer|option|choice)(?: is|:)\W{0,9}[A-D])\b")
_JOINT = re.compile(r"</answer>([\s$,/]*(?:(?:and|or)[\s$]*)?)<answer>")  # Two boxes side by side are one answer.
_JSON_REASONING = re.compile(
    r"""(["'])(?:reason|expla|rationale|analysis|thought|thinking|evidence|justif|note)\w*\1: ?(["'])(?:\\.|(?!\2).)*"""
)


class Turn(NamedTuple):
    spoken: str = ""  # All that stands outside the reasoning.
    has_reasoned: bool = False  # Whether the last reasoning block is closed.
    final_reasoning: str = ""  # That block, if nothing follows it.
    is_mid_reasoning: bool = False


def is_mid_reasoning(reply: str | None) -> bool:
    """Whether the reply opens a reasoning block and never closes it."""
    return _split(reply or "").is_mid_reasoning


def own_turn(reply: str | None) -> Turn:
    """What the model said, which is nothing after a failure or a safety block."""
    if reply is not None and len(reply) > MOST_CHARACTERS:
        raise InputError(
            f"A reply has {len(reply):,} characters, and at most {MOST_CHARACTERS:,} are read. "
            "Check that the field holds one reply, or lower the model's max_new_tokens."
        )
    if reply is None or is_failure(reply) or reply.lstrip().startswith("[SAFETY_BLOCKED"):
        return Turn()
    return _split(reply)


def _split(reply: str) -> Turn:
    reply = _EARLIER_TURNS.sub("", reply, count=1)
    if re.match("analysis[A-Z]", reply) or "assistantfinal" in reply:  # gpt-oss, without its special tokens.
        reply = "<think>" + reply.replace("assistantfinal", "</think>")
    spoken: list[str] = []
    reasoning, inside, position = None, False, 0
    for edge in _EDGE.finditer(reply):
        passage = reply[position : edge.start()]
        if not inside and (edge["opens"] or reasoning is not None) and _NEXT_TURN.search(passage):
            break  # This block belongs to a turn that the model made up.
        if not edge["opens"]:
            reasoning = passage if passage.strip() else reasoning or ""
            if not inside:  # The chat template opened the block, so everything so far was reasoning.
                spoken.clear()
        elif not inside:
            spoken.append(passage)
        inside, position = bool(edge["opens"]), edge.end()
    rest = reply[position:]
    if inside:
        block, closed, rest = rest.rpartition("</answer>")  # Qwen2.5-VL often closes its reasoning with this tag.
        rest = _first_turn(rest)
        if not closed or (rest and re.search(r"[^\n]<answer>", block)):  # A tag within a line only rehearses the form.
            return Turn(_first_turn("\n".join(spoken)), is_mid_reasoning=True)
        reasoning, tag, answer = block.partition("<answer>")
        rest += tag + answer
    final_reasoning = reasoning if reasoning and _first_turn(rest) in ("", "</answer>") else ""
    return Turn(_first_turn("\n".join([*spoken, rest])), reasoning is not None, final_reasoning)


def _first_turn(text: str) -> str:
    return _NEXT_TURN.split(text.strip(), maxsplit=1)[0].strip()


def unwrapped(text: str) -> str:
    """The content of the last answer tag or box, or the whole text if it has none or goes on to overrule it."""
    text = _BOX.sub(lambda box: " " if _FORMULA.search(box[1]) else f"<answer>{box[1]}</answer>", text)
    text = _WRAPPER.sub(lambda tag: "</answer>" if tag.lastindex else "<answer>", text)
    _, tag, rest = _JOINT.sub(r" \1 ", text).removesuffix("<answer>").rpartition("<answer>")
    answer, _, rest = rest.partition("</answer>")
    return _JSON_REASONING.sub("", answer if tag and not _OVERRULED.search(rest) else text).strip()
