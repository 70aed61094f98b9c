"""Steering in a blend space, which is simply asked for the speed and the turn that are wanted."""

import cmath

import numpy as np

from spatialkey.motion.graph.pilot import AIM_AHEAD, Pilot
from spatialkey.motion.transitions.blend_space import BlendSpace
from spatialkey.motion.transitions.player import Player
from spatialkey.motion.transitions.reel import FPS
from spatialkey.motion.transitions.repertoire import Transition

_HALF_LIFE, _TURN_HALF_LIFE = 0.18, 0.06  # Seconds, of a change of speed or style, and of turn.
_AIMING, _BRAKING = 0.4, 0.6  # Seconds in which it would face its way, and stop.
_MOST_TURN = np.radians(150)  # A second.


class BlendPilot(Pilot):
    """
    Attributes:
        style: the one that is wanted.
        dials: a speed and a turn to keep to, in place of the route.
    """

    def __init__(self, player: Player, space: BlendSpace) -> None:
        super().__init__(player, space.pace)
        self._space, self.style = space, space.reels[0].style
        self.dials: tuple[float, float] | None = None
        speed = abs(player.now.reel.travel(player.now.frame, 1)[0]) * FPS
        self._now = np.array([speed, 0.0, self.style])

    def step(self, dt: float) -> None:
        player, kept = (
            self.player,
            0.5 ** (dt / np.array([_HALF_LIFE, _TURN_HALF_LIFE, _HALF_LIFE])),
        )
        wanted = np.array([*(self.dials or self._along_the_route()), self.style])
        self._now = wanted + (self._now - wanted) * kept
        reel, rate, veer = self._space.mix(*self._now.tolist())
        if player.now.reel.name == reel.name:
            player.remix(reel)
        else:
            player.enter(Transition("", None, reel.name), reel=reel)
        player.step(dt * rate, veer / rate, looping=False)

    def _along_the_route(self) -> tuple[float, float]:
        route, player = self.route, self.player
        place = np.array([player.place])
        self.done = float(route.nearest(place, np.array([self.done]), 0.2 * self._size)[0])
        if self.arrived:
            return 0.0, 0.0
        aim = complex(route.at(self.done + AIM_AHEAD * self._size)) - player.place
        off = cmath.phase(aim * cmath.exp(-1j * player.heading))
        speed = min(route.speed, (route.length - self.done) / _BRAKING)
        return speed * max(np.cos(off), 0.35), min(max(off / _AIMING, -_MOST_TURN), _MOST_TURN)
