"""One space's cursor, which passes between a tracked hand and other drivers without a jump."""

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.tracking.filters import Gap, OneEuro
from spatialkey.tracking.profile import Profile

_RETURN_HALF_LIFE = 0.08


class Manipulator:
    """
    Attributes:
        hand: where the hand was last seen, in the space; None until it has been.
        clutched: while true, the hand moves without the cursor.
    """

    def __init__(self, profile: Profile, cursor: Floats) -> None:
        self._profile = profile
        self.hand: Floats | None = None
        self.clutched = False
        self._goal = cursor
        self._metres_to_space: Floats = np.eye(4)
        self._filter: OneEuro | None = None
        self._gap, self._shift = Gap(), np.zeros(3)
        self._breaks = 0
        self._following = False

    @property
    def tracked(self) -> bool:
        return self._filter is not None

    def reset(self, metres_to_space: Floats | None = None) -> None:
        """Undo what the clutch has shifted, and perhaps take up another calibration."""
        self._shift, self._following = np.zeros(3), False
        if metres_to_space is not None:
            self._metres_to_space = metres_to_space

    def sense(self, metres: Floats | None, breaks: int, dt: float) -> None:
        """Take the device's newest position. A change in `breaks` starts a new movement."""
        if metres is None:
            self._filter = None
            return
        if self._filter is None or breaks != self._breaks:
            self._filter = OneEuro(self._profile.cutoff, self._profile.beta, metres)
            self._breaks, self._following = breaks, False
        matrix = self._metres_to_space
        self.hand = matrix[:3, :3] @ self._filter.step(metres, dt) + matrix[:3, 3]

    def follow(self) -> None:
        """Go with the hand. A lost one holds its place; on its return, the gap fades."""
        if not self.tracked or self.hand is None:
            return
        if self.clutched:
            self._shift = self._goal - self.hand
        elif self._following:
            self._goal = self.hand + self._shift
        else:
            self.ease_to(self.hand + self._shift, _RETURN_HALF_LIFE)
            self._following = True

    def ease_to(self, goal: Floats, half_life: float) -> None:
        self._gap.widen(self._goal - goal, half_life)
        self._goal, self._following = goal, False

    def jump_to(self, cursor: Floats) -> None:
        self._goal, self._gap, self._following = cursor, Gap(), False

    def step(self, dt: float) -> Floats:
        """The cursor."""
        return self._goal + self._gap.step(dt)
