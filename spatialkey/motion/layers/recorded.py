"""What layers of a recorded curve have in common: they are retimed, split and smoothed."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from spatialkey.base.errors import SpatialkeyError
from spatialkey.motion.layers.smoothing import Smoothed
from spatialkey.motion.layers.timing import FADE, Span, Warp, as_recorded, cut, warped
from spatialkey.motion.path import Curve

MOST_SMOOTHING = 0.5


class RecordedLayer:
    """A subclass is a frozen dataclass with these fields.

    Attributes:
        curve: the recording, which no edit changes.
        start, end: seconds. None is the take's own start, or end; the recording holds still there.
        smoothing: the standard deviation, in seconds, of a blur along the recording.
        timing: None plays the recording at its own times.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    curve: Curve
    start: float | None
    end: float | None
    smoothing: float
    timing: Curve | None

    def __post_init__(self) -> None:
        if not 0 <= self.smoothing <= MOST_SMOOTHING:
            raise SpatialkeyError(f"smoothing must be from 0 to {MOST_SMOOTHING} seconds")
        if self.start is not None and self.end is not None and self.end <= self.start:
            raise SpatialkeyError("a layer must end after it starts")

    @cached_property
    def clock(self) -> Curve:
        """Its timing, spelt out."""
        return self.timing or as_recorded(*self.curve.times[[0, -1]])

    @property
    def stop(self) -> float:
        """When the last of its recording is played."""
        return float(self.clock.times[-1])

    @property
    def span(self) -> Span:
        """Over which it both moves and counts."""
        first = float(self.clock.times[0]) if self.timing else 0.0
        return first if self.start is None else self.start, min(self.stop, self.end or math.inf)

    def warped(self, warp: Warp) -> Self:
        start, end = warp.bound(self.start), warp.bound(self.end)
        return replace(self, timing=warped(self.clock, warp), start=start, end=end)

    def split(self, time: float) -> tuple[Self, Self]:
        """The first runs on under the second's fade, so that together they play as it did."""
        if self.end is not None and time > self.end - 3 * FADE:
            raise SpatialkeyError("that is too near the layer's end to split it")
        end = self.end and time + 2 * FADE
        return (
            replace(self, timing=cut(self.clock, -np.inf, time + FADE), end=end),
            replace(self, timing=cut(self.clock, time, np.inf), start=time),
        )

    @cached_property
    def _smooth(self) -> Curve | Smoothed:
        lasts = self.curve.times[-1] > self.curve.times[0]
        return Smoothed(self.curve, self.smoothing) if self.smoothing and lasts else self.curve
