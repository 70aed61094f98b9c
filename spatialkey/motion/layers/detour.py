"""A layer that takes a hand or a foot, and its elbow or knee, round something."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.compiled import compiled
from spatialkey.base.vectors import UNTURNED, cross, dot, from_rotvec, inverse, unit, vec
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import Reachers, reach_to
from spatialkey.character.kinematics import Armature, place, turn, update
from spatialkey.character.pose import Pose
from spatialkey.motion.layers.pin import PinLayer, pinnable
from spatialkey.motion.layers.ranged import RangedLayer
from spatialkey.motion.path import Curve


@dataclass(frozen=True, eq=False, kw_only=True)
class DetourLayer(RangedLayer):
    """
    Attributes:
        joint: the name of a wrist or an ankle. One that the character has lost is not moved.
        offsets: (n, 6), evenly over its range: of that joint and of the one above it, in the
            actor's own frame.
    """

    joint: str
    offsets: Floats

    @cached_property
    def _curve(self) -> Curve:
        return Curve(np.linspace(self.start, self.end, len(self.offsets)), self.offsets)

    def applied(self, character: Character, pose: Pose, time: float) -> Pose:
        if (limb := pinnable(character).get(self.joint)) is None:
            return pose
        armature = Armature.of(character.skeleton, pose)
        _go_round(armature, *limb, self._curve.at(time).reshape(2, 3))
        return armature.pose(pose.morphs)

    def shift_at(self, time: float) -> Floats:
        """(3,), of its joint."""
        return self._curve.at(time)[:3]


def diverted(pin: PinLayer, detours: Iterable[DetourLayer], time: float) -> PinLayer:
    """A pin is applied last, so as it fades it would undo its limb's detour, unless it took it."""
    for detour in detours:
        if detour.joint == pin.joint and pin.prop is None and pin.share(time) < 1:
            pin = replace(pin, point=pin.point + detour.shift_at(time))
    return pin


@compiled
def _go_round(armature: Armature, limbs: Reachers, row: int, offsets: Floats) -> None:
    world, (upper, lower, end) = armature.world, limbs.joints[row]
    elbow = place(world, lower) + vec(offsets, 1)
    reach_to(armature, limbs, row, place(world, end) + vec(offsets, 0), UNTURNED)
    update(armature)
    root = place(world, upper)
    axis = unit(place(world, end) - root)
    now, wanted = cross(axis, place(world, lower) - root), cross(axis, elbow - root)
    swivel = from_rotvec(axis * math.atan2(dot(cross(now, wanted), axis), dot(now, wanted)))
    turn(armature, upper, swivel)
    if not limbs.loose[row]:
        turn(armature, end, inverse(swivel))
    update(armature)
