"""A pose as the root and the humanoid bones of an avatar."""

from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.compiled import compiled
from spatialkey.base.eigen import nearest_rotation
from spatialkey.base.vectors import UNTURNED, inverse, put, quat, rotate, vec
from spatialkey.character.character import Character
from spatialkey.character.humanoid.t_pose import parent_bone
from spatialkey.character.kinematics import Armature, carry, place
from spatialkey.character.pose import Pose
from spatialkey.tracking.streams.avatar import Avatar, reference_of


class _Links(NamedTuple):
    """The first six have a row for each of the avatar's bones; see `Avatar`.

    Attributes:
        joints: the character's that turns it.
        from_t_pose: (bones, 3, 3), the columns that undo that joint's axes in a T-pose, as rows.
        stretches: whether bones are as long as the character's, and not as the avatar's.
        anchors: the two joints whose middle the hips go by. With no hips, there are none.
        scale, lift: the middle is scaled and raised by these.
        reach: (1, 3), from there to the hips in a T-pose.
    """

    joints: Ints
    from_t_pose: Floats
    parents: Ints
    before: Floats
    after: Floats
    offsets: Floats
    t_pose: Floats
    stretches: bool
    anchors: Ints
    scale: float
    lift: float
    reach: Floats


class BoneEncoder:
    """`is_own` says that the avatar is the character. If not, both must have legs."""

    def __init__(self, character: Character, avatar: Avatar, *, is_own: bool) -> None:
        (bones, world, _, legs), self._skeleton = reference_of(character), character.skeleton
        joints = [
            bones[bone if bone in bones else parent_bone(bone, bones)] for bone in avatar.bones
        ]
        anchors, scale, lift = [bones["hips"]] * 2 if "hips" in bones else [], 1.0, 0.0
        reach = np.zeros(3)
        if legs and avatar.legs and not is_own:
            anchors = [bones["leftUpperLeg"], bones["rightUpperLeg"]]
            scale, reach = avatar.legs.length / legs.length, avatar.t_pose[0] - avatar.legs.pelvis
            lift = avatar.legs.ankle_height - scale * (legs.ankle_height + character.floor)
        arrays = (
            avatar.before,
            avatar.after,
            avatar.offsets,
            np.vstack([avatar.t_pose, np.zeros(3)]),
        )
        before, after, offsets, t_pose = (np.array(each, float, order="C") for each in arrays)
        self._links = _Links(
            np.array(joints, np.int64),
            np.array(np.linalg.pinv(world[joints, :3, :3]).mT, order="C"),
            np.array(avatar.parents, np.int64),
            before,
            after,
            offsets,
            t_pose,
            is_own,
            np.array(anchors, np.int64),
            float(scale),
            float(lift),
            reach[None].copy(),
        )
        self.face(0.0)

    def face(self, front: float) -> None:
        """A pose with this heading is to face the audience."""
        self._facing = np.array([quaternions.from_rotvec(np.array([0, -front, 0]))])

    def values(self, pose: Pose, on_root: bool) -> Floats:
        """(1 + bones, 7): the root's place and quaternion, and then each bone's. Left-handed."""
        world = Armature.of(self._skeleton, pose).world
        return _local_bones(world, self._links, self._facing, on_root)


@compiled
def _local_bones(world: Floats, links: _Links, facing: Floats, on_root: bool) -> Floats:
    count, faced = len(links.joints), quat(facing, 0)
    places, turns = np.zeros((count + 1, 3)), np.empty((count + 1, 4))  # The last is the world.
    put(turns, count, UNTURNED)
    for bone, joint in enumerate(links.joints):
        axes = links.from_t_pose[bone]
        x, y = carry(world, joint, vec(axes, 0)), carry(world, joint, vec(axes, 1))
        put(turns, bone, faced * nearest_rotation(x, y, carry(world, joint, vec(axes, 2))))
        put(places, bone, rotate(faced, place(world, joint)))
    sent = np.zeros((count + 1, 7))
    sent[0, 6] = 1.0
    if len(links.anchors):
        middle = rotate(faced, place(world, links.anchors[0]) + place(world, links.anchors[1]))
        put(places, 0, middle * (links.scale / 2) + rotate(quat(turns, 0), vec(links.reach, 0)))
        places[0, 1] += links.lift
        if on_root:
            root = vec(places, 0) - vec(links.t_pose, 0)
            sent[0, 0], sent[0, 1], sent[0, 2] = -root.x, root.y, root.z
            put(places, count, root)
    for bone, parent in enumerate(links.parents):
        undo, before = inverse(quat(turns, parent)), quat(links.before, bone)
        at, q = (
            vec(links.offsets, bone),
            before * undo * quat(turns, bone) * quat(links.after, bone),
        )
        if links.stretches or bone == 0:
            now = rotate(undo, vec(places, bone) - vec(places, parent))
            at += rotate(before, now - vec(links.t_pose, bone) + vec(links.t_pose, parent))
        sent[bone + 1] = -at.x, at.y, at.z, q.x, -q.y, -q.z, q.w
    return sent
