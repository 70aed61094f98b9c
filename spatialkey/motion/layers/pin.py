"""A layer that keeps a hand or a foot at a point, or on a prop."""

from dataclasses import dataclass

from spatialkey.base.arrays import Floats
from spatialkey.base.compiled import compiled
from spatialkey.base.vectors import UNTURNED, Quat, Vec, slerp
from spatialkey.character.character import Character, once_for_each
from spatialkey.character.ik.reaching import (
    Reachers,
    arms_that_reach,
    legs_that_reach,
    reach_to,
    turn_between,
)
from spatialkey.character.kinematics import Armature, place, update
from spatialkey.motion.layers.fading import FadingLayer


@dataclass(frozen=True, eq=False, kw_only=True)
class PinLayer(FadingLayer):
    """All is in the frame of its `prop`, or with none, in its actor's own.

    Attributes:
        joint: the name of a wrist or an ankle. One that the character has lost is not held.
        point: (3,), where that is held.
        rotation: (4,), its turn from how it lies when the character stands.
    """

    joint: str
    point: Floats
    rotation: Floats
    prop: str | None = None


@once_for_each
def pinnable(character: Character) -> dict[str, tuple[Reachers, int]]:
    """Each wrist's and ankle's limb, by its name."""
    return {
        character.joint_names[end]: (limbs, row)
        for limbs in (arms_that_reach(character), legs_that_reach(character))
        for row, end in enumerate(limbs.ends)
    }


@compiled
def hold(
    armature: Armature,
    limbs: Reachers,
    row: int,
    standing: Floats,
    goal: Vec,
    rotation: Quat,
    share: float,
) -> None:
    """`standing` is the `world` of the stance."""
    end = limbs.joints[row, 2]
    own, tilt = place(armature.world, end), rotation * turn_between(armature.world, standing, end)
    reach_to(armature, limbs, row, own + (goal - own) * share, slerp(UNTURNED, tilt, share))
    update(armature)
