"""Mouse events, apart from the toolkit's own."""

import sys
import time
from collections import deque
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from open3d.visualization import gui

from spatialkey.base.arrays import Floats


@dataclass(frozen=True)
class Pointer:
    pixel: Floats
    shift: bool = False
    ctrl: bool = False


@dataclass(frozen=True)
class MouseEvent:
    kind: Literal["down", "move", "up", "wheel"]
    pointer: Pointer
    button: Literal["left", "middle", "right"] = "left"
    notches: float = 0.0
    time: float = 0.0


class MouseQueue:
    """A widget's events wait here, to be handled together before each picture.

    Places are in points, each of `scale` pixels.
    """

    def __init__(self, widget: Any, scale: float) -> None:
        self._widget, self._scale = widget, scale
        self.events = deque[MouseEvent]()
        self.pixel: Floats = np.zeros(2)
        widget.set_on_mouse(self._add)

    def next(self, *, every_move: bool) -> MouseEvent | None:
        """Unless `every_move`, only the last of several moves. `pixel` becomes its place."""
        events = self.events
        while not every_move and len(events) > 1 and events[0].kind == events[1].kind == "move":
            events.popleft()
        if not events:
            return None
        event = events.popleft()
        # The toolkit asks where the pointer is when it handles a press, which may be too late.
        late = event.kind == "down" and any(later.kind == "move" for later in events)
        if late and self.pixel.any():
            event = replace(event, pointer=replace(event.pointer, pixel=self.pixel))
        if event.kind in ("move", "down"):
            self.pixel = event.pointer.pixel
        return event

    def _add(self, event: Any) -> Any:
        types, keys, frame = gui.MouseEvent.Type, gui.KeyModifier, self._widget.frame
        # On a Mac, the toolkit calls Cmd CTRL, Control ALT and Option META.
        meta, on_a_mac = event.is_modifier_down(keys.META), sys.platform == "darwin"
        alt = event.is_modifier_down(keys.ALT) or (meta and on_a_mac)
        pointer = Pointer(
            np.array([event.x - frame.x, event.y - frame.y]) / self._scale,
            event.is_modifier_down(keys.SHIFT),
            event.is_modifier_down(keys.CTRL) or (meta and not on_a_mac),
        )
        if event.type == types.WHEEL:
            # Some systems turn the wheel sideways while Shift is down.
            notches = (event.wheel_dy or event.wheel_dx) * (0.25 if event.wheel_is_trackpad else 1)
            queued = MouseEvent("wheel", pointer, notches=float(np.clip(notches, -3, 3)))
        elif event.type != types.BUTTON_DOWN:
            queued = MouseEvent("up" if event.type == types.BUTTON_UP else "move", pointer)
        elif event.is_button_down(gui.MouseButton.MIDDLE):
            queued = MouseEvent("down", pointer, "middle")
        elif event.is_button_down(gui.MouseButton.RIGHT) or alt:
            queued = MouseEvent("down", pointer, "right")
        else:
            queued = MouseEvent("down", pointer, time=time.perf_counter())
        self.events.append(queued)
        return gui.Widget.EventCallbackResult.CONSUMED
