"""Showing captions in the viewport, without letting them overlap."""

import unicodedata
from functools import lru_cache
from typing import Any

import numpy as np
from open3d.visualization import gui

from spatialkey.base.arrays import Bools, Floats
from spatialkey.base.errors import one_line
from spatialkey.base.srgb import to_display
from spatialkey.control.view import View
from spatialkey.render import colours
from spatialkey.render.strokes import Strokes
from spatialkey.studio.caption import Caption

_MOST = 80
_LONGEST = 26
# Roboto's letters, in shares of the font size; the toolkit cannot measure text for us.
_NARROW, _USUAL, _WIDE = 0.23, 0.455, 0.58
_SQUARE = 0.31  # What a Chinese, Japanese or Korean letter adds to the usual.


def shortened(text: str, most: int = _LONGEST) -> str:
    line = one_line(text)
    return line if len(line) <= most else f"{line[: most - 11]}...{line[-8:]}"


@lru_cache(maxsize=2048)
def _set(text: str, longest: int) -> tuple[str, float]:
    """The text as it is shown, and its width."""
    line = shortened(text, longest)
    square = sum(unicodedata.east_asian_width(c) in "WF" for c in line)
    return line, _SQUARE * square + sum(
        _NARROW if c in "iljtfr .,:'" else _WIDE if c.isupper() or c in "mw" else _USUAL
        for c in line
    )


def _clear_of_earlier(lows: Floats, highs: Floats, inside: Bools) -> list[int]:
    """The boxes to show: each that is inside, and overlaps none that is shown before it."""
    (left, top), (right, bottom) = lows.T, highs.T
    reaches = (left[:, None] < right) & (top[:, None] < bottom)
    # Each row as the bits of one number.
    overlaps = np.packbits(reaches & reaches.T, axis=1, bitorder="little")
    shown, taken = [], 0
    for index in np.flatnonzero(inside).tolist():
        if not taken >> index & 1:
            shown.append(index)
            taken |= int.from_bytes(overlaps[index], "little")
    return shown[:_MOST]


class Captions:
    """Each caption is one of the widget's 3D labels, on a dark plate."""

    def __init__(self, widget: Any, font_size: int) -> None:
        self._widget, self._em = widget, font_size
        # Each label, with the text, place and colour that it has.
        self._labels: list[list[Any]] = []

    def show(self, captions: list[Caption], view: View, strokes: Strokes) -> None:
        ranked = sorted(captions, key=lambda caption: -caption.rank)[: 4 * _MOST]
        texts = [_set(caption.text, caption.longest) for caption in ranked]
        sizes = np.full((len(texts), 2), float(self._em))
        sizes[:, 0] *= [width for _, width in texts]
        pixels = np.array([caption.pixel for caption in ranked]).reshape(-1, 2)
        highs = (lows := np.round(pixels - sizes * [0.5, 0])) + sizes
        inside = np.all((lows > 0) & (highs < (view.width, view.height)), axis=1)
        shown = sorted(_clear_of_earlier(lows, highs, inside), key=texts.__getitem__)
        inset = np.array([0.1, 0.55]) * self._em
        corners = np.stack([lows + 0.5, lows + inset, highs - inset * [1, 0.45 / 0.55]], axis=1)
        places = view.unproject(corners[shown], view.distance)
        strokes.segments(places[:, 1:], colours.BACKDROP, self._em, layer=1)
        tints = to_display([ranked[index].colour for index in shown]).round(2).tolist()
        self._write([texts[index][0] for index in shown], places[:, 0].tolist(), tints)

    def _write(self, texts: list[str], places: list[Any], tints: list[Any]) -> None:
        """Only what has changed, since each call to the toolkit is slow."""
        while len(self._labels) < len(texts):
            self._labels.append([self._widget.add_3d_label([0, 0, 0], ""), "", None, None])
        for entry, text, place, tint in zip(self._labels, texts, places, tints, strict=False):
            label, *old = entry
            if text != old[0]:
                label.text = text
            if place != old[1]:
                label.position = place
            if tint != old[2]:
                label.color = gui.Color(*tint)
            entry[1:] = text, place, tint
        for entry in self._labels[len(texts) :]:
            entry[0].text = entry[1] = ""
