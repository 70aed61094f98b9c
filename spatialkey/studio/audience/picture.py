"""What the audience sees: the actors and the scenery through a camera, and nothing else."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from open3d.visualization import gui, rendering

from spatialkey.base.srgb import to_linear
from spatialkey.character.character import Character
from spatialkey.character.pose import CHANNELS
from spatialkey.control.view import View
from spatialkey.physics.scenery.description import Scenery
from spatialkey.render.canvas import Canvas
from spatialkey.render.figures import Figures
from spatialkey.render.system import draws_in_software
from spatialkey.stage.actor import Actor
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
        self._waiting: dict[frozenset[Character], Figures] = {}
        self._drawn_at, self._numbers, self._repeats = time.perf_counter(), np.zeros(0), 0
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

    def prepare(self, stages: Sequence[tuple[Sequence[Actor], Scenery]]) -> None:
        """An avatar's textures take seconds to load, which a cue must not wait for."""
        self._canvas.clear()
        self.in_software, self._figures = draws_in_software(), None
        self.set_key(self._key)
        casts = {_cast(actors): (actors, scenery) for actors, scenery in stages}
        self._waiting = {cast: Figures(self._canvas, *stage) for cast, stage in casts.items()}
        for figures in self._waiting.values():
            figures.show({n: each.character.rest for n, each in figures.by_name.items()}, View())
            figures.hide()

    def show(self, frame: Frame, camera: str) -> bool:
        """Says whether there is anything new. A camera that this stage lacks is `full`."""
        actors, now = [each.actor for each in frame.actors.values()], time.perf_counter()
        self._figures = self._figures_for(actors, frame.scenery)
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

    def _figures_for(self, actors: Sequence[Actor], scenery: Scenery) -> Figures:
        before, cast = self._figures, _cast(actors)
        figures = self._waiting.get(cast, before)
        if before and figures is not before:
            before.hide()
        if figures and figures.follow(actors, scenery):
            return figures
        if figures:
            figures.remove()
        self._waiting = {key: each for key, each in self._waiting.items() if each is not figures}
        self._waiting[cast] = Figures(self._canvas, actors, scenery)
        return self._waiting[cast]


def _cast(actors: Sequence[Actor]) -> frozenset[Character]:
    return frozenset(actor.character for actor in actors)
