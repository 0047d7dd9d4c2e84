"""`prepare`: get the data ready for a run."""

from collections import Counter
from pathlib import Path

from lmms_eval_tasks.cli.options import Data, Split
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES


def prepare(data: Data = None, split: Split = None) -> None:
    """Fetch, check and index the data, and count its clips."""
    from lmms_eval_tasks.data.sources import load_clips
    from lmms_eval_tasks.tasks.signature import NOT_THE_RELEASE

    whole = load_clips(data, split)
    by_split = whole.source.startswith("release") and whole.split == "all"
    parts = Counter(Path(clip.pictures[0].file).name.partition("-")[0] for clip in whole.clips if by_split)
    counts = Counter(label for clip in whole.clips for label in clip.labels)
    print(f"{len(whole.clips)} clips: {NOT_THE_RELEASE.get(whole.source, 'the release')}, hash {whole.hash}")
    for name, count in (parts or {whole.split: len(whole.clips)}).items():
        print(f"  {f'split {name}':<22}{count:>6}")
    for primitive in PRIMITIVES:
        print(f"  {primitive:<22}{counts[primitive]:>6}")
