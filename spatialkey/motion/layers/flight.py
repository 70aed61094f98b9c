"""A layer in which the body flies freely, from its take-off at `start` to its landing at `end`."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, unknown
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import legs_that_reach, stand_as
from spatialkey.character.kinematics import Armature
from spatialkey.character.pose import Pose
from spatialkey.character.skeleton import moved
from spatialkey.motion.layers.ranged import RangedLayer

Spin = Literal["flip", "twist", "cartwheel"]
MOST_TURNS, SHORTEST_FLIGHT, LONGEST_FLIGHT = 5, 0.1, 6.0


@dataclass(frozen=True, eq=False, kw_only=True)
class FlightLayer(RangedLayer):
    """Its length sets its height, as gravity does.

    Attributes:
        turns: whole ones. Above 0, a flip is forward, and a twist or a cartwheel to the left.
    """

    turns: int = 0
    spin: Spin = "flip"

    def __post_init__(self) -> None:
        if not SHORTEST_FLIGHT - 1e-9 <= self.end - self.start <= LONGEST_FLIGHT:
            raise SpatialkeyError(f"a flight lasts {SHORTEST_FLIGHT} to {LONGEST_FLIGHT:g} seconds")
        if self.turns not in range(-MOST_TURNS, MOST_TURNS + 1):
            raise SpatialkeyError(
                f"turns must be a whole number from {-MOST_TURNS} to {MOST_TURNS}"
            )
        if self.spin not in get_args(Spin):
            raise unknown("spin", self.spin, get_args(Spin))


class Flying(NamedTuple):
    """How a flight turns and then shifts the whole body at one moment.

    Attributes:
        planted: for each leg, how far its foot stays as it was; None in the air.
    """

    turn: Floats
    shift: Floats
    planted: Floats | None

    def applied(self, character: Character, pose: Pose) -> Pose:
        skeleton, flown = character.skeleton, moved(character.skeleton, pose, self.turn, self.shift)
        if self.planted is None:
            return flown
        armature, legs = Armature.of(skeleton, flown), legs_that_reach(character)
        stand_as(armature, legs, Armature.of(skeleton, pose).world, self.planted)
        return armature.pose(pose.morphs)
