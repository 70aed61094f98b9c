"""Drawing a path on the floor."""

from collections.abc import Callable

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.render import colours
from spatialkey.render.strokes import Strokes
from spatialkey.studio.camera import body_centre
from spatialkey.studio.session import Session
from spatialkey.studio.viewport.tool import on_the_floor
from spatialkey.studio.widgets.pointer import Pointer

_SKETCH_STEP = 0.1  # Character sizes between the points of a path.


class FloorSketch:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._points: list[Floats] = []

    def begin(self, pointer: Pointer) -> Callable[[Pointer], None]:
        """Returns what the drag does."""
        session, points = self._session, self._points
        character, view = session.document.character, session.camera.view
        height, step = session.origin[1] + character.floor, _SKETCH_STEP * character.size

        def drag(now: Pointer) -> None:
            point = on_the_floor(view, now.pixel, height)
            if point is not None and (not points or lengths(point - points[-1]) > step):
                points.append(point)

        drag(pointer)
        return drag

    def finish(self) -> Floats:
        """(n, 3) points of the stage; none, if nothing was being drawn."""
        points, self._points = self._points, []
        return np.reshape(points, (-1, 3))

    def draw(self, strokes: Strokes) -> None:
        if self._points and (shown := self._session.shown):
            start = np.where([True, False, True], body_centre(shown), self._points[0])
            strokes.view = self._session.camera.view
            strokes.line(np.array([start, *self._points]), colours.CURSOR, 3, 1)
