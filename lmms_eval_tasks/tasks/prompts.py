"""The text that a model is sent, from a template and a doc."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from lmms_eval_tasks.data.text import read_text
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.taxonomy import motion_line

PLACEHOLDERS = ("{question}", "{options}", "{frames}", "{cue}")


class Prompt(NamedTuple):
    """A wording that the user puts in place of the stock one."""

    origin: str  # `bare` or `own`, as the signature says.
    template: str

    @property
    def shows_options(self) -> bool:
        return "{question}" in self.template or "{options}" in self.template


BARE = Prompt("bare", "{cue}{question}")


def read_prompt(setting: str) -> Prompt | None:
    """From the value of CAMERAMOTION_PROMPT."""
    if not setting:
        return None
    if setting.lower() == BARE.origin:
        return BARE
    path = Path(setting).expanduser()
    if not path.is_file():
        raise InputError(f"CAMERAMOTION_PROMPT is {setting!r}. Use `bare`, or name a file that holds a template")
    template = read_text(path).strip()
    # Other braces, as in JSON or \boxed{}, are the user's text.
    if unknown := [name for name in re.findall(r"(?<!\w)\{\{? *[a-z_]+ *\}", template) if name not in PLACEHOLDERS]:
        raise InputError(f"{path}: {unknown[0]} is no placeholder. Use {', '.join(PLACEHOLDERS)}")
    if not template:
        raise InputError(f"{path} is empty")
    return Prompt("own", template if "{cue}" in template else "{cue}" + template)


def stock_template(form: str, frames: int) -> str:
    if form != "frames":
        return BARE.template
    if frames == 1:
        return f"The image is the first frame of one video clip.\n{BARE.template}"
    return f"The {frames} images are the frames of one video clip, in order.\n{BARE.template}"


def prompt_text(doc: Mapping[str, Any], overrides: Mapping[str, Any]) -> str:
    """As in the harness's own tasks, `pre_prompt` comes first, and `post_prompt` takes the instruction's place."""
    values = {
        "cue": "" if doc["cue"] is None else motion_line([doc["cue"]]) + "\n",
        "question": doc["question"],
        "options": doc["option_lines"],
        "frames": str(doc["frame_count"]),
    }
    body = re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), doc["template"])
    return f"{overrides.get('pre_prompt') or ''}{body}{overrides.get('post_prompt', doc['instruction']) or ''}"
