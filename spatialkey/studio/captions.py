"""Showing captions in the viewport, without letting them overlap."""

from typing import Any

import numpy as np
from open3d.visualization import gui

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


def shortened(text: str, most: int = _LONGEST) -> str:
    line = one_line(text)
    return line if len(line) <= most else f"{line[: most - 11]}...{line[-8:]}"


def _width(text: str) -> float:
    return sum(
        _NARROW if c in "iljtfr .,:'" else _WIDE if c.isupper() or c in "mw" else _USUAL
        for c in text
    )


class Captions:
    """Each caption is one of the widget's 3D labels, on a dark plate."""

    def __init__(self, widget: Any, font_size: int) -> None:
        self._widget, self._em = widget, font_size
        self._labels: list[Any] = []

    def show(self, captions: list[Caption], view: View, strokes: Strokes) -> None:
        ranked = sorted(captions, key=lambda caption: -caption.rank)[: 4 * _MOST]
        texts = [shortened(caption.text, caption.longest) for caption in ranked]
        sizes = np.reshape([(_width(text), 1) for text in texts], (-1, 2)) * self._em
        lows = np.round(
            np.reshape([caption.pixel for caption in ranked], (-1, 2)) - sizes * [0.5, 0]
        )
        highs = lows + sizes
        overlaps = np.all((lows[:, None] < highs) & (highs[:, None] > lows), axis=2)
        free = np.all((lows > 0) & (highs < (view.width, view.height)), axis=1)
        shown: list[int] = []
        while free.any() and len(shown) < _MOST:
            shown.append(int(free.argmax()))
            free &= ~overlaps[shown[-1]]
            free[shown[-1]] = False
        while len(self._labels) < len(shown):
            self._labels.append(self._widget.add_3d_label([0, 0, 0], ""))
        places = view.unproject(lows + 0.5, view.distance)
        for label, index in zip(self._labels, shown, strict=False):
            label.text, label.position = texts[index], places[index]
            label.color = gui.Color(*to_display(ranked[index].colour))
        for label in self._labels[len(shown) :]:
            label.text = ""
        inset = np.array([0.1, 0.55]) * self._em
        ends = np.stack([lows + inset, highs - inset * [1, 0.45 / 0.55]], axis=1)[shown]
        strokes.segments(view.unproject(ends, view.distance), colours.BACKDROP, self._em, layer=1)
