"""Pulling on a body or a prop with the pointer."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.physics.spots import FIXED, Joint, Spot, frame, spot_at
from spatialkey.physics.world import World

# The pull for each kilogram grows by this many newtons a metre, up to the most.
_STIFFNESS, _MOST = 30.0, 25.0
# The joint's far end is kept this near, which limits the speed that it gives to a light link.
_LEAD = 0.06


@dataclass(frozen=True, eq=False)
class Tug:
    """A spring from a spot to a (3,) goal, as strong as suits the `mass` that it pulls."""

    spot: Spot
    mass: float
    goal: Floats

    def joint(self, world: World) -> Joint:
        """For the next step."""
        gap = self.goal - (place := self.spot.place(world))
        distance = float(lengths(gap))
        end = Spot(FIXED, -1, place + unit(gap) * min(distance, _LEAD))
        return Joint(world, self.spot, end, self.mass * min(_STIFFNESS * distance, _MOST))


def nearest_tug(world: World, links: Iterable[tuple[int, int, float]], place: Floats) -> Tug:
    """`links` are bodies and their links, each with the body's mass."""
    body, link, mass = min(
        links, key=lambda each: float(np.linalg.norm(frame(world, *each[:2])[0] - place))
    )
    return Tug(spot_at(world, body, link, place), mass, place)
