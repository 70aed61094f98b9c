"""A close-up: the camera goes to the face, while the targets keep their places in the picture."""

from dataclasses import replace

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.character.face.head import head_in
from spatialkey.character.kinematics import Armature
from spatialkey.control.layout import Layout
from spatialkey.control.view import View
from spatialkey.stage.frame import ActorFrame
from spatialkey.stage.framing import face_distance

_HALF_LIFE, _FOLLOW_HALF_LIFE = 0.07, 0.2


class CloseUp:
    def __init__(self) -> None:
        self.on, self._share, self._zoom = False, 0.0, 1.0
        self._centre: Floats = np.zeros(3)
        self._distance = 1.0
        self._known: tuple[object, View] | None = None

    def toggle(self, wide: View) -> None:
        """From now on, zooming the wide view zooms this too."""
        self.on, self._zoom = not self.on, wide.distance if not self.on else self._zoom

    def drop(self) -> None:
        """At once, for a camera that takes over from here."""
        self.on, self._share = False, 0.0

    def tick(self, shown: ActorFrame | None, dt: float, *, following: bool) -> None:
        if shown and self.on and (following or self._share < 1):
            character = shown.actor.character
            head = head_in(character)
            self._distance = face_distance(head.height)
            gap = head.place(Armature.of(character.skeleton, shown.pose).world) - self._centre
            if np.abs(gap).max() > 0.002 * head.height:
                left = 0.5 ** (dt / _FOLLOW_HALF_LIFE) if self._share else 0.0
                self._centre = self._centre + gap * (1 - left)
        self._share += (self.on - self._share) * (1 - 0.5 ** (dt / _HALF_LIFE))
        if abs(self._share - self.on) < 2e-3:
            self._share = float(self.on)

    def over(self, wide: View) -> View:
        """The view of the stage. It is the same object for as long as nothing changes."""
        if not self._share:
            return wide
        subject = wide, self._share, self._distance, self._centre.tobytes()
        if self._known is None or self._known[0] != subject:
            distance = self._distance * wide.distance / self._zoom
            close = replace(wide, centre=self._centre, distance=distance)
            self._known = subject, wide.towards(close, self._share)
        return self._known[1]


def spaces_of_the_face(layout: Layout) -> list[str]:
    """Those that control nothing below the neck."""
    above = head_in(layout.character).joints
    return [name for name, (joints, _) in layout.owned.items() if above[joints].all()]
