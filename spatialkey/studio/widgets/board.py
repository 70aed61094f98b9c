"""A widget that we paint, where the toolkit has none: strips, lists and the timeline."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import open3d
from open3d.visualization import gui
from PIL import Image, ImageDraw

from spatialkey.base.arrays import Floats
from spatialkey.studio.widgets import theme
from spatialkey.studio.widgets.form import colour
from spatialkey.studio.widgets.icons import icon
from spatialkey.studio.widgets.lettering import lettered
from spatialkey.studio.widgets.pointer import MouseQueue, Pointer
from spatialkey.studio.widgets.theme import Rgb

# Left, top, right and bottom.
Box = tuple[float, float, float, float]
Drag = Callable[[Pointer], object]


class Hotspot(NamedTuple):
    """`press` may return what a drag from there does."""

    box: Box
    press: Callable[[Pointer], object]
    tip: str = ""


def pressing(action: Callable[..., object], *arguments: object) -> Callable[[Pointer], None]:
    """For a spot that has no use for the pointer, and no drag."""

    def press(_: Pointer) -> None:
        action(*arguments)

    return press


class Board(ABC):
    """It is measured in points, of which the toolkit's font has 16, whatever the screen.

    Attributes:
        spots: what can be pressed, by name; the last to be painted lies on top.
        hovered: the name of the one under the pointer.
    """

    background = theme.PANEL

    def __init__(self, em: int) -> None:
        self.widget, self.scale = gui.ImageWidget(), em / 16
        self.widget.background_color = colour(self.background)
        self.mouse = MouseQueue(self.widget, self.scale)
        self.spots: dict[str, Hotspot] = {}
        self.hovered: str | None = None
        self.width = self.height = 0.0
        self._drag: Drag | None = None
        self._painted: tuple[object, object] = (None, None)
        self._still = self._image = Image.new("RGB", (1, 1), self.background)
        self._draw = ImageDraw.Draw(self._image)
        self._upload()

    @abstractmethod
    def subject(self) -> object:
        """It is painted again when this changes."""

    @abstractmethod
    def paint(self) -> None: ...

    def moving(self) -> object:
        """The same, for what `paint_moving` puts on top of the rest."""
        return None

    def paint_moving(self) -> None:  # noqa: B027 (most have nothing that moves)
        pass

    def wheel(self, notches: float, pointer: Pointer) -> None:  # noqa: B027
        pass

    def released(self) -> None:  # noqa: B027
        pass

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    @property
    def tip(self) -> str:
        return self.spots[self.hovered].tip if self.hovered in self.spots else ""

    def handle_next(self) -> None:
        if (event := self.mouse.next(every_move=False)) is None:
            return
        pointer = event.pointer
        if event.kind == "wheel":
            self.wheel(event.notches, pointer)
        elif event.kind == "up":
            self._drag = None
            self.released()
        elif self._drag:
            self._drag(pointer)
        else:
            x, y = pointer.pixel
            inside = (
                n
                for n, s in reversed(self.spots.items())
                if s.box[0] <= x < s.box[2] and s.box[1] <= y < s.box[3]
            )
            self.hovered = next(inside, None)
            if self.hovered and event.kind == "down" and event.button == "left":
                drag = self.spots[self.hovered].press(pointer)
                self._drag = drag if callable(drag) else None

    def refresh(self) -> bool:
        """Says whether it changed."""
        size = self.widget.frame.width, self.widget.frame.height
        if min(size) < 2:
            return False
        self.width, self.height = size[0] / self.scale, size[1] / self.scale
        (subject, moving) = ((size, self.hovered, self.subject()), self.moving())
        before = self._painted
        if (subject, moving) == before:
            return False
        self._painted = subject, moving
        if subject != before[0]:
            self._begin(Image.new("RGB", size, self.background))
            self.spots = {}
            self.paint()
            self._still = self._image
        self._begin(self._still.copy())
        self.paint_moving()
        self._upload()
        return True

    # What `paint` draws with

    def fill(self, box: Box, tint: Rgb, radius: float = 0) -> None:
        left, top, right, bottom = (round(each * self.scale) for each in box)
        if right > left and bottom > top:
            self._draw.rounded_rectangle(
                (left, top, right - 1, bottom - 1), radius * self.scale, tint
            )

    def line(self, points: Floats, tint: Rgb) -> None:
        self._draw.line((points * self.scale).ravel().tolist(), tint, max(round(self.scale), 1))

    def text(
        self,
        x: float,
        y: float,
        text: str,
        tint: Rgb = theme.TEXT,
        size: float = 13,
        align: float = 0,
        room: float = 2000,
    ) -> float:
        """`y` is its middle, and `align` 0 for left and 1 for right. Returns its width."""
        mask = lettered(text, round(size * self.scale), max(round(room * self.scale), 1))
        self._stamp(mask, x - align * mask.width / self.scale, y, tint)
        return mask.width / self.scale

    def icon(self, x: float, y: float, name: str, tint: Rgb = theme.TEXT, side: float = 16) -> None:
        """About its middle."""
        self._stamp(icon(name, round(side * self.scale)), x - side / 2, y, tint)

    def spot(self, name: str, box: Box, press: Callable[[Pointer], object], tip: str = "") -> bool:
        """Says whether the pointer is over it."""
        self.spots[name] = Hotspot(box, press, tip)
        return name == self.hovered

    def _stamp(self, mask: Image.Image, x: float, y: float, tint: Rgb) -> None:
        self._image.paste(
            tint, (round(x * self.scale), round(y * self.scale - mask.height / 2)), mask
        )

    def _begin(self, image: Image.Image) -> None:
        self._image, self._draw = image, ImageDraw.Draw(image)

    def _upload(self) -> None:
        self.widget.update_image(open3d.geometry.Image(np.array(self._image)))
