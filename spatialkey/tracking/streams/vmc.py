"""The pose and morphs as VMC protocol: Unity's humanoid bones, left-handed, facing +Z."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.compiled import compiled
from spatialkey.base.eigen import nearest_rotation
from spatialkey.base.vectors import UNTURNED, Vec, dot, inverse, put, quat, rotate, vec
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.expressions import Expressions, expression_weights, tabulated
from spatialkey.character.face.namesakes import unrepeated
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.character.kinematics import Armature, carry, place
from spatialkey.character.pose import Pose
from spatialkey.tracking.osc.packets import Template
from spatialkey.tracking.streams.names import preset_of, unity_name

_ROOT = np.array([0.0, 0, 0, 0, 0, 0, 1])


class _Bones(NamedTuple):
    """
    Attributes:
        parents: each bone's nearest ancestor among them. One past the last stands for the world.
        facing: (3, 3), whose rows are the character's left, up and forward.
        from_t_pose: (bones, 3, 3), the inverse of each one's axes in a T-pose.
    """

    joints: Ints
    parents: Ints
    facing: Floats
    from_t_pose: Floats


class VmcEncoder:
    """A VRM's bones are sent as they are. Any other rig's are sent as turns away from a T-pose,
    which is what a normalised avatar takes.
    """

    def __init__(self, character: Character) -> None:
        bones, self._skeleton = humanoid_bones(character), character.skeleton
        joints = np.array(list(bones.values()), np.int64)
        above = self._skeleton.subtree[np.ix_(joints, joints)]
        ranks = (above & ~np.eye(len(bones), dtype=bool)) * (joints[:, None] + 1.0)
        parents = np.vstack([ranks, np.full(len(bones), 0.5)]).argmax(axis=0)
        left = anatomy_of(character).left
        facing = np.array([left, [0, 1, 0], np.cross(left, [0, 1, 0])])
        from_t_pose = np.tile(facing.T, (len(bones), 1, 1))
        if bones and not character.humanoid:
            from_t_pose = np.linalg.pinv(_t_pose(character, bones, facing))
        self._bones = _Bones(joints, parents, facing, np.ascontiguousarray(from_t_pose))
        self._rest_morphs, self._sent = character.rest.morphs, unrepeated(character)
        sent = [character.morph_names[morph] for morph in self._sent]
        expressions, self._table = _expressions(character)
        self._rows = np.array(list(expressions.values()), int)
        self._template = Template(
            [
                ("/VMC/Ext/OK", (1,), 0),
                ("/VMC/Ext/T", (), 1),
                ("/VMC/Ext/Root/Pos", ("root",), 7),
                *(("/VMC/Ext/Bone/Pos", (unity_name(bone),), 7) for bone in bones),
                *(("/VMC/Ext/Blend/Val", (n,), 1) for n in (*sent, *expressions)),
                ("/VMC/Ext/Blend/Apply", (), 0),
            ]
        )

    def datagrams(self, pose: Pose, time: float) -> list[memoryview]:
        weights = expression_weights(self._table, self._rest_morphs, pose.morphs)
        expressions = np.append(weights, 0)[self._rows].clip(0, 1)
        bones = _local_bones(Armature.of(self._skeleton, pose).world, self._bones)
        values = [np.array([time]), _ROOT, bones.ravel(), pose.morphs[self._sent], expressions]
        return self._template.filled(np.concatenate(values))


@compiled
def _local_bones(world: Floats, bones: _Bones) -> Floats:
    """(bones, 7): each one's position and quaternion in its parent's frame, left-handed."""
    count = len(bones.joints)
    places, turns, local = np.zeros((count + 1, 3)), np.empty((count + 1, 4)), np.empty((count, 7))
    put(turns, count, UNTURNED)
    for bone, joint in enumerate(bones.joints):
        axes = bones.from_t_pose[bone].T
        x = _faced(bones.facing, carry(world, joint, vec(axes, 0)))
        y = _faced(bones.facing, carry(world, joint, vec(axes, 1)))
        z = _faced(bones.facing, carry(world, joint, vec(axes, 2)))
        put(turns, bone, nearest_rotation(x, y, z))
        put(places, bone, _faced(bones.facing, place(world, joint)))
    for bone, parent in enumerate(bones.parents):
        undo = inverse(quat(turns, parent))
        at, q = rotate(undo, vec(places, bone) - vec(places, parent)), undo * quat(turns, bone)
        local[bone] = -at.x, at.y, at.z, q.x, -q.y, -q.z, q.w
    return local


@compiled
def _faced(facing: Floats, v: Vec) -> Vec:
    return Vec(dot(vec(facing, 0), v), dot(vec(facing, 1), v), dot(vec(facing, 2), v))


def _t_pose(character: Character, bones: dict[str, int], facing: Floats) -> Floats:
    """(bones, 3, 3): world axes, were the character to stand with arms level and legs straight."""
    skeleton = character.skeleton
    world = facing @ skeleton.world(character.stance)[:, :3]
    for side, outwards in (("left", 1.0), ("right", -1.0)):
        for parts, direction in (
            (("UpperArm", "LowerArm", "Hand"), [outwards, 0, 0]),
            (("UpperLeg", "LowerLeg", "Foot"), [0, -1.0, 0]),
        ):
            chain = [bones[side + part] for part in parts if side + part in bones]
            for joint, end in pairwise(chain):
                along = world[end, :, 3] - world[joint, :, 3]
                turn = quaternions.shortest_arc(along, np.array(direction))
                moved = skeleton.subtree[joint]
                # Only directions are read afterwards, so the pivot does not matter.
                world[moved] = quaternions.to_matrix(turn) @ world[moved]
    for foot in (bones[name] for name in ("leftFoot", "rightFoot") if name in bones):
        level = skeleton.subtree[foot]  # Feet stay flat on the floor.
        world[level] = facing @ skeleton.world(character.stance)[level, :3]
    return world[list(bones.values()), :, :3]


def _expressions(character: Character) -> tuple[dict[str, int], Expressions]:
    """Names to send beside the morphs' own, each with its row in the table, or one past them."""
    morphs, rest = character.morph_names, character.rest.morphs
    offsets = {name: weights - rest for name, weights in character.expressions.items()}
    sources: dict[str, str] = {}
    for name in offsets or morphs:
        if (sent := preset_of(name) or name) not in morphs:
            sources.setdefault(sent, name)
    if not offsets:
        offsets = {name: np.eye(1, len(rest), morphs.index(name))[0] for name in sources.values()}
    names, table = tabulated(offsets)
    rows = {name: row for row, name in enumerate(names)}
    return {sent: rows.get(name, len(rows)) for sent, name in sources.items()}, table
