"""Showing captions in the viewport, without letting them overlap."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from open3d.visualization import gui

from spatialkey.base.arrays import Floats
from spatialkey.render import colours
from spatialkey.render.lens import lens_of
from spatialkey.render.strokes import Strokes, as_vec
from spatialkey.studio.viewport.caption_layout import Lettering, lay_out
from spatialkey.studio.widgets.lettering import shortened, toolkit_width

_PLATE = as_vec(colours.BACKDROP)


class Caption(NamedTuple):
    """Text to centre under a pixel. Where captions collide, the higher rank is shown."""

    text: str
    pixel: Floats
    colour: Floats
    rank: float
    longest: int = 26


class CaptionGroup(NamedTuple):
    """Many at once. Each row is a pixel, a colour and a rank; one below zero is not shown."""

    texts: tuple[str, ...]
    rows: Floats
    longest: int = 26

    @classmethod
    def of(cls, caption: Caption) -> "CaptionGroup":
        row = [*caption.pixel.tolist(), *caption.colour.tolist(), caption.rank]
        return cls((caption.text,), np.array([row], float), caption.longest)


@lru_cache(maxsize=2048)
def _set(text: str, longest: int) -> tuple[str, float]:
    """The text as it is shown, and its width in ems."""
    line = shortened(text, longest)
    return line, toolkit_width(line)


@lru_cache(maxsize=1)
def _set_all(*groups: tuple[tuple[str, ...], int]) -> tuple[list[str], Floats]:
    pairs = [_set(text, longest) for texts, longest in groups for text in texts]
    return [line for line, _ in pairs], np.array([width for _, width in pairs])


class Captions:
    """Each caption is one of the widget's 3D labels, on a dark plate."""

    def __init__(self, widget: Any, scale: float) -> None:
        self._widget, self._scale = widget, scale
        # By the caption's index: a label, with the text, and the place and colour, that it has.
        self._labels: dict[int, tuple[Any, str, list[float]]] = {}
        self._spare: list[Any] = []

    def show(self, groups: Sequence[CaptionGroup], least_rank: float, strokes: Strokes) -> None:
        """Only those above `least_rank`."""
        lines, widths = _set_all(*[(group.texts, group.longest) for group in groups])
        rows = np.concatenate([group.rows for group in groups] or [np.zeros((0, 6))])
        order, frame = (-rows[:, 5]).argsort(kind="stable"), self._widget.frame
        # The toolkit subtracts the widget's place in the window from a label's, instead of adding.
        left, top = ((0.5 + 2 * place) / self._scale for place in (frame.x, frame.y))
        font = Lettering(16.0, left, top, _PLATE)
        lens = lens_of(strokes.view)
        shown, labels, plates = lay_out(lens, font, rows, widths, order, least_rank)
        strokes.add(plates)
        self._write(lines, dict(zip(shown.tolist(), labels.tolist(), strict=True)))

    def _write(self, lines: list[str], wanted: dict[int, list[float]]) -> None:
        """Only what has changed, since each call to the toolkit is slow."""
        for index in self._labels.keys() - wanted.keys():
            self._spare.append(self._labels.pop(index)[0])
            self._spare[-1].text = ""
        for index, numbers in wanted.items():
            label, text, old = self._labels.get(index) or (self._blank_label(), "", [])
            if numbers != old or lines[index] != text:
                if lines[index] != text:
                    label.text = lines[index]
                if numbers[:3] != old[:3]:
                    label.position = numbers[:3]
                if numbers[3:] != old[3:]:
                    label.color = gui.Color(*numbers[3:])
                self._labels[index] = label, lines[index], numbers

    def _blank_label(self) -> Any:
        return self._spare.pop() if self._spare else self._widget.add_3d_label([0, 0, 0], "")
