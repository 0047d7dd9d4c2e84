"""Synthetic clips: small 3D scenes filmed by a camera whose poses, and so whose labels, are known."""

from lmms_eval_tasks.data.synthetic.film import render
from lmms_eval_tasks.data.synthetic.multicam import plan_multicam
from lmms_eval_tasks.data.synthetic.shots import Shot, plan_shots

RENDERER_VERSION = 1  # Raise it whenever a seed would give other clips.

__all__ = ["RENDERER_VERSION", "Shot", "plan_multicam", "plan_shots", "render"]
