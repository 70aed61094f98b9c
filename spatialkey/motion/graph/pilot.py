"""Steering along a motion graph: a beam search picks the joins, and a gentle turn does the rest."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from spatialkey.base.arrays import Floats
from spatialkey.motion.graph.graph import Graph
from spatialkey.motion.transitions.player import Player
from spatialkey.motion.transitions.reel import BLEND, FPS, Places
from spatialkey.motion.transitions.repertoire import Transition

_STRIDE = BLEND / FPS
_DEPTH, _BEAM = 7, 160
_MOST_VEER = np.radians(90)  # A second, at the usual pace.
_VEER_SECONDS = 0.3
# In character sizes.
AIM_AHEAD, _ARRIVED = 0.35, 0.15
# What a stride costs: for each size off the route or behind on it, for facing away, for a join.
_ASTRAY, _LATE, _ASKEW, _JOIN, _UNLIKE = 4.0, 0.6, 0.45, 0.1, 2.0
_ALOFT = 0.3  # So that it does not hop where it could walk.


@dataclass(frozen=True, eq=False)
class Route:
    """A line on the floor, to travel at `speed` metres a second. One point means stay there.

    `strictness` is how much it matters to keep to the line, and not just to go its way.
    """

    points: Places
    speed: float
    strictness: float = 1.0

    @cached_property
    def distances(self) -> Floats:
        return np.concatenate([[0], np.cumsum(np.abs(np.diff(self.points)))])

    @property
    def length(self) -> float:
        return float(self.distances[-1])

    def at(self, distance: ArrayLike) -> Places:
        return np.asarray(np.interp(np.asarray(distance), self.distances, self.points))

    def nearest(self, places: Places, done: Floats, reach: float) -> Floats:
        """How far along it each place is, looking only a little past `done`, so it may cross."""
        tries = np.minimum(done[:, None] + np.linspace(0, reach, 16), self.length)
        best = np.abs(self.at(tries) - places[:, None]).argmin(axis=1)
        return np.asarray(tries[np.arange(len(tries)), best])


class Pilot(ABC):
    """
    Attributes:
        done: metres of the route that lie behind.
        pace: its usual speed, in metres a second.
    """

    def __init__(self, player: Player, pace: float) -> None:
        self.player, self.pace, self.done = player, pace, 0.0
        self.route = Route(np.array([player.place]), 0.0)
        self._size = player.repertoire.character.size

    @property
    def arrived(self) -> bool:
        return self.route.length - self.done < _ARRIVED * self._size

    def redirect(self, route: Route) -> None:
        self.route, self.done = route, 0.0

    @abstractmethod
    def step(self, dt: float) -> None: ...


class GraphPilot(Pilot):
    def __init__(self, player: Player, graph: Graph) -> None:
        super().__init__(player, graph.pace)
        self.graph, self._was_at = graph, player.place
        self._due = self._veer = self._stalled = 0.0

    def step(self, dt: float) -> None:
        player = self.player
        while dt > 1e-9:
            if self._due < 1e-9:
                self._choose()
                self._due = _STRIDE
            part, place = min(dt, self._due, 1 / FPS), np.array([player.place])
            done = self.route.nearest(place, np.array([self.done]), 0.2 * self._size)
            shift = self.graph.shifts[[self.graph.node(player.now.reel, player.now.frame)]]
            wanted = self._turn(place, np.array([player.heading]), shift, done)[0] / _STRIDE
            self._veer += (wanted - self._veer) * (1 - 0.5 ** (4 * part / _VEER_SECONDS))
            player.step(part, self._veer, looping=False)
            self.done, self._due, dt = float(done[0]), self._due - part, dt - part

    def _turn(self, places: Places, headings: Floats, shifts: Places, done: Floats) -> Floats:
        """The turn to add over a stride, towards the route ahead. Standing still adds none."""
        aims = self.route.at(done + AIM_AHEAD * self._size) - places
        errors = np.angle(aims * np.conj(shifts * np.exp(1j * headings)))
        moving = np.minimum(np.abs(shifts) / (self.graph.pace * _STRIDE), 1)
        most = _MOST_VEER * _STRIDE * moving * np.minimum(np.abs(aims) / (0.2 * self._size), 1)
        return np.asarray(np.clip(errors * _STRIDE / _VEER_SECONDS, -most, most))

    def _choose(self) -> None:
        graph, player = self.graph, self.player
        # Setting off may mean straying, so the longer it stands about, the less that counts.
        slow = abs(player.place - self._was_at) < 0.3 * min(self.route.speed, graph.pace) * _STRIDE
        self._stalled = self._stalled + 1 if slow and not self.arrived else 0.8 * self._stalled
        self._was_at = player.place
        now = player.now.reel, player.now.frame
        node = graph.node(*now) if graph.has(now[0]) else -1
        inside = node >= 0 and np.isfinite(graph.costs[node]).any()
        chosen = self._search(node) if inside else graph.way_in(*now)
        if chosen != node:
            reel, frame = graph.frame(chosen)
            player.enter(Transition("", None, reel.name), frame)

    def _search(self, node: int) -> int:
        """The first option on the cheapest way through the next few strides."""
        graph, route, size = self.graph, self.route, self._size
        nodes, firsts, totals = np.array([node]), np.array([node]), np.zeros(1)
        places, headings = np.array([self.player.place], complex), np.array([self.player.heading])
        done, patience = np.array([self.done]), 1 / (1 + self._stalled)
        for depth in range(_DEPTH):
            rows, columns = np.nonzero(np.isfinite(graph.costs[nodes]))
            left, entered = nodes[rows], graph.options[nodes[rows], columns]
            shifts = (graph.shifts[left] + graph.shifts[entered]) / 2
            veers = self._turn(places[rows], headings[rows], shifts, done[rows])
            places = places[rows] + shifts * np.exp(1j * (headings[rows] + veers / 2))
            headings = headings[rows] + (graph.turns[left] + graph.turns[entered]) / 2 + veers
            done = route.nearest(places, done[rows], 0.6 * size)
            due = min(self.done + route.speed * _STRIDE * (depth + 1), route.length)
            onward = route.at(done + AIM_AHEAD * size) - route.at(done)
            totals = (
                totals[rows]
                + _ASTRAY * route.strictness * patience * np.abs(places - route.at(done)) / size
                + _LATE * np.abs(done - due) / size
                + _ASKEW * (np.abs(onward) - (onward * np.exp(-1j * headings)).real) / size
                + _ALOFT * patience * graph.aloft[entered]
                + patience * (_JOIN * (columns > 0) + _UNLIKE * graph.costs[left, columns])
            )
            firsts = entered if depth == 0 else firsts[rows]
            kept = np.argsort(totals, kind="stable")[:_BEAM]
            nodes, firsts, totals = graph.after[entered[kept]], firsts[kept], totals[kept]
            places, headings, done = places[kept], headings[kept], done[kept]
        return int(firsts[0])
