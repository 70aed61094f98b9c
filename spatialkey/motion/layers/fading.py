"""What corrections and pins have in common: they fade in, hold, and fade out."""

from dataclasses import dataclass, replace
from typing import Self

from spatialkey.base.errors import SpatialkeyError
from spatialkey.motion.layers.ranged import RangedLayer
from spatialkey.motion.layers.timing import share_at

SHORTEST_FADE, LONGEST_FADE = 0.01, 2.0


@dataclass(frozen=True, eq=False, kw_only=True)
class FadingLayer(RangedLayer):
    """Its fades, of `fade` seconds each, are inside its range."""

    fade: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if not SHORTEST_FADE <= self.fade <= LONGEST_FADE:
            raise SpatialkeyError(f"a fade is from {SHORTEST_FADE} to {LONGEST_FADE:g} seconds")

    def share(self, time: float) -> float:
        return share_at(time, self.start, self.end, self.fade)

    def split(self, time: float) -> tuple[Self, Self]:
        """One fades out as the other fades in."""
        early, late = time - self.fade / 2, time + self.fade / 2
        if early < self.start + self.fade or late > self.end - self.fade:
            raise SpatialkeyError("it can be split only where it holds, between its fades")
        return replace(self, end=late), replace(self, start=early)
