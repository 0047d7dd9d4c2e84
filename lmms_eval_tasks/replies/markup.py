"""Stage 1: the part of a reply that is addressed to the reader."""

import re

from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.replies.failures import is_failure

MOST_CHARACTERS = 1_000_000

_THINK = r"(?:seed:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?|analysis|scratchpad)"
_REASONING_EDGE = re.compile(
    rf"(<{_THINK}>|◁think▷|\[think\]|<\|begin_of_thought\|>|<\|channel\|?>(?:analysis|thought))"
    rf"|</{_THINK}>|◁/think▷|\[/think\]|<\|end_of_thought\|>|<\|channel\|>final|<channel\|>",
    re.IGNORECASE,
)
_EARLIER_TURNS = re.compile(  # Some backends return the whole conversation.
    r"(?is)\s*(?:<\|im_start\|>|<start_of_turn>)?(?:(?:system|user|human)[:\n].*?\b)?(?:assistant[:\n]|model\n)"
)
_NEXT_TURN = re.compile(r"<\|(?:im_end|endoftext|eot_id)\|>|<end_of_\w+>|</s>|\n(?:User|USER|Human|Question):")
_WRAPPERS = (  # Outermost first: GLM puts a box inside its answer tag.
    re.compile(r"<(?:final_)?answer>(.*?)(?:</(?:final_)?answer>|\Z)", re.DOTALL | re.IGNORECASE),
    re.compile(r"<\|begin_of_box\|>(.*?)(?:<\|end_of_box\|>|\Z)", re.DOTALL),
    re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}"),
)
_JOINT = re.compile(r"[\s$,/]*(?:(?:and|or)[\s$]*)?")
_JSON_REASONING = re.compile(
    r"""(["'])(?:reason|expla|rationale|analysis|thought|thinking|evidence|justif|note)\w*\1: ?(["'])(?:\\.|(?!\2).)*"""
)


def final_text(reply: str | None) -> str:
    """What the model finally said: empty after a failure, a safety block, or reasoning alone."""
    if reply is None:
        return ""
    if len(reply) > MOST_CHARACTERS:
        raise InputError(
            f"A reply has {len(reply):,} characters, and at most {MOST_CHARACTERS:,} are read. "
            "Check that the field holds one reply, or lower the model's max_new_tokens."
        )
    if is_failure(reply) or reply.lstrip().startswith("[SAFETY_BLOCKED"):
        return ""
    earlier = _EARLIER_TURNS.match(reply)
    text = _without_reasoning(reply[earlier.end() :] if earlier else reply)
    text = _NEXT_TURN.split(text.strip(), maxsplit=1)[0]
    for wrapper in _WRAPPERS:
        text = _unwrapped(text, wrapper)
    return _JSON_REASONING.sub("", text)


def is_mid_reasoning(reply: str | None) -> bool:
    """Whether the reply opens a reasoning block and never closes it."""
    edges = list(_REASONING_EDGE.finditer(_with_tags(reply or "")))
    return bool(edges) and edges[-1][1] is not None and "</answer>" not in edges[-1].string[edges[-1].end() :]


def has_closed_reasoning(reply: str | None) -> bool:
    return _REASONING_EDGE.search(_with_tags(reply or "")) is not None and not is_mid_reasoning(reply)


def _with_tags(reply: str) -> str:
    if re.match("analysis[A-Z]", reply) or "assistantfinal" in reply:  # gpt-oss, without its special tokens.
        return "<think>" + reply.replace("assistantfinal", "</think>")
    return reply


def _without_reasoning(reply: str) -> str:
    reply = _with_tags(reply)
    kept: list[str] = []
    inside, position = False, 0
    for edge in _REASONING_EDGE.finditer(reply):
        opens = edge[1] is not None
        if opens and not inside:
            kept.append(reply[position : edge.start()])
        elif not opens and not inside:  # The chat template opened it, so everything so far was reasoning.
            kept.clear()
        inside, position = opens, edge.end()
    rest = reply[position:]
    if inside:  # It was cut off, unless the model went on to its answer tag and only forgot to close this one.
        rest = rest[rest.rfind("<answer>") :] if rest.rstrip().endswith("</answer>") else ""
    return "\n".join([*kept, rest])


def _unwrapped(text: str, wrapper: re.Pattern[str]) -> str:
    """The content of the last wrapper. Wrappers side by side, as in "[A] or [B]", make one answer."""
    parts: list[str] = []
    end = 0
    for match in wrapper.finditer(text):
        between, end = text[end : match.start()], match.end()
        if parts and _JOINT.fullmatch(between):
            parts.append(between)
        else:
            parts.clear()
        parts.append(match[1])
    return " ".join(parts) if parts else text
