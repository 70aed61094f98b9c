"""A 3D picture that is redrawn only on a change; roughly, while it moves, if there is no GPU."""

import time
from collections.abc import Callable
from typing import Any

from open3d.visualization import gui, rendering

from spatialkey.render.canvas import Canvas
from spatialkey.render.system import draws_in_software
from spatialkey.studio.captions import Captions

# A busy renderer skips frames, so each picture is offered a few times.
_REPEATS = 2


class Picture:
    """It is drawn once more, smoothly, when it has been still for `settling` seconds."""

    def __init__(self, window: Any, on_mouse: Callable[[Any], Any], settling: float) -> None:
        self.widget = gui.SceneWidget()
        self.widget.scene = rendering.Open3DScene(window.renderer)
        self.widget.enable_scene_caching(True)
        self.widget.set_on_mouse(on_mouse)
        self._canvas = Canvas(self.widget.scene)
        self._captions = Captions(self.widget, window.theme.font_size)
        self._software, self._settling = draws_in_software(), settling
        self._changed_at, self._moving, self._repeats = 0.0, False, 0
        self.pictures = 0

    def _offer(self, changed: bool, draw: Callable[[], None]) -> bool:
        """Call `draw` if need be, and say whether the window should show the picture again."""
        now = time.monotonic()
        if changed:
            self._changed_at = now
        if changed or (self._moving and now - self._changed_at > self._settling):
            if (smooth := not (changed and self._software)) != self._canvas.smooth:
                self._canvas.set_smooth(smooth)
            draw()
            self._moving, self._repeats = changed, _REPEATS
        elif self._repeats:
            self._repeats -= 1
        else:
            return False
        self.widget.force_redraw()
        return True
