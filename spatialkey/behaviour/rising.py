"""Carrying out `rise`: a way is found for this body, and its joints' targets follow it."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.step import STEP
from spatialkey.behaviour.actions import Rise
from spatialkey.behaviour.angles import TargetAngles
from spatialkey.physics.planar.rig import PlanarRig
from spatialkey.physics.planar.rising.search import way_through

_GATHERING = 0.4  # Seconds, to come to the first posture.
_ASTRAY = math.radians(45)
# While its pitch is this far from the way's, it goes at this pace, so that it can stop rocking.
_BEHIND, _CAREFUL = math.radians(6), 0.3


@dataclass
class Rising:
    """
    Attributes:
        way: (steps, links) postures. It has none if no way was found.
        along: how many of those it has got through.
    """

    way: Floats
    ticket: int
    along: float = -_GATHERING / STEP

    @classmethod
    def begin(
        cls, rise: Rise, rig: PlanarRig, targets: TargetAngles, side: int, ticket: int, seed: int
    ) -> "Rising":
        keys = np.tile(targets.now(), (len(rise.poses), 1))
        for row, pose in enumerate(rise.poses):
            keys[row:, pose.channels[side]] = pose.values
        keys[:, 0] = rise.pitches
        if len(way := _way(rig, keys.tobytes(), seed)):
            targets.move(np.arange(1, len(rig)), way[0, 1:], ticket, _GATHERING)
        return cls(way, ticket)

    @property
    def has_arrived(self) -> bool:
        return 0 < len(self.way) <= self.along

    def step(self, targets: TargetAngles, pitch: float) -> bool:
        """False once it has arrived or has strayed, and if there is no way."""
        if self.has_arrived or not len(self.way):
            return False
        off = 0.0
        if self.along >= 0:
            posture = self.way[int(self.along)]
            off = abs(math.remainder(posture[0] - pitch, math.tau))
            targets.move(np.arange(1, len(posture)), posture[1:], self.ticket)
        self.along += _CAREFUL if off > _BEHIND else 1
        return off < _ASTRAY


@lru_cache(16)
def _way(rig: PlanarRig, keys: bytes, seed: int) -> Floats:
    return way_through(rig, np.frombuffer(keys).reshape(-1, len(rig)), seed)
