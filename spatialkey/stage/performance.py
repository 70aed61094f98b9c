"""A performance: one actor's part of a take."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.limits import at_most
from spatialkey.base.names import require_unique, unused_name
from spatialkey.base.step import STEP
from spatialkey.control.space import Extra
from spatialkey.motion.inputs import InputLog
from spatialkey.motion.layers.carry import CarryLayer
from spatialkey.motion.layers.correction import CorrectionLayer
from spatialkey.motion.layers.cursor import CursorLayer, Pass, alone
from spatialkey.motion.layers.detour import DetourLayer, diverted
from spatialkey.motion.layers.direct import DirectLayer
from spatialkey.motion.layers.flight import FlightLayer
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.layers.pin import PinLayer
from spatialkey.motion.layers.ranged import RangedLayer
from spatialkey.motion.layers.timing import Warp, retimed
from spatialkey.motion.layers.travel import TravelLayer, walking_at
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.actor import Actor
from spatialkey.stage.inputs import Edits, Inputs

MOST_LAYERS = 1000
_FLAT_RATE = 120
_TINY = 1e-9
_UNEDITED = Edits()


@dataclass(frozen=True, eq=False)
class DialChange:
    """The physics dials changed to `physics` during a take."""

    time: float
    physics: PhysicsSettings | None = None
    extra: Extra = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Performance:
    """`path` on the actor's targets as they were, and then the layers over it.

    Attributes:
        until: the second from which the actor stays exactly as it is.
    """

    actor: Actor
    path: CursorPath = field(default_factory=CursorPath)
    layers: tuple[Layer, ...] = ()
    dials: tuple[DialChange, ...] = ()
    until: float | None = None

    def __post_init__(self) -> None:
        at_most(len(self.layers), MOST_LAYERS, "layers")
        require_unique("layers", (layer.name for layer in self.layers))

    @property
    def is_blank(self) -> bool:
        return not (self.layers or self.path.duration or self.path.travel)

    @cached_property
    def length(self) -> float:
        """Seconds. Inputs that a later layer has replaced for good do not count."""
        others, inputs = [self.path.duration], 0.0
        for layer in self.layers:
            if isinstance(layer, InputLayer) and layer in self.heard:
                inputs = layer.stop if layer.end is None else max(inputs, layer.stop)
            else:
                others.append(layer.stop)
        return max(inputs, *others)

    @cached_property
    def heard(self) -> tuple[Layer, ...]:
        """The solo layers if there are any, and otherwise those that are not muted."""
        solo = tuple(layer for layer in self.layers if layer.solo)
        return solo or tuple(layer for layer in self.layers if not layer.muted)

    @cached_property
    def cursor_layers(self) -> list[CursorLayer]:
        """Of those that are heard."""
        return [layer for layer in self.heard if isinstance(layer, CursorLayer)]

    @cached_property
    def direct_layers(self) -> list[DirectLayer]:
        """Of those that are heard."""
        return [layer for layer in self.heard if isinstance(layer, DirectLayer)]

    @cached_property
    def walks(self) -> list[TravelLayer]:
        """Those that are heard, in the order of their starts."""
        walks = (layer for layer in self.heard if isinstance(layer, TravelLayer))
        return sorted(walks, key=attrgetter("start"))

    @cached_property
    def flights(self) -> list[FlightLayer]:
        """Those that are heard."""
        return [layer for layer in self._ranged if isinstance(layer, FlightLayer)]

    @cached_property
    def _ranged(self) -> list[RangedLayer]:
        return [layer for layer in self.heard if isinstance(layer, RangedLayer)]

    @cached_property
    def log(self) -> InputLog:
        """The inputs that are heard."""
        log: InputLog = {}
        for layer in self.heard:
            log = layer.over(log) if isinstance(layer, InputLayer) else log
        return log

    @cached_property
    def moving_spaces(self) -> set[str]:
        moving = {n for n, curve in self.path.cursors.items() if np.ptp(curve.values, axis=0).any()}
        return moving | {layer.space.name for layer in self.cursor_layers}

    @property
    def settings(self) -> list[PhysicsSettings]:
        """All that it has at any time."""
        return [self.actor.physics, *(each.physics for each in self.dials if each.physics)]

    def physics_before(self, time: float) -> PhysicsSettings:
        earlier = [each.physics for each in self.dials if each.time < time]
        return next(filter(None, reversed(earlier)), self.actor.physics)

    def at(self, time: float) -> Inputs:
        """Its cursors, layers and travel."""
        cursors, travel = self.path.at(time), self._travel(time)
        return Inputs(cursors, self._passes(time), travel, time=time, edits=self._edits(time))

    def between(self, start: float, end: float) -> Inputs:
        """For the step from one time to the next."""
        physics = None
        for dial in self.dials:
            if 2 * start - end + _TINY < dial.time <= start + _TINY:
                physics = dial.physics or physics
        events, path = self.log.get(round(start / STEP), ()), self.path
        held = self.until is not None and start >= self.until - _TINY
        cursors, travel, edits = path.at(end), self._travel(end), self._edits(end)
        return Inputs(cursors, self._passes(end), travel, events, physics, held, None, end, edits)

    def _travel(self, time: float) -> Floats | None:
        """Walks take the place of the path's own."""
        return None if self.walks else self.path.travel_at(time)

    def _edits(self, time: float) -> Edits:
        footing = self.path.footing
        if not (self._ranged or footing or self.direct_layers):
            return Edits(walking_at(self.walks, time)) if self.walks else _UNEDITED
        now = [layer for layer in self._ranged if layer.start < time < layer.end]
        detours = [layer for layer in now if isinstance(layer, DetourLayer)]
        pins = [diverted(layer, detours, time) for layer in now if isinstance(layer, PinLayer)]
        return Edits(
            walking_at(self.walks, time),
            [(layer, layer.share(time)) for layer in now if isinstance(layer, CorrectionLayer)],
            [(pin, pin.share(time)) for pin in pins],
            footing.at(time) if footing and not self.walks else None,
            [each for layer in self.direct_layers if (each := layer.pass_at(time))],
            detours,
            [layer for layer in self._ranged if isinstance(layer, CarryLayer)],
        )

    def _passes(self, time: float) -> list[Pass]:
        return [each for layer in self.cursor_layers if (each := layer.pass_at(time))]

    def beats(self, start: float, end: float) -> list[float]:
        """The seconds in a range at which a cursor that is heard arrives at a target."""
        times: dict[str, list[float]] = {}
        for layer in self.in_layers.cursor_layers:
            first, last = layer.start or -math.inf, layer.end or math.inf
            kept = [t for t in times.get(layer.space.name, ()) if not first < t < last]
            times[layer.space.name] = kept + [beat.time for beat in layer.beats(start, end)]
        return sorted({time for each in times.values() for time in each})

    def with_physics(self, **dials: Any) -> "Performance":
        """With these settings from its start to its end."""
        actor = replace(self.actor, physics=replace(self.actor.physics, **dials))
        later = (replace(d, physics=d.physics and replace(d.physics, **dials)) for d in self.dials)
        return replace(self, actor=actor, dials=tuple(later))

    def with_layer(self, layer: Layer) -> "Performance":
        """A new layer is heard, so it joins any solo."""
        name = unused_name(layer.name, [other.name for other in self.layers])
        layer = replace(layer, name=name, solo=any(other.solo for other in self.layers))
        return replace(self, layers=(*self.layers, layer), until=None)

    def warped(self, warp: Warp) -> "Performance":
        """All of it keeps time together."""
        whole = self.in_layers
        return replace(
            whole,
            path=whole.path.carrying(partial(retimed, warp)),
            layers=tuple(layer.warped(warp) for layer in whole.layers),
            dials=tuple(replace(each, time=warp.at(each.time)) for each in whole.dials),
            until=warp.bound(whole.until),
        )

    def flattened(self, span: tuple[float, float] | None = None) -> CursorPath:
        """One path for the cursors that are heard, from the span's start."""
        if not (span or any(isinstance(layer, CursorLayer) for layer in self.layers)):
            return self.path
        start, end = span or (0.0, self.length)
        times = np.linspace(start, end, 1 + math.ceil((end - start) * _FLAT_RATE))
        rows: dict[str, list[list[float]]] = {}
        for time in times.tolist():
            for name, cursor in self.at(time).seen_cursors().items():
                rows.setdefault(name, []).append([time - start, *cursor])
        tables = {name: np.array(table) for name, table in rows.items()}
        cursors = {name: Curve(t[:, 0], t[:, 1:]).without_holds() for name, t in tables.items()}
        path = self.path.carrying(lambda curve: Curve(times - start, curve.along(times)))
        return replace(path, cursors=cursors)

    @cached_property
    def in_layers(self) -> "Performance":
        """The same, with each cursor that moves in `path` as a layer of its own."""
        layout, taken = self.actor.layout, [layer.name for layer in self.layers]
        layers = [
            CursorLayer(unused_name(name, taken), alone(layout, name), curve)
            for name, curve in self.path.cursors.items()
            if layout and np.ptp(curve.values, axis=0).any() and layout.space(name).targets
        ]
        if not layers:
            return self
        still = CursorPath.still({each.space.name: each.curve.values[0] for each in layers})
        path = replace(self.path, cursors={**self.path.cursors, **still.cursors})
        return replace(self, path=path, layers=(*layers, *self.layers))
