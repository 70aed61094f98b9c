"""What layers have in common that only change, for a while, what others do."""

from dataclasses import dataclass, field, replace
from typing import Self

from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.control.space import Extra
from spatialkey.motion.layers.timing import Span, Warp


@dataclass(frozen=True, eq=False, kw_only=True)
class RangedLayer:
    name: str
    start: float
    end: float
    muted: bool = False
    solo: bool = False
    extra: Extra = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.end <= self.start:
            raise SpatialkeyError("a layer must end after it starts")

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def stop(self) -> float:
        """It makes a take no longer."""
        return 0.0

    def warped(self, warp: Warp) -> Self:
        return replace(self, start=warp.at(self.start), end=warp.at(self.end))

    def split(self, time: float) -> tuple[Self, Self]:
        raise SpatialkeyError(f"{quoted(self.name)} cannot be split")
