"""The one frame loop: cursors, then the blend, then the PD body, then a pose."""

from typing import Self

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.character.pose import Pose
from spatialkey.character.skeleton import moved
from spatialkey.control.layout import Cursors, Layout
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.body import STEP, Body, unavailable
from spatialkey.stage.fade import Fade


class Performer:
    """Turns cursors into poses, one step at a time. The same steps always give the same poses.

    Attributes:
        layout: may be replaced between steps, by one for the same character.
        weights: each space's, at the last step.
        pose: the result of the last step.
    """

    def __init__(
        self,
        layout: Layout,
        physics: PhysicsSettings,
        cursors: Cursors,
        travel: Floats | None = None,
    ) -> None:
        self.layout = self._blended_layout = layout
        self.weights = layout.weights(cursors)
        blended = layout.blend(self.weights)
        self._fade = Fade(blended)
        self.pose = self._carried(blended, travel)
        self._body: Body | None = None
        self.set_physics(physics)

    @property
    def simulating(self) -> bool:
        return self._body is not None

    def set_physics(self, settings: PhysicsSettings) -> None:
        """Change mode or dials. A character that cannot be simulated stays in `off`."""
        character = self.layout.character
        if settings.mode == "off" or unavailable(character):
            self.close()
        elif self._body is None:
            self._body = Body(character, settings, self.pose)
        else:
            self._body.configure(settings)

    def step(self, cursors: Cursors, travel: Floats | None = None, dt: float = STEP) -> Pose:
        """Advance by `dt` seconds, which must be `STEP` while simulating."""
        before, self.weights = self.weights, self.layout.weights(cursors)
        change = None
        if self.layout is self._blended_layout:
            change = float(sum(np.abs(w - before[name]).sum() for name, w in self.weights.items()))
        self._blended_layout = self.layout
        target = self._carried(self._fade.step(self.layout.blend(self.weights), change, dt), travel)
        self.pose = self._body.step(target) if self._body else target
        return self.pose

    def close(self) -> None:
        if self._body is not None:
            self._body.close()
            self._body = None

    def _carried(self, pose: Pose, travel: Floats | None) -> Pose:
        if travel is None:
            return pose
        turn = quaternions.from_rotvec([0, np.radians(travel[3]), 0])
        return moved(self.layout.character.skeleton, pose, turn, travel[:3])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
