"""Sending mouse events to the camera or to the mode's tool."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.studio.layout_tool import LayoutTool
from spatialkey.studio.live_tool import LiveTool
from spatialkey.studio.motion_tool import MotionTool
from spatialkey.studio.perform_tool import PerformTool
from spatialkey.studio.pose_tool import PoseTool
from spatialkey.studio.session import Session
from spatialkey.studio.shot_tool import ShotTool
from spatialkey.studio.tool import Pointer, Tool

_DOUBLE_CLICK_SECONDS, _DOUBLE_CLICK_PIXELS = 0.4, 5


@dataclass(frozen=True)
class MouseEvent:
    kind: Literal["down", "move", "up", "wheel"]
    pointer: Pointer
    button: Literal["left", "middle", "right"] = "left"
    notches: float = 0.0
    time: float = 0.0


class Mouse:
    """Events queue up as they arrive, and are handled together before each picture."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._tools = {
            "perform": PerformTool(session),
            "pose": PoseTool(session),
            "layout": LayoutTool(session),
            "shot": ShotTool(session),
            "live": LiveTool(session),
            "motion": MotionTool(session),
        }
        self.queue: list[MouseEvent] = []
        self._held: MouseEvent | None = None
        self._holder = self.tool
        self._last_click: MouseEvent | None = None
        self._pixel: Floats = np.zeros(2)
        self._seen = False

    @property
    def tool(self) -> Tool:
        return self._tools[self._session.mode]

    @property
    def busy(self) -> bool:
        """Whether the queued events do more than hover."""
        return any(self._held or event.kind != "move" for event in self.queue)

    def handle_next(self) -> None:
        event = self.queue.pop(0)
        if event.kind == "move":
            superseded = self.queue and self.queue[0].kind == "move"
            if superseded and not self._holder.every_move:
                return
            self._seen = True
            self._move(event.pointer)
        elif event.kind == "wheel":
            self.tool.wheel(event.notches, event.pointer)
        elif event.kind == "down":
            # The toolkit asks where the pointer is when it handles a press, which may be too late.
            if self._seen and any(later.kind == "move" for later in self.queue):
                event = replace(event, pointer=replace(event.pointer, pixel=self._pixel))
            self._press(event)
        else:
            self.let_go()
        if event.kind in ("move", "down"):
            self._pixel = event.pointer.pixel

    def let_go(self) -> None:
        self._holder.release()
        self._held = None

    def _press(self, event: MouseEvent) -> None:
        self.let_go()
        self._held, self._holder, self._session.hovered = event, self.tool, None
        if event.button != "left":
            return
        last, self._last_click = self._last_click, event
        quick = last is not None and event.time - last.time < _DOUBLE_CLICK_SECONDS
        if (
            last
            and quick
            and lengths(event.pointer.pixel - last.pointer.pixel) < _DOUBLE_CLICK_PIXELS
        ):
            self._last_click = None
            self.tool.double_click(event.pointer)
        else:
            self.tool.press(event.pointer)

    def _move(self, pointer: Pointer) -> None:
        session, held = self._session, self._held
        right, down = pointer.pixel - self._pixel
        if held is None:
            session.hovered = self.tool.target_at(pointer.pixel)
        elif held.button == "left":
            if self._holder.on_drag and self._holder is self.tool:
                self._holder.on_drag(pointer)
        elif held.button == "middle" or held.pointer.shift:
            session.camera.cut(session.view.panned(right, down))
        else:
            session.camera.cut(session.view.orbited(right, down))
