"""What is done to a body's pose before it is shown: limits, collision, pins, rules, springs."""

from collections.abc import Callable

import numpy as np

from spatialkey.character.collision.arms import clear
from spatialkey.character.collision.depth import depths_of
from spatialkey.character.collision.shapes import shapes_of
from spatialkey.character.ik.joint_limits import limit
from spatialkey.character.kinematics import Armature
from spatialkey.character.pose import Pose
from spatialkey.control.layout import Layout
from spatialkey.motion.springs import Springs, has_springs
from spatialkey.stage.actor import Actor


class Finish:
    """A checkpoint is a deep copy of it.

    Attributes:
        swings: whether it has spring bones, and so must be given each step once.
    """

    def __init__(self, actor: Actor) -> None:
        self._springs: Springs | None = None
        self._swinging: object = None
        self.configure(actor)

    def configure(self, actor: Actor) -> None:
        self._actor, physics = actor, actor.physics
        if (swinging := (physics.springs, physics.chains)) != self._swinging:
            self._swinging, self._springs = swinging, None
            self.swings = has_springs(actor.character, *swinging)

    def __call__(
        self,
        pose: Pose,
        target: Pose,
        blended: Pose | None,
        pinned: Callable[[Pose], Pose] | None = None,
    ) -> Pose:
        """`blended` is the layout's pose, if lag or physics may have taken the body from it."""
        layout, physics = self._actor.layout, self._actor.physics
        if layout and blended:
            pose = _as_sound_as(layout, pose, blended)
        pose = self._actor.character.ruled(pinned(pose) if pinned else pose)
        if not self.swings:
            return pose
        if self._springs is None:
            self._springs = Springs(self._actor.character, pose, physics.springs, physics.chains)
        return self._springs.step(pose, target)


def _as_sound_as(layout: Layout, pose: Pose, blended: Pose) -> Pose:
    """No further past its limits, and no deeper in itself, than the blend is."""
    shapes = shapes_of(layout.character) if layout.self_collision else None
    if not (shapes or layout.limits):
        return pose
    skeleton = layout.character.skeleton
    armature, world = Armature.of(skeleton, pose), Armature.of(skeleton, blended).world
    if layout.limits:
        limit(armature, layout.limits.widened(world))
    if shapes:
        clear(armature, shapes, depths_of(world, shapes), np.ones(len(shapes.arms), bool))
    return armature.pose(pose.morphs)
