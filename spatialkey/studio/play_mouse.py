"""The mouse in a scene's window: the scene's two axes, tugging, and the camera."""

from collections.abc import Callable

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.scene.inputs import DROP, GRAB, MOUSE, PULL, Input
from spatialkey.studio.mouse import MouseEvent
from spatialkey.studio.play_marks import pad_place
from spatialkey.studio.play_session import PlaySession
from spatialkey.studio.tool import ZOOM_A_NOTCH

_RANGE = 0.22  # The drag from the middle of an axis to its end, in picture heights.
_GRABBING_PIXELS = 30


class PlayMouse:
    """A drag moves the scene's mouse from where it is, so that a press never jerks the body.

    Args:
        loose_points: gives (n, 3) points of all that can be tugged.

    Attributes:
        pulling: the point to which something is being tugged.
    """

    def __init__(self, session: PlaySession, loose_points: Callable[[], Floats]) -> None:
        self._session, self._loose_points = session, loose_points
        self.queue: list[MouseEvent] = []
        self.pulling: Floats | None = None
        self._drag: Callable[[Floats], object] | None = None
        self._pixel: Floats = np.zeros(2)

    @property
    def busy(self) -> bool:
        """Whether the queued events do more than hover."""
        return any(self._drag or event.kind != "move" for event in self.queue)

    def handle_next(self) -> None:
        event, session = self.queue.pop(0), self._session
        pixel, moving_on = event.pointer.pixel, self.queue and self.queue[0].kind == "move"
        if event.kind == "wheel":
            session.view = session.view.zoomed(ZOOM_A_NOTCH**event.notches)
        elif event.kind == "down":
            self.let_go()
            # The toolkit asks where the pointer is when it handles a press, which may be too late.
            if not (moving_on and self._pixel.any()):
                self._pixel = pixel
            self._drag = self._press(event)
        elif event.kind == "up":
            self.let_go()
        elif not moving_on:
            if self._drag:
                self._drag(pixel)
            self._pixel = pixel

    def let_go(self) -> None:
        if self.pulling is not None:
            self._session.send(Input(DROP))
        self._drag = self.pulling = None

    def _press(self, event: MouseEvent) -> Callable[[Floats], object] | None:
        session, start = self._session, self._pixel
        if event.button != "left":
            return self._pan if event.button == "middle" or event.pointer.shift else self._orbit
        if event.pointer.ctrl or not session.listens_to(MOUSE):
            return self._grab(start)
        middle, half = pad_place(session.view)
        origin, scale = session.mouse, _RANGE * session.view.height
        if np.abs(start - middle).max() <= half:
            origin, scale, start = np.zeros(2), half, middle

        def steer(pixel: Floats) -> None:
            session.move_mouse(origin + (pixel - start) * [1, -1] / scale)

        if start is middle:
            steer(self._pixel)
        return steer

    def _orbit(self, pixel: Floats) -> None:
        self._session.view = self._session.view.orbited(*(pixel - self._pixel))

    def _pan(self, pixel: Floats) -> None:
        session = self._session
        session.view, session.following = session.view.panned(*(pixel - self._pixel)), False

    def _grab(self, pixel: Floats) -> Callable[[Floats], object] | None:
        session, points = self._session, self._loose_points()
        view = session.view
        gaps = lengths(view.project(points) - pixel)
        if gaps.min() > _GRABBING_PIXELS:
            return None
        near = np.flatnonzero(gaps <= gaps.min() + _GRABBING_PIXELS / 5)
        self.pulling = held = points[near[view.depth(points[near]).argmin()]]
        session.send(Input(GRAB, tuple(held.round(4).tolist())))

        # The camera that it was grabbed in, or a following one would carry the goal away.
        def pull(to: Floats) -> None:
            self.pulling = view.unproject(view.project(held) + to - pixel, view.depth(held))
            session.send(Input(PULL, tuple(self.pulling.round(4).tolist())))

        return pull
