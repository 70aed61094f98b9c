"""What the audience sees: the actors and the scenery through a camera, and nothing else."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from open3d.visualization import gui, rendering

from spatialkey.base.srgb import to_linear
from spatialkey.character.pose import CHANNELS
from spatialkey.render.canvas import Canvas
from spatialkey.render.figures import Figures
from spatialkey.render.system import draws_in_software
from spatialkey.stage.cameras import FULL, SavedCamera, all_cameras
from spatialkey.stage.frame import Frame
from spatialkey.stage.live_shot import LiveShot

_LONGEST_PAUSE = 0.5  # Seconds. A camera makes no more of its move in one picture.
_VISIBLE_CHANGE = 2e-4
# A busy renderer skips frames, so each picture is offered a few times, and then once in a while.
_REPEATS, _HEARTBEAT = 6, 0.5


class AudiencePicture:
    """Attributes:
    cameras: the saved ones.
    in_software: whether there is no graphics card, or none is known of yet.
    """

    def __init__(self, window: Any) -> None:
        self.widget = gui.SceneWidget()
        self.widget.scene = rendering.Open3DScene(window.renderer)
        self.widget.enable_scene_caching(True)
        self.widget.set_on_mouse(lambda _: gui.Widget.EventCallbackResult.CONSUMED)
        self._canvas, self._shot = Canvas(self.widget.scene, smooth=False), LiveShot()
        self.cameras: Sequence[SavedCamera] = ()
        self._figures: Figures | None = None
        self._drawn_at, self._numbers, self._repeats = time.monotonic(), np.zeros(0), 0
        self._subject: object = None
        self._offered_at = 0.0
        self._key: tuple[int, int, int] | None = None
        self.in_software = True

    def set_key(self, key: tuple[int, int, int] | None) -> None:
        """Smoothing would dither a key colour, and mix it into the character's edge."""
        self._key, self._subject = key, None
        self._canvas.set_smooth(not (key or self.in_software))
        if key:
            self._canvas.set_backdrop(to_linear(np.array(key) / 255))
        self.widget.force_redraw()

    def show(self, frame: Frame, camera: str) -> bool:
        """Says whether there is anything new. A camera that this stage lacks is `full`."""
        actors, now = [each.actor for each in frame.actors.values()], time.monotonic()
        if self._figures is None or not self._figures.follow(actors, frame.scenery):
            self.in_software = draws_in_software()
            self._canvas.clear()
            self.set_key(self._key)
            self._figures = Figures(self._canvas, actors, frame.scenery)
        self._figures.floor.hidden = bool(self._key)
        chosen = all_cameras(list(frame.actors), self.cameras).get(camera, FULL)
        size = max(self.widget.frame.width, 1), max(self.widget.frame.height, 1)
        dt, self._drawn_at = min(now - self._drawn_at, _LONGEST_PAUSE), now
        poses, view = frame.poses(), self._shot.view(chosen, frame, size, dt)
        numbers = np.concatenate([getattr(p, c).ravel() for p in poses.values() for c in CHANNELS])
        subject = view, self._figures, dict(self._figures.by_name), numbers.shape
        if subject != self._subject or np.abs(numbers - self._numbers).max() > _VISIBLE_CHANGE:
            self._subject, self._numbers, self._repeats = subject, numbers, _REPEATS
            self._figures.show(poses, view)
        elif self._repeats:
            self._repeats -= 1
        elif now < self._offered_at + _HEARTBEAT:
            return False
        self._offered_at = now
        self.widget.force_redraw()
        return True
