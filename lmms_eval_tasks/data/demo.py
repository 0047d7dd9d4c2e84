"""Rendered clips: the built-in demo set, and larger ones from any seed."""

import json
import random
from pathlib import Path

from lmms_eval_tasks.data.cache import cached, digest
from lmms_eval_tasks.data.clips import ClipSet
from lmms_eval_tasks.data.frames import FRAMES, encode
from lmms_eval_tasks.data.manifest import read_manifest
from lmms_eval_tasks.data.questions import make_distractors, with_answer
from lmms_eval_tasks.data.synthetic import RENDERER_VERSION, plan_multicam, plan_shots, render
from lmms_eval_tasks.data.workers import for_each
from lmms_eval_tasks.errors import InputError
from lmms_eval_tasks.motion.taxonomy import LETTERS, ordered

DEMO_CLIPS = 120
DEMO_SEED = 0
MANIFEST = "clips.jsonl"


def read_demo(frames: int = FRAMES) -> ClipSet:
    recipe = (RENDERER_VERSION, DEMO_CLIPS, DEMO_SEED)
    folder = cached("demo", recipe, lambda path: render_set(path, DEMO_CLIPS, DEMO_SEED))
    # Processors round pixels differently, so the recipe stands for them: the signature is the same on any machine.
    clips = read_manifest(folder / MANIFEST, frames=frames).clips
    return ClipSet("demo", "all", [clip._replace(content=digest(recipe, clip.id)) for clip in clips])


def render_set(
    folder: Path, count: int, seed: int, hard: bool = False, multicam: bool = False, frames: int = FRAMES
) -> Path:
    """Write a folder of frames for each clip and, last of all, their manifest, which is returned."""
    if hard and multicam:
        raise InputError("--hard and --multicam are two recipes for the clips. Choose one")
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. Name a new folder")
    if multicam:
        prefix, plan = "multicam", plan_multicam(count, seed, frames)
    else:
        prefix, plan = "hard" if hard else "seed", plan_shots(count, seed, hard, frames)
    shots = {f"{prefix}{seed}-{number:05d}": shot for number, shot in enumerate(plan)}

    def write_frames(clip_id: str) -> None:
        (folder / "clips" / clip_id).mkdir(parents=True)
        for index, frame in enumerate(render(shots[clip_id])):
            (folder / "clips" / clip_id / f"{index}.jpg").write_bytes(encode(frame, quality=90))

    for_each(write_frames, list(shots), "Rendering clips")
    distractors = make_distractors({clip_id: shot.labels for clip_id, shot in shots.items()})
    letters = random.Random(seed).sample([LETTERS[number % len(LETTERS)] for number in range(count)], count)
    rows = [
        {
            "id": clip_id,
            "video": f"clips/{clip_id}",
            "labels": ordered(shot.labels),
            "scene": shot.scene,
            "options": with_answer(distractors[clip_id], shot.labels, letter),
            "answer": letter,
        }
        for (clip_id, shot), letter in zip(shots.items(), letters, strict=True)
    ]
    draft = folder / f"{MANIFEST}.draft"
    draft.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return draft.rename(folder / MANIFEST)
