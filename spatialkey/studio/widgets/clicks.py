"""Catching the clicks that the toolkit misses: those pressed and released within one frame."""

import time
from collections.abc import Callable
from typing import Any

from open3d.visualization import gui

_EVERYWHERE = (0, 0, 1 << 15, 1 << 15)
_SAME_CLICK = 1.0  # Seconds within which the toolkit reports a click that it did see.


def on_click(button: Any, clicked: Callable[[], object], steady: Callable[[], bool]) -> None:
    """A button hands raw mouse events to its children, which it never draws.

    They are routed as if nothing were scrolled, so they count only while `steady` says so.
    """
    pressed, caught_at = False, -_SAME_CLICK

    def mouse(event: Any) -> Any:
        nonlocal pressed, caught_at
        if event.type == gui.MouseEvent.Type.BUTTON_DOWN:
            pressed, caught_at = event.is_button_down(gui.MouseButton.LEFT), -_SAME_CLICK
        elif event.type == gui.MouseEvent.Type.BUTTON_UP:
            if pressed and steady():
                caught_at = time.perf_counter()
                clicked()
            pressed = False
        return gui.Widget.EventCallbackResult.IGNORED

    def seen() -> None:
        if time.perf_counter() - caught_at > _SAME_CLICK:
            clicked()

    catcher = gui.ImageWidget()
    catcher.frame = gui.Rect(*_EVERYWHERE)
    catcher.set_on_mouse(mouse)
    button.add_child(catcher)
    button.set_on_clicked(seen)
