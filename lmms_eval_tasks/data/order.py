"""The order of frames, from the names of their files."""

import re
from pathlib import Path

from natsort import natsort_keygen, ns

from lmms_eval_tasks.errors import InputError, some

PICTURES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")

natural_order = natsort_keygen(alg=ns.IGNORECASE)  # A sort key that puts `2.jpg` before `10.jpg`.


def frame_files(folder: Path) -> list[Path]:
    """A folder's pictures in the order in which they were filmed. If their names leave that in doubt, it is refused."""
    try:
        files = [file for file in folder.iterdir() if file.suffix.lower() in PICTURES and file.name[0] != "."]
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error
    files.sort(key=lambda file: natural_order(file.name))
    if len(files) < 2:
        raise InputError(f"{folder} holds fewer than 2 frames ({', '.join(PICTURES)})")
    if len({file.stem for file in files}) < len(files):
        raise InputError(f"{folder} holds the same frame in two formats. Keep one")
    if doubt := _doubt([file.stem.casefold() for file in files]):
        raise InputError(f"{folder}: the order of its frames is unclear, as {doubt}. Number them 1, 2, 3")
    return files


def _doubt(names: list[str]) -> str:
    """Why natural order may not be the order in which these frames were filmed. Empty if there is no doubt."""
    patterns = {re.sub(r"\d+", "#", name): name for name in names}
    if len(patterns) > 1 and "#" in "".join(patterns):  # A stray picture would pass for a frame.
        return f"they are not named alike ({some(patterns.values(), 3)})"
    as_decimals = [list(map(float, re.findall(r"\d+(?:\.\d+)?", name))) for name in names]
    if as_decimals != sorted(as_decimals):  # 0.5 and 0.25 could be times or counters.
        return "their numbers may be decimals"
    fields = zip(*(map(int, re.findall(r"\d+", name)) for name in names), strict=True)
    counters = [field for field in fields if len(set(field)) > 1]
    if len(counters) > 1:
        last = counters[-1]
        if last[:2] in ((0, 1), (1, 2)) and last.count(last[0]) > 1:
            return "their count starts again, as if the folder held several clips"
    return ""
