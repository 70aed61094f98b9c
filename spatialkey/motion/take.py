"""A take, and the project that keeps takes with their layout."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, unknown
from spatialkey.base.names import require_unique, unused_name
from spatialkey.control.layout import Layout
from spatialkey.control.space import Extra
from spatialkey.motion.layer import Layer, alone
from spatialkey.motion.path import MAX_SECONDS, CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings

_FLAT_RATE = 120


@dataclass(frozen=True, eq=False)
class Event:
    """Something that happened during a take: the physics dials changed to `physics`."""

    time: float
    physics: PhysicsSettings | None = None
    extra: Extra = field(default_factory=dict)


@dataclass(frozen=True)
class SoundTrack:
    """A sound file, which begins `start` seconds into the take.

    Attributes:
        unproven: the stored fingerprint, or "", if the file is outside its layout's folder and does
            not match. It may then be heard, but not exported.
    """

    file: Path
    start: float = 0.0
    extra: Extra = field(default_factory=dict, compare=False)
    unproven: str | None = None


class Pass(NamedTuple):
    """A layer at one moment. `layout` has one space."""

    layout: Layout
    cursor: Floats
    share: float


@dataclass(frozen=True, eq=False)
class Take:
    """A recorded performance: `path` on the targets as they were, and then the layers over it.

    Attributes:
        trim: the seconds at which what is played and exported starts and ends.
    """

    name: str
    layout: Layout
    path: CursorPath
    physics: PhysicsSettings = field(default_factory=PhysicsSettings)
    events: tuple[Event, ...] = ()
    extra: Extra = field(default_factory=dict)
    layers: tuple[Layer, ...] = ()
    sound: SoundTrack | None = None
    trim: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        require_unique("layers", (layer.name for layer in self.layers))
        if self.trim and not 0 <= self.trim[0] < self.trim[1] <= MAX_SECONDS:
            raise SpatialkeyError(f"a trim must start before it ends, from 0 to {MAX_SECONDS} s")

    @cached_property
    def length(self) -> float:
        """Seconds, before trimming."""
        return max([self.path.duration, *(float(layer.curve.times[-1]) for layer in self.layers)])

    @property
    def span(self) -> tuple[float, float]:
        return self.trim or (0.0, self.length)

    @property
    def duration(self) -> float:
        return self.span[1] - self.span[0]

    @cached_property
    def heard(self) -> tuple[Layer, ...]:
        """The solo layers if there are any, and otherwise those that are not muted."""
        solo = tuple(layer for layer in self.layers if layer.solo)
        return solo or tuple(layer for layer in self.layers if not layer.muted)

    def passes(self, time: float) -> list[Pass]:
        shares = ((layer, layer.share(time)) for layer in self.heard)
        return [Pass(layer.layout, layer.path.at(time), share) for layer, share in shares if share]

    def cursors(self, time: float) -> dict[str, Floats]:
        """Where each space's cursor is seen to be."""
        cursors = self.path.at(time)
        for layout, cursor, share in self.passes(time):
            under = cursors.get(name := layout.spaces[0].name, cursor)
            cursors[name] = cursor if share == 1 else under + share * (cursor - under)
        return cursors

    def with_physics(self, **dials: Any) -> "Take":
        """With these settings from its start to its end."""
        events = (
            replace(e, physics=e.physics and replace(e.physics, **dials)) for e in self.events
        )
        return replace(self, physics=replace(self.physics, **dials), events=tuple(events))

    def flattened(self) -> CursorPath:
        """One path for what is heard, from the trim's start."""
        if not (self.layers or self.trim):
            return self.path
        start, travel = self.span[0], self.path.travel
        times = np.linspace(*self.span, 1 + math.ceil(self.duration * _FLAT_RATE))
        rows: dict[str, list[list[float]]] = {}
        for time in times.tolist():
            for name, cursor in self.cursors(time).items():
                rows.setdefault(name, []).append([time - start, *cursor])
        tables = {name: np.array(table) for name, table in rows.items()}
        return CursorPath(
            {name: Curve(t[:, 0], t[:, 1:]).without_holds() for name, t in tables.items()},
            travel and Curve(times - start, travel.along(times)),
        )

    def in_layers(self) -> "Take":
        """The same performance, with each cursor that moves in `path` as a layer of its own."""
        moving = {
            name: curve
            for name, curve in self.path.cursors.items()
            if np.ptp(curve.values, axis=0).any() and self.layout.space(name).targets
        }
        if not moving:
            return self
        taken = [layer.name for layer in self.layers]
        layers = [Layer(unused_name(n, taken), alone(self.layout, n), c) for n, c in moving.items()]
        still = {name: Curve(curve.times[:1], curve.values[:1]) for name, curve in moving.items()}
        path = replace(self.path, cursors={**self.path.cursors, **still})
        return replace(self, path=path, layers=(*layers, *self.layers))


@dataclass(frozen=True, eq=False)
class Project:
    """All that a layout file holds."""

    layout: Layout
    physics: PhysicsSettings = field(default_factory=PhysicsSettings)
    takes: tuple[Take, ...] = ()
    extra: Extra = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_unique("takes", self.take_names)

    @property
    def take_names(self) -> tuple[str, ...]:
        return tuple(take.name for take in self.takes)

    def take(self, name: str) -> Take:
        if name not in self.take_names:
            raise unknown("take", name, self.take_names)
        return self.takes[self.take_names.index(name)]
