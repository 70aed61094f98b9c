"""A layer in which the legs walk, while all else goes on as it was performed."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spatialkey.base.errors import SpatialkeyError
from spatialkey.control.space import Extra
from spatialkey.motion.layers.timing import Span, Warp, as_recorded, cut, warped
from spatialkey.motion.path import Curve
from spatialkey.motion.travel.walk import Walk

USUAL_SWING = 0.6


@dataclass(frozen=True, eq=False)
class TravelLayer:
    """It sets out from where the walks before it have ended.

    Attributes:
        swing: how much of the walk's own swing of the arms and chest is added to the performance.
        goal: z + ix on the stage, if the walk was planned to get there.
    """

    name: str
    walk: Walk
    timing: Curve | None = None
    swing: float = USUAL_SWING
    muted: bool = False
    solo: bool = False
    extra: Extra = field(default_factory=dict)
    goal: complex | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.swing <= 1:
            raise SpatialkeyError("swing must be from 0 to 1")

    @cached_property
    def clock(self) -> Curve:
        return self.timing or as_recorded(0.0, self.walk.duration)

    @cached_property
    def first_place(self) -> tuple[complex, float]:
        """As its walk's `place_at` has it."""
        return self.walk.place_at(self.clock.values[0, 0])

    @cached_property
    def start(self) -> float:
        return float(self.clock.times[0])

    @property
    def stop(self) -> float:
        return float(self.clock.times[-1])

    @property
    def span(self) -> Span:
        return self.start, self.stop

    def warped(self, warp: Warp) -> "TravelLayer":
        return replace(self, timing=warped(self.clock, warp))

    def split(self, time: float) -> tuple["TravelLayer", "TravelLayer"]:
        return (
            replace(self, timing=cut(self.clock, -np.inf, time)),
            replace(self, timing=cut(self.clock, time, np.inf)),
        )


class Walking(NamedTuple):
    """A take's walks at one moment.

    Attributes:
        time: the second of the layer's own walk.
        place, heading: how far all have carried the character: z + ix, and radians.
    """

    layer: TravelLayer
    time: float
    place: complex
    heading: float


def walking_at(layers: Sequence[TravelLayer], time: float) -> Walking | None:
    """`layers` are in the order of their starts."""
    now = None
    for layer in layers:
        if now and time < layer.start:
            break
        place, heading = (now.place, now.heading) if now else (0j, 0.0)
        played = float(layer.clock.at(time)[0])
        (first, facing), (here, faces) = layer.first_place, layer.walk.place_at(played)
        place += (here - first) * cmath.exp(1j * (heading - facing))
        now = Walking(layer, played, place, heading + faces - facing)
    return now
