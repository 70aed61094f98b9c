"""A layer that adds a change of pose to whatever is performed under it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths
from spatialkey.character.additive import Addition, added
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import legs_that_reach, stand_as
from spatialkey.character.kinematics import Armature
from spatialkey.character.pose import Pose
from spatialkey.character.standing import settled
from spatialkey.motion.layers.fading import FadingLayer

USUAL_FADE = 0.4
_UNMOVED = 1e-3  # A share of the size, and radians.


@dataclass(frozen=True, eq=False, kw_only=True)
class CorrectionLayer(FadingLayer):
    """
    Attributes:
        pose: its departure from rest is what is added.
        held: the names of the ankles that stay where the performance has them.
    """

    character: Character
    pose: Pose
    held: tuple[str, ...] = ()

    @classmethod
    def at(cls, character: Character, time: float) -> "CorrectionLayer":
        """One that changes nothing yet, and is at its full at that second."""
        feet = tuple(character.joint_names[end] for end in legs_that_reach(character).ends)
        return cls(
            name="correction",
            start=time - USUAL_FADE,
            end=time + USUAL_FADE,
            fade=USUAL_FADE,
            character=character,
            pose=character.rest,
            held=feet,
        )

    def further(self, shown: Pose, wanted: Pose) -> "CorrectionLayer":
        """Where this one gives the pose that is `shown`, the result gives the one `wanted`."""
        character, own = self.character, self.pose
        turns = quaternions.multiply(quaternions.inverse(shown.rotations), wanted.rotations)
        pose = Pose(
            quaternions.multiply(own.rotations, turns),
            own.translations + (wanted.translations - shown.translations),
            own.scales + (wanted.scales - shown.scales),
            own.morphs + (wanted.morphs - shown.morphs),
        )
        before, after = (character.skeleton.world(each) for each in (shown, wanted))
        tilts = lengths(after[:, :3, :3] - before[:, :3, :3]).max(1) / lengths(
            before[:, :3, :3]
        ).max(1)
        moves = np.maximum(lengths(after[:, :3, 3] - before[:, :3, 3]) / character.size, tilts)
        held = tuple(name for name in self.held if moves[character.joint_index(name)] < _UNMOVED)
        return replace(self, pose=settled(character, pose), held=held)

    def applied(self, pose: Pose, share: float) -> Pose:
        character = self.character
        corrected = added(pose, character.rest, [self._addition._replace(share=share)])
        if not self._holds.any():
            return corrected
        armature, plain = (Armature.of(character.skeleton, each) for each in (corrected, pose))
        stand_as(armature, legs_that_reach(character), plain.world, self._holds)
        return armature.pose(corrected.morphs)

    @cached_property
    def _addition(self) -> Addition:
        pose, rest = self.pose, self.character.rest
        channels = ("rotations", "translations", "scales")
        moved = np.hstack([getattr(pose, each) != getattr(rest, each) for each in channels])
        joints, morphs = (
            np.flatnonzero(moved.any(axis=1)),
            np.flatnonzero(pose.morphs != rest.morphs),
        )
        return Addition(self.name, pose, joints, morphs)

    @cached_property
    def _holds(self) -> Floats:
        """For each leg, 1 if its foot is held against what this layer would do to it."""
        character, ends = self.character, legs_that_reach(self.character).ends
        moved = character.skeleton.subtree[np.ix_(self._addition.joints, ends)].any(axis=0)
        return np.array([character.joint_names[end] in self.held for end in ends], float) * moved
