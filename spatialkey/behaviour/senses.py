"""What a body feels in one step, and the conditions that ask about it."""

from collections.abc import Callable, Collection

from spatialkey.base.arrays import Bools, Floats
from spatialkey.behaviour.actions import Condition

_TINY = 1e-9


class Senses:
    """
    Attributes:
        touching, holding: (links,).
        pressed: the inputs that went down in this step.
        controls: the set of controls that is in force.
    """

    def __init__(
        self,
        touching: Bools,
        holding: Bools,
        pressed: Collection[str],
        measure: Callable[[int], Floats],
        controls: str | None = None,
    ) -> None:
        self.controls = controls
        self.touching, self.holding, self.pressed = touching, holding, pressed
        self._measure = measure
        self._signals: dict[int, Floats] = {}

    def signals(self, side: int) -> Floats:
        if side not in self._signals:
            self._signals[side] = self._measure(side)
        return self._signals[side]

    def meet(self, condition: Condition, side: int, elapsed: float) -> bool:
        c = condition
        return bool(
            elapsed >= c.after - _TINY
            and c.controls in (None, self.controls)
            and (c.key is None or c.key in self.pressed)
            and (c.touching is None or self.touching[c.touching[side]].any())
            and (c.clear is None or not self.touching[c.clear[side]].any())
            and (c.holding is None or self.holding[c.holding[side]].any())
            and all(low <= self.signals(side)[i] <= high for i, (low, high) in c.ranges.items())
        )
