"""What corrections and pins have in common: they fade in, hold, and fade out."""

from dataclasses import dataclass, field, replace
from typing import Self

from spatialkey.base.errors import SpatialkeyError
from spatialkey.control.space import Extra
from spatialkey.motion.layers.timing import Span, Warp, share_at

SHORTEST_FADE, LONGEST_FADE = 0.01, 2.0


@dataclass(frozen=True, eq=False, kw_only=True)
class FadingLayer:
    """Its fades, of `fade` seconds each, are inside its range."""

    name: str
    start: float
    end: float
    fade: float
    muted: bool = False
    solo: bool = False
    extra: Extra = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.end <= self.start:
            raise SpatialkeyError("a layer must end after it starts")
        if not SHORTEST_FADE <= self.fade <= LONGEST_FADE:
            raise SpatialkeyError(f"a fade is from {SHORTEST_FADE} to {LONGEST_FADE:g} seconds")

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def stop(self) -> float:
        """It only changes what others do, so it makes a take no longer."""
        return 0.0

    def share(self, time: float) -> float:
        return share_at(time, self.start, self.end, self.fade)

    def warped(self, warp: Warp) -> Self:
        return replace(self, start=warp.at(self.start), end=warp.at(self.end))

    def split(self, time: float) -> tuple[Self, Self]:
        """One fades out as the other fades in."""
        early, late = time - self.fade / 2, time + self.fade / 2
        if early < self.start + self.fade or late > self.end - self.fade:
            raise SpatialkeyError("it can be split only where it holds, between its fades")
        return replace(self, end=late), replace(self, start=early)
