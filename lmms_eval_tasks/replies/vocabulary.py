"""The words for camera motion."""

from ..taxonomy import DIRECTIONS

MOVES = {move: move for move in DIRECTIONS} | dict.fromkeys(("pedestal", "boom", "jib"), "crane")
WAYS = {way: way for ways in DIRECTIONS.values() for way in ways} | {
    "cw": "clockwise",
    "ccw": "counterclockwise",
    "anticlockwise": "counterclockwise",
    "forward": "in",
    "forwards": "in",
    "backward": "out",
    "backwards": "out",
    "back": "out",
}
