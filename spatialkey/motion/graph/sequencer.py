"""Playing a repertoire as it is triggered and steered, a frame of the clips at a time."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.pose import Pose
from spatialkey.motion.graph.blend_pilot import BlendPilot
from spatialkey.motion.graph.cache import graph_of, require_steerable
from spatialkey.motion.graph.pilot import GraphPilot, Pilot, Route
from spatialkey.motion.inputs import FOLLOW, GAIT, PACE, STEER, TRIGGER, WALK, Input
from spatialkey.motion.transitions.match import loop_of
from spatialkey.motion.transitions.player import Player
from spatialkey.motion.transitions.reel import FPS
from spatialkey.motion.transitions.repertoire import Repertoire

_LOOSELY = 0.1  # Steering asks for a direction, and not for a line.
_TINY = 1e-9


class Sequencer:
    """
    Attributes:
        pilot: what chooses the joins while it is steered or follows a path.
        velocity: on the floor, while it is steered.
        gait, style: as they were last asked for.
    """

    def __init__(self, repertoire: Repertoire, place: complex, heading: float) -> None:
        self.player = Player(repertoire, place, heading)
        self.pilot: Pilot | None = None
        self.velocity: complex | None = None
        self.gait = ""
        self.style: float | None = None
        for reel in repertoire.reels:  # So that nothing is worked out in mid-performance.
            loop_of(reel)

    @property
    def under_way(self) -> bool:
        """Whether it has a floor path to finish."""
        return bool(self.pilot and self.velocity is None and not self.pilot.arrived)

    def advance(self, events: Iterable[Input]) -> Pose:
        """Play one frame. An input that these clips cannot obey is passed over."""
        done = 0.0
        for event in events:
            if event.name == TRIGGER and event.values:
                due = min(max(event.values[0], done), 1 / FPS)
                self._play(due - done)
                done = due
            with suppress(SpatialkeyError):
                self._obey(event)
        self._play(1 / FPS - done)
        return self.player.pose

    def _obey(self, event: Input) -> None:
        name, values = event.name, event.values
        if name == TRIGGER:
            self.player.trigger(event.text, np.array(values[1:]) if len(values) == 4 else None)
            self.pilot = self.velocity = None
        elif name == GAIT:
            self._change_gait(event.text, values[0] if values else None)
        elif name == PACE:
            if isinstance(pilot := self._take_over(), BlendPilot):
                pilot.dials, self.velocity = (values[0], np.radians(values[1])), None
        elif name in (STEER, WALK, FOLLOW):
            pilot, (x, z) = self._take_over(), np.reshape(values, (-1, 2)).T
            points = z + 1j * x if name == FOLLOW else np.zeros(0, complex)
            pilot.redirect(
                Route(np.append(self.player.place, points), pilot.pace * (name == FOLLOW))
            )
            self.velocity = (
                None
                if name == FOLLOW
                else complex(z[0], x[0]) * (pilot.pace if name == WALK else 1)
            )
            if isinstance(pilot, BlendPilot):
                pilot.dials = None

    def _change_gait(self, gait: str, style: float | None) -> None:
        """On the way, it goes on along the same route."""
        require_steerable(self.player.repertoire, gait)
        old, changed = self.pilot, gait != self.gait
        self.gait, self.style = gait, self.style if style is None else style
        if old and changed:
            self.pilot = None
            (new := self._take_over()).redirect(replace(old.route, speed=new.pace))
            new.done = old.done
            self.velocity = self.velocity and self.velocity * new.pace / old.pace
        if isinstance(self.pilot, BlendPilot) and self.style is not None:
            self.pilot.style = self.style

    def _take_over(self) -> Pilot:
        if self.pilot is None:
            require_steerable(self.player.repertoire, self.gait)
            if isinstance(node := self.player.repertoire.steered_by(self.gait), tuple):
                self.pilot = GraphPilot(self.player, graph_of(node))
            else:
                self.pilot = pilot = BlendPilot(self.player, node)
                pilot.style = pilot.style if self.style is None else self.style
        self.player.waiting = None
        return self.pilot

    def _play(self, dt: float) -> None:
        if dt < _TINY:
            return
        if self.pilot is None:
            self.player.step(dt)
            return
        if (velocity := self.velocity) is not None:
            ahead = self.player.place + velocity * np.array([0, 10])
            self.pilot.redirect(Route(ahead, abs(velocity), _LOOSELY if velocity else 1))
        self.pilot.step(dt)
