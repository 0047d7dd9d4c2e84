"""`prepare`: get the data ready for a run."""

from collections import Counter
from pathlib import Path

from lmms_eval_tasks import settings
from lmms_eval_tasks.cli.options import Data, Split
from lmms_eval_tasks.errors import printable
from lmms_eval_tasks.motion.taxonomy import PRIMITIVES


def prepare(data: Data = None, split: Split = None) -> None:
    """Fetch, check and index the data, and count its clips. A copy of the release is compared with the Hub's."""
    from lmms_eval_tasks.data.frames import FRAMES
    from lmms_eval_tasks.data.hub import check_copy
    from lmms_eval_tasks.data.sources import load_clips
    from lmms_eval_tasks.tasks.signature import NOT_THE_RELEASE

    frames = settings.frames() or FRAMES
    whole, doubt = load_clips(data, split, frames), ""
    if whole.source == "local-copy":
        doubt = check_copy(Path(settings.data(data)), whole.split)
        whole = load_clips(data, split, frames)
    source = "the release" if whole.source == "release" else NOT_THE_RELEASE[whole.source]
    print(f"{len(whole.clips)} clips: {source}, hash {whole.hash}")
    if doubt:
        print(f"The copy stays unchecked, as {doubt}")
    if whole.revision:
        print(f"The files are those of revision {whole.revision} on the Hub")
    for name, count in Counter(clip.split or whole.split for clip in whole.clips).items():
        print(f"  {f'split {printable(name)}':<22}{count:>6}")
    counts = Counter(label for clip in whole.clips for label in clip.labels)
    for primitive in PRIMITIVES:
        print(f"  {primitive:<22}{counts[primitive]:>6}")
