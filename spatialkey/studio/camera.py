"""The studio's view: what it frames in each mode, and how it eases there."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.control.layout import FRONT
from spatialkey.control.view import View, box_corners

if TYPE_CHECKING:
    from spatialkey.studio.session import Session

TIMELINE_HEIGHT = 164  # Pixels.
_HALF_LIFE = 0.06
_FRAMED_POSES = 24
_INTO_THE_ROOM = np.array([-0.22, -0.24, -1.0])  # From a little above and aside, to show depth.


class Camera:
    """
    Attributes:
        goal: the view that it is easing to.
    """

    def __init__(self, session: "Session") -> None:
        self._session = session
        self.view = View()
        self.goal: View | None = None

    @property
    def direction(self) -> Floats:
        """What it looks along, or soon will."""
        return (self.goal or self.view).direction

    @property
    def home(self) -> Floats:
        """The direction that the layout was arranged for, or else the mode's own."""
        if (view := self._session.document.layout.view) is not None:
            return view
        return _INTO_THE_ROOM if self._session.mode == "live" else FRONT

    def tick(self, dt: float) -> None:
        if self.goal is not None:
            self.view = self.view.towards(self.goal, 1 - 0.5 ** (dt / _HALF_LIFE))
            if lengths(self.view.eye - self.goal.eye) < 1e-3 * self.view.distance:
                self.cut(self.view.towards(self.goal, 1.0))

    def cut(self, view: View) -> None:
        self.view, self.goal = view, None

    def resize(self, width: int, height: int, *, reframe: bool) -> None:
        self.view = replace(self.view, width=max(width, 1), height=max(height, 1))
        if reframe:
            self.cut(self.framed(self.direction))

    def look(self, direction: Floats | None = None) -> None:
        """Ease to a view of the character and all targets, along `direction` if one is given."""
        self.goal = self.framed(self.direction if direction is None else direction)

    def framed(self, direction: Floats) -> View:
        session = self._session
        layout, character = session.document.layout, session.document.character
        targets = [target for space in layout.spaces for target in space.targets]
        poses = [t.pose for t in targets[:: 1 + len(targets) // _FRAMED_POSES]] or [
            character.stance
        ]
        surface = np.vstack(
            [character.vertices(p)[:: 1 + len(character.mesh) // 500] for p in poses]
        )
        places = np.reshape([target.position for target in targets], (-1, 1, 3))
        cubes = box_corners(places + 0.05 * character.size * np.array([[-1], [1]]))
        room = box_corners(session.volume)[: 8 * (session.mode == "live")]
        margin = 1.2 if session.mode == "live" else 1.1
        points = np.vstack([surface, cubes, room, session.dome.outline()])
        inset = TIMELINE_HEIGHT * (session.mode == "shot")
        return self.view.looking(direction).framing(points, margin, inset)
