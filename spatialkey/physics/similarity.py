"""The same motion at another size. Under the same gravity, time goes as the root of length."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.physics.scenery.description import Scenery


class Similarity(NamedTuple):
    """Each is the factor by which that kind of quantity grows. Strides go by the `legs`."""

    length: float = 1.0
    legs: float = 1.0

    @property
    def time(self) -> float:
        return float(np.sqrt(self.length))

    @property
    def mass(self) -> float:
        """Forces grow alike."""
        return self.length**3

    @property
    def torque(self) -> float:
        return self.mass * self.length

    @property
    def signals(self) -> Floats:
        """For an angle, a spin, two places, two speeds and two distances."""
        length, speed = self.length, self.length / self.time
        return np.array([1, 1 / self.time, length, length, speed, speed, length, length])

    def scenery(self, old: Scenery) -> Scenery:
        k, mass = self.length, self.mass
        return replace(
            old,
            terrain=tuple(replace(t, top=t.top * k, width=t.width * k) for t in old.terrain),
            props=tuple(
                replace(p, size=p.size * k, place=p.place * k, mass=p.mass * mass)
                for p in old.props
            ),
            bars=tuple(replace(b, places=b.places * k, width=b.width * k) for b in old.bars),
            ropes=tuple(
                replace(r, top=r.top * k, length=r.length * k, mass=r.mass * mass)
                for r in old.ropes
            ),
        )
