"""Small pictures, drawn on a square of 16 units."""

from functools import cache
from typing import Any

from PIL import Image, ImageDraw

_FINER = 4
_CUBE = [(8, 1.5), (14, 4.7), (14, 11.3), (8, 14.5), (2, 11.3), (2, 4.7), (8, 1.5)]
_EYE = [(1, 8), (3, 5.2), (5.5, 3.9), (8, 3.5), (10.5, 3.9), (13, 5.2), (15, 8)]
_LID = [(x, 16 - y) for x, y in _EYE]
# Lists of shapes: "fill" and "line" have points, and "disc" and "ring" a centre and a radius.
_ICONS: dict[str, list[tuple[str, Any]]] = {
    "play": [("fill", [(4, 2.5), (13.5, 8), (4, 13.5)])],
    "pause": [("fill", [(x, 3), (x + 3, 3), (x + 3, 13), (x, 13)]) for x in (3.5, 9.5)],
    "stop": [("fill", [(3.5, 3.5), (12.5, 3.5), (12.5, 12.5), (3.5, 12.5)])],
    "record": [("disc", (8, 8, 5.2))],
    "start": [("line", [(3.5, 3), (3.5, 13)]), ("fill", [(13, 3), (5, 8), (13, 13)])],
    "loop": [
        ("line", [(3, 9), (3, 4.5), (11, 4.5)]),
        ("fill", [(10.5, 1.5), (14.5, 4.5), (10.5, 7.5)]),
        ("line", [(13, 8), (13, 11.5), (5, 11.5)]),
        ("fill", [(5.5, 8.5), (1.5, 11.5), (5.5, 14.5)]),
    ],
    "left": [("line", [(10, 4), (6, 8), (10, 12)])],
    "right": [("line", [(6, 4), (10, 8), (6, 12)])],
    "down": [("line", [(4, 6), (8, 10), (12, 6)])],
    "plus": [("line", [(8, 3.5), (8, 12.5)]), ("line", [(3.5, 8), (12.5, 8)])],
    "minus": [("line", [(3.5, 8), (12.5, 8)])],
    "shown": [("line", _EYE), ("line", _LID), ("disc", (8, 8, 2.2))],
    "hidden": [("line", _LID), ("line", [(8, 12.5), (8, 15)])],
    "actor": [
        ("disc", (8, 4.2, 2.8)),
        ("fill", [(2.5, 14.5), (4, 9.5), (8, 8.2), (12, 9.5), (13.5, 14.5)]),
    ],
    "space": [("disc", (x, y, 1.9)) for x, y in ((3.5, 11.5), (8, 3.5), (12.5, 11.5))]
    + [("disc", (8, 9, 1))],
    "part": [("line", [(8, 2.5), (14, 13), (2, 13), (8, 2.5)])],
    "box": [
        ("line", _CUBE),
        ("line", [(2, 4.7), (8, 8), (14, 4.7)]),
        ("line", [(8, 8), (8, 14.5)]),
    ],
    "ball": [("ring", (8, 8, 6.2)), ("disc", (6, 6, 1.3))],
    "beat": [("fill", [(8, 0.5), (15.5, 8), (8, 15.5), (0.5, 8)])],
    "marker": [("fill", [(3, 4), (13, 4), (8, 12)])],
}


@cache
def icon(name: str, side: int) -> Image.Image:
    """A mask of so many pixels."""
    scale = side * _FINER / 16
    draw = ImageDraw.Draw(mask := Image.new("L", (side * _FINER,) * 2))
    for shape, numbers in _ICONS[name]:
        if shape in ("disc", "ring"):
            x, y, radius = (scale * each for each in numbers)
            draw.ellipse(
                (x - radius, y - radius, x + radius, y + radius),
                255 if shape == "disc" else None,
                255,
                round(1.3 * scale),
            )
        elif shape == "fill":
            draw.polygon([(x * scale, y * scale) for x, y in numbers], 255)
        else:
            draw.line(
                [(x * scale, y * scale) for x, y in numbers], 255, round(1.4 * scale), "curve"
            )
    return mask.reduce(_FINER)
