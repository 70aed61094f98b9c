"""Any humanoid as VRM's bones alone, facing +Z, with every rotation at zero in a T-pose."""

from collections.abc import Mapping

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.face.looking import eye_place
from spatialkey.character.humanoid.t_pose import BONES, TPose, parent_bone
from spatialkey.character.pose import Pose

_ENDS = ("leftHand", "rightHand", "leftFoot", "rightFoot")
_NEAR_PELVIS = 0.35  # In legs' lengths. Players scale travel by the height of the hips.


class Normalised:
    """It has no eyes. A bone that VRM requires, and the character lacks, moves with its parent.

    Attributes:
        bones: parents first.
        parents: the row of each one's, or -1.
        offsets: (bones, 3), from its parent in the T-pose, standing on y = 0.
        eyes: (3,), from the head.
    """

    def __init__(self, character: Character, joints: Mapping[str, int]) -> None:
        self._character, self._t_pose = character, TPose(character, joints)
        t_pose, world = self._t_pose, self._t_pose.world
        ankles = (t_pose.at("leftFoot") + t_pose.at("rightFoot")) / 2
        origin = t_pose.pelvis(world) * [1, 0, 1]
        origin[1] = ankles[1] - t_pose.ankle_height + character.floor
        if character.humanoid:  # Players take a VRM's own rest for its T-pose.
            world, origin = character.skeleton.world(character.rest), np.zeros(3)
            if abs(anatomy_of(character).heading(world)) > np.pi / 2:
                world = np.diag([-1.0, 1, -1, 1]) @ world
        self._floor = np.array([0, 0 if character.humanoid else character.floor, 0])
        pelvis = t_pose.pelvis(world)
        places = {bone: world[j, :3, 3] for bone, j in joints.items() if not bone.endswith("Eye")}
        near = lengths(places["hips"] - pelvis) < _NEAR_PELVIS * t_pose.leg_length
        self._own_hips = bool(character.humanoid or near)
        places["hips"] = places["hips"] if self._own_hips else pelvis
        back = (places["leftUpperArm"] + places["rightUpperArm"]) / 2 - pelvis
        stand_ins = {"spine": pelvis + 0.25 * back, "head": pelvis + 1.25 * back}
        places = stand_ins | {bone: t_pose.at(bone) for bone in _ENDS} | places

        self.bones = [bone for bone in BONES if bone in places]
        self.parents = [-1, *(self.bones.index(parent_bone(b, places)) for b in self.bones[1:])]
        points = np.array([*(places[bone] for bone in self.bones), origin])
        self.offsets = points[:-1] - points[self.parents]
        self.eyes = eye_place(character, world) - places["head"]
        self._joints = [joints[b if b in joints else parent_bone(b, joints)] for b in self.bones]
        self._from_t_pose = np.linalg.pinv(world[self._joints, :3, :3])

    def motion(self, poses: Pose) -> tuple[Floats, Floats]:
        """Each bone's local rotation, (frames, bones, 4), and the place of the hips."""
        world = self._character.skeleton.world(poses)
        turns = quaternions.from_matrix(world[:, self._joints, :3, :3] @ self._from_t_pose)
        undo = quaternions.inverse(turns[:, self.parents])
        undo[:, 0] = quaternions.IDENTITY
        hips = world[:, self._joints[0], :3, 3] if self._own_hips else self._t_pose.pelvis(world)
        return quaternions.multiply(undo, turns), hips - self._floor
