"""Live inputs over a take: heard for now, or kept as new layers."""

from array import array
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.step import STEP
from spatialkey.control.layout import Layout
from spatialkey.motion.inputs import Input
from spatialkey.motion.layers.cursor import CursorLayer, Pass, alone
from spatialkey.motion.layers.direct import DirectPass
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.layers.timing import share_at
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.actor import Actor
from spatialkey.stage.direct_track import DirectTrack
from spatialkey.stage.frame import PAD
from spatialkey.stage.inputs import Inputs
from spatialkey.stage.performance import DialChange, Performance
from spatialkey.stage.take import Take

# An actor, and one of its spaces or its pad.
CursorKey = tuple[str, str]


class Entry(NamedTuple):
    """What was done live in one step.

    Attributes:
        step: the number of the step that it led to.
        touched: the cursors that have been taken up. The others are the take's.
        events: for each actor whose inputs have been taken over, even if there are none now.
        direct: by actor, what is driven directly.
    """

    step: int
    cursors: Mapping[CursorKey, Floats]
    touched: Collection[CursorKey]
    events: Mapping[str, Sequence[Input]]
    physics: Mapping[str, PhysicsSettings]
    direct: Mapping[str, Sequence[DirectPass]]


class Overdub:
    """From step `start`, whatever is touched is heard in place of the take's own.

    A blank performance is heard live from its very start, and gets a path instead of layers.

    Args:
        actors: as they are now. Layers are performed on their targets.
        end: the second at which the take's own layers are heard again.

    Attributes:
        since: the step at which each cursor was taken over. `taken` has the same for each actor's
            events.
        direct: by actor, and the key of a part that is driven directly.
    """

    def __init__(
        self, take: Take, actors: Sequence[Actor], start: int, end: float | None = None
    ) -> None:
        self.take, self.start, self.end = take, start, end
        self._actors = {actor.name: actor for actor in actors}
        blank = (each.actor for each in take.performances if each.is_blank and not start)
        self._fresh = {
            actor.name: [space.name for space in actor.spaces]
            for actor in blank
            if actor.name in self._actors and self._actors[actor.name].layout is actor.layout
        }
        self.since: dict[CursorKey, int] = {}
        self.taken: dict[str, int] = {}
        self.direct: dict[tuple[str, str, bytes], DirectTrack] = {}
        self._layouts: dict[CursorKey, Layout] = {}
        self._dialled: set[str] = set()

    @property
    def changes_the_take(self) -> bool:
        return bool(self.since or self.taken or self._dialled or self.direct)

    def note(self, entry: Entry) -> None:
        """See what the entry takes over."""
        for key in entry.touched if entry.step >= self.start else ():
            layout = self._actors[key[0]].layout
            if key not in self.since and key[1] != PAD and layout and layout.space(key[1]).targets:
                self.since[key], self._layouts[key] = entry.step, alone(layout, key[1])
        for name, passes in entry.direct.items() if entry.step >= self.start else ():
            for part, values, _ in passes:
                if (which := (name, *part.key)) not in self.direct:
                    self.direct[which] = DirectTrack(part, entry.step, values)
                self.direct[which].values = values
        for name in entry.events:
            self.taken.setdefault(name, entry.step - 1)
        self._dialled.update(entry.physics)

    def over(self, inputs: Mapping[str, Inputs], entry: Entry) -> dict[str, Inputs]:
        """The take's inputs for the entry's step, with the entry's in their place."""
        self.note(entry)
        return {name: self._over(name, each, entry) for name, each in inputs.items()}

    def _over(self, name: str, inputs: Inputs, entry: Entry) -> Inputs:
        if name in self._fresh:
            inputs = inputs._replace(cursors={s: entry.cursors[name, s] for s in self._fresh[name]})
        for key, step in self.since.items() if name not in self._fresh else ():
            if key[0] == name and (
                share := share_at(entry.step * STEP, step * STEP or None, self.end)
            ):
                live = Pass(self._layouts[key], entry.cursors[key], share)
                inputs = inputs._replace(passes=[*inputs.passes, live], held=False)
        for (actor, _, _), track in self.direct.items():
            if actor == name and (
                share := share_at(entry.step * STEP, track.start * STEP or None, self.end)
            ):
                direct = [*inputs.edits.direct, DirectPass(track.part, track.values, share)]
                inputs = inputs._replace(edits=inputs.edits._replace(direct=direct), held=False)
        if name in entry.events:
            inputs = inputs._replace(events=entry.events[name])
        return inputs._replace(physics=entry.physics[name]) if name in entry.physics else inputs


