"""Points that ride on a world's bodies, and grips that join two of them."""

from dataclasses import dataclass, replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.physics.world import World

# In place of a body's number: the world itself.
FIXED = -1
_UNBREAKABLE = 1e6


@dataclass(frozen=True, eq=False)
class Spot:
    """`local` is (3,), from the link's centre of mass and along its axes. The base is link -1."""

    body: int
    link: int
    local: Floats

    def place(self, world: World) -> Floats:
        centre, turn = frame(world, self.body, self.link)
        return centre + quaternions.rotate(turn, self.local)


def frame(world: World, body: int, link: int) -> tuple[Floats, Floats]:
    """A link's centre of mass and its rotation."""
    if body == FIXED:
        return np.zeros(3), quaternions.IDENTITY
    if link < 0:
        centre, turn = world.call("getBasePositionAndOrientation", body)
    else:
        centre, turn = world.call("getLinkState", body, link, 0, 1)[:2]
    return np.array(centre), np.array(turn)


def spot_at(world: World, body: int, link: int, place: Floats) -> Spot:
    centre, turn = frame(world, body, link)
    return Spot(body, link, quaternions.rotate(quaternions.inverse(turn), place - centre))


class Joint:
    """A ball joint between two spots. It lasts until it is opened or its world is cleared."""

    def __init__(self, world: World, hand: Spot, hold: Spot, force: float = _UNBREAKABLE) -> None:
        self._world, self.hand, self.hold = world, hand, hold
        self._id = world.call(
            "createConstraint",
            *(hand.body, hand.link, hold.body, hold.link),
            *(world.bullet.JOINT_POINT2POINT, (0, 0, 0), hand.local.tolist(), hold.local.tolist()),
        )
        self.move(hold.local, force)

    def move(self, local: Floats, force: float = _UNBREAKABLE) -> None:
        """Move the end that is on the hold."""
        self.hold = replace(self.hold, local=local)
        self._world.call("changeConstraint", self._id, local.tolist(), maxForce=force)

    def open(self) -> None:
        self._world.call("removeConstraint", self._id)


def shove(world: World, body: int, link: int, force: Floats) -> None:
    """Push on a link's centre of mass for the next substep."""
    centre, _ = frame(world, body, link)
    world.call(
        "applyExternalForce", body, link, force.tolist(), centre.tolist(), world.bullet.WORLD_FRAME
    )
