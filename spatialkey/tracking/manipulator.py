"""One space's cursor, which passes between a tracked hand and other drivers without a jump."""

from collections.abc import Callable

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.tracking.filters import Gap, OneEuro
from spatialkey.tracking.profile import Profile

# From metres in the room to a place in a space.
Placing = Callable[[Floats], Floats]
_RETURN_HALF_LIFE = 0.08


class Manipulator:
    """
    Attributes:
        hand: where the hand was last seen, in the space; None until it has been.
        clutched: while true, the hand moves without the cursor.
    """

    def __init__(self, cursor: Floats) -> None:
        self.hand: Floats | None = None
        self.clutched = False
        self._goal = cursor
        self._to_space: Placing = np.copy
        self._within: Placing | None = None
        self._filter: OneEuro | None = None
        self._gap, self._shift = Gap(), np.zeros(3)
        self._breaks = 0
        self._following = False

    @property
    def tracked(self) -> bool:
        return self._filter is not None

    def reset(self) -> None:
        """Undo what the clutch has shifted."""
        self._shift, self._following = np.zeros(3), False

    def place_by(self, to_space: Placing, within: Placing | None = None) -> None:
        """`within` gives the nearest place that the clutch may shift the cursor to."""
        self.reset()
        self._to_space, self._within = to_space, within

    def lose(self) -> None:
        self._filter = None

    def sense(self, metres: Floats, profile: Profile, breaks: int, dt: float) -> None:
        """Take the device's newest position. A change in `breaks` starts a new movement."""
        if self._filter is None or breaks != self._breaks:
            self._filter = OneEuro(profile.cutoff, profile.beta, metres)
            self._breaks, self._following = breaks, False
        self.hand = self._to_space(self._filter.step(metres, dt))

    def follow(self) -> None:
        """Go with the hand. A lost one holds its place; on its return, the gap fades."""
        if not self.tracked or self.hand is None:
            return
        if self._within and self._shift.any():  # As a mouse does at the edge of its screen.
            self._shift = self._within(self.hand + self._shift) - self.hand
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
