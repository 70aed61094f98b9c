"""Pins on the stage: making one where a hand or foot is, and holding it there."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.base.vectors import Quat, Vec
from spatialkey.character.character import Character, once_for_each
from spatialkey.character.ik.reaching import turn_between
from spatialkey.character.kinematics import Armature
from spatialkey.character.pose import Pose
from spatialkey.motion.layers.carry import CarryLayer
from spatialkey.motion.layers.pin import PinLayer, hold, pinnable
from spatialkey.physics.scenery.description import Scenery
from spatialkey.stage.actor import Actor
from spatialkey.stage.inputs import HeldPins
from spatialkey.stage.take import Take


class Anchor(NamedTuple):
    """The frame of a pin, on the stage: a (3,) place and a (4,) rotation."""

    place: Floats
    rotation: Floats

    def on_stage(self, point: Floats) -> Floats:
        return self.place + quaternions.rotate(self.rotation, point)

    def within(self, point: Floats) -> Floats:
        return quaternions.rotate(quaternions.inverse(self.rotation), point - self.place)


def anchors_of(
    actor: Actor, origin: Floats, scenery: Scenery, props: Floats
) -> dict[str | None, Anchor]:
    """By the name of a prop, or None for the actor's own. `props` is as `SceneryState` has it."""
    own = Anchor(origin, quaternions.from_rotvec([0, np.radians(actor.heading), 0]))
    loose = zip(scenery.props, props, strict=True)
    return {None: own, **{prop.name: Anchor(row[:3], row[3:7]) for prop, row in loose}}


def as_it_lies(
    character: Character, pose: Pose, joint: str, anchor: Anchor
) -> tuple[Floats, Floats]:
    """The point and the rotation of a pin that would leave a pose on the stage as it is."""
    world, index = Armature.of(character.skeleton, pose).world, character.joint_index(joint)
    turn = np.array(turn_between(_standing(character), world, index))
    rotation = quaternions.multiply(quaternions.inverse(anchor.rotation), turn)
    return anchor.within(world[index, :3, 3]), rotation


def pinned(
    character: Character,
    pose: Pose,
    pins: HeldPins,
    anchors: dict[str | None, Anchor],
) -> Pose:
    """Each pin has its share. One whose prop is gone does nothing."""
    armature, limbs = Armature.of(character.skeleton, pose), pinnable(character)
    for pin, share in pins:
        if (anchor := anchors.get(pin.prop)) and pin.joint in limbs:
            goal = Vec(*anchor.on_stage(pin.point).tolist())
            rotation = Quat(*quaternions.multiply(anchor.rotation, pin.rotation).tolist())
            hold(armature, *limbs[pin.joint], _standing(character), goal, rotation, share)
    return armature.pose(pose.morphs)


def with_prop_renamed(take: Take, old: str, new: str) -> Take:
    """So that its pins stay on it, and it is still carried."""
    for each in take.performances:
        layers = (
            replace(layer, prop=new)
            if isinstance(layer, PinLayer | CarryLayer) and layer.prop == old
            else layer
            for layer in each.layers
        )
        take = take.with_performance(replace(each, layers=tuple(layers)))
    return take


@once_for_each
def _standing(character: Character) -> Floats:
    return Armature.of(character.skeleton, character.stance).world