class Recording(Overdub):
    """It keeps every step, so that playing the take makes the very same steps.

    Args:
        is_new: whether the take is not in the project yet.
        rewriting: whether inputs go into the actor's last layer, in place of the rest of it.

    Attributes:
        as_seen: whether its result is cut to what was played, and is kept even with nothing new.
    """

    as_seen = False

    def __init__(
        self,
        take: Take,
        actors: Sequence[Actor],
        start: int,
        end: float | None = None,
        *,
        is_new: bool = False,
        rewriting: bool = False,
    ) -> None:
        super().__init__(take, actors, start, end)
        self.is_new, self._rewriting, self.step = is_new, rewriting, start
        self._rows: dict[CursorKey, array[float]] = {}
        self._logs: dict[str, dict[int, list[Input]]] = {}
        self._dials: dict[str, list[DialChange]] = {}

    @property
    def seconds(self) -> float:
        return (self.step - self.start) * STEP

    def restarted(self) -> "Recording":
        """One like it, with nothing in it."""
        copy = Recording(self.take, list(self._actors.values()), self.start, self.end)
        copy.is_new, copy._rewriting = self.is_new, self._rewriting
        return copy

    def add(self, entry: Entry) -> None:
        self.note(entry)
        self.step = entry.step
        fresh = ((name, space) for name, spaces in self._fresh.items() for space in spaces)
        for key in dict.fromkeys([*fresh, *self.since]):
            self._rows.setdefault(key, array("d")).extend(entry.cursors[key].tolist())
        for track in self.direct.values():
            track.keep(entry.step)
        for name, events in entry.events.items():
            if events:
                self._logs.setdefault(name, {})[entry.step - 1] = list(events)
        for name, physics in entry.physics.items():
            self._dials.setdefault(name, []).append(DialChange((entry.step - 1) * STEP, physics))

    def result(self, releases: Mapping[str, Sequence[Input]] | None = None) -> Take | None:
        """The take with all so far, if anything was performed. `releases` come at the end."""
        if not (self.seconds and (self.changes_the_take or self.as_seen)):
            return None
        take = replace(self.take, trim=(0.0, self.step * STEP)) if self.as_seen else self.take
        for each in take.performances:
            name = each.actor.name
            if dials := self._dials.get(name):
                each = replace(
                    each, dials=tuple(sorted([*each.dials, *dials], key=attrgetter("time")))
                )
            each = self._with_direct(self._with_cursors(each))
            if name in self.taken:
                each = self._with_events(each, (releases or {}).get(name, ()))
            take = take.with_performance(each)
        return take

    def _with_cursors(self, performance: Performance) -> Performance:
        name = performance.actor.name
        curves = {key[1]: self._curve(rows) for key, rows in self._rows.items() if key[0] == name}
        if name in self._fresh:
            touched = any(key[0] == name for key in self.since) or name in self._dials
            return replace(performance, path=CursorPath(curves)) if touched else performance
        for key, step in self.since.items():
            if key[0] == name and step < self.step:
                layer = CursorLayer(
                    key[1], self._layouts[key], curves[key[1]], step * STEP or None, self._layer_end
                )
                performance = performance.with_layer(layer)
        return performance

    def _with_direct(self, performance: Performance) -> Performance:
        actor = performance.actor
        for (name, _, _), track in self.direct.items():
            if name == actor.name and track.start < self.step:
                performance = performance.with_layer(track.layer(actor.character, self._layer_end))
        return performance

    @property
    def _layer_end(self) -> float | None:
        """One that runs to the end of the take holds there, and needs nothing to hand back to."""
        stop = self.step * STEP
        return stop if stop < self.take.length - STEP else None

    def _curve(self, rows: "array[float]") -> Curve:
        places = np.array(rows).reshape(-1, 3)
        return Curve(
            np.arange(self.step + 1 - len(places), self.step + 1) * STEP, places
        ).without_holds()

    def _with_events(self, performance: Performance, releases: Sequence[Input]) -> Performance:
        name, stop = performance.actor.name, self.step * STEP
        log = self._logs.get(name, {}) | ({self.step: list(releases)} if releases else {})
        title = "keys" if performance.actor.behaviour else "steering"
        layer = InputLayer(title, log, stop, self.taken[name] * STEP or None, self.end and stop)
        last = performance.layers[-1] if self._rewriting and performance.layers else None
        if not isinstance(last, InputLayer) or last not in performance.heard or last.end:
            return performance.with_layer(layer)
        start = min(last.start or 0, layer.start or 0) or None
        merged = replace(last, log=layer.over(last.log), start=start, stop=stop)
        return replace(performance, layers=(*performance.layers[:-1], merged))
