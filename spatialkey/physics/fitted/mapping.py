"""Translating between a character's poses and its rig's configurations.

A link's axes are the world's in the stance. A joint's rotation away from the stance, written in
those axes, is its *turn*. Mounts and mirrors vanish from turns, which chain as plain rotations.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Bools, Floats, Ints
from spatialkey.base.compiled import compiled
from spatialkey.base.vectors import (
    UNTURNED,
    UP,
    Quat,
    Vec,
    inverse,
    normalised,
    put,
    quat,
    rotate,
)
from spatialkey.character.kinematics import Armature, place, point, shift, update
from spatialkey.character.mesh import Mesh
from spatialkey.character.pose import Pose
from spatialkey.character.skeleton import Skeleton
from spatialkey.character.skin import SkinPoints, lowest_point


class RigTarget(NamedTuple):
    """A target pose as a configuration of the rig, raised if it was in the floor.

    Attributes:
        place: (3,), the base's pivot, in the rig's units.
        turns: (links, 4), as `Rig` defines them.
        world: (joints, 4, 4), the pose's joint-to-world matrices, not raised.
        chained: (joints + 1, 4), each joint's turn in the world, and then no turn.
        raised: how far, in the rig's units.
        held: how firmly strings hold its feet, from 0 to 1. For that it is left `dip` in the floor.
    """

    pose: Pose
    place: Floats
    turns: Floats
    world: Floats
    chained: Floats
    raised: float
    held: float = 0.0
    dip: float = 0.0


class _Turns(NamedTuple):
    """
    Attributes:
        to_turn: (joints, 4, 4), orthogonal maps from a joint's local quaternion to its turn.
        parent_joints: (links,), the joint of each link's parent, or -1.
        hook: the base's pivot, in the frame of its joint.
    """

    to_turn: Floats
    joints: Ints
    parent_joints: Ints
    tops: Ints
    hook: Vec


@dataclass(frozen=True, eq=False)
class RigMapping:
    """
    Attributes:
        outline: the outermost vertices of each joint.
        joints: (links,), the joint that each link turns.
        parents: (links,), the rig's.
        tops: the joints that move with the base: the pelvis, and those of any other trees.
        hook: (3,), the base's pivot in the stance, in the character's world, metres.
        origin: (3,), the rig's origin in the character's world, on its floor.
        scale: the rig's units in a metre.
    """

    skeleton: Skeleton
    stance: Pose
    outline: Mesh
    joints: Ints
    parents: Ints
    tops: Ints
    hook: Floats
    origin: Floats
    scale: float

    def goal(self, pose: Pose) -> RigTarget:
        armature = Armature.of(self.skeleton, pose)
        hook, turns, chained = _configuration(armature, self._turns)
        place = hook - self.origin
        place[1] += (depth := self._depth(armature.world, pose.morphs))
        return RigTarget(
            pose, place * self.scale, turns, armature.world, chained, depth * self.scale
        )

    def bent(self, goal: RigTarget, turns: Floats, links: Bools) -> Pose:
        """The goal's pose, with only these links as the rig has them. The base is not one."""
        if not links.any():
            return goal.pose
        armature = self._armature(goal)
        _bend(armature, self._turns, goal.turns, np.where(links[:, None], turns, goal.turns))
        return armature.pose(goal.pose.morphs)

    def pose(self, goal: RigTarget, place: Floats, turns: Floats, sunk: float = 0.0) -> Pose:
        """The goal's pose, bent as the rig is, kept out of the floor, and then sunk by metres."""
        armature = self._armature(goal)
        _bend(armature, self._turns, goal.turns, turns)
        hook = place / self.scale + self.origin
        _carry(armature, self._turns, goal.chained, goal.turns, turns, hook)
        if goal.held < 1 and (
            rise := (self._depth(armature.world, goal.pose.morphs) - sunk) * (1 - goal.held)
        ):
            _raise(armature, self.tops, rise)
        return armature.pose(goal.pose.morphs)

    def raised(self, goal: RigTarget, metres: float) -> Pose:
        _raise(armature := self._armature(goal), self.tops, metres)
        return armature.pose(goal.pose.morphs)

    def _armature(self, goal: RigTarget) -> Armature:
        skeleton, pose = self.skeleton, goal.pose
        moving = pose.rotations.copy(), pose.translations.copy()
        return Armature(skeleton.parents, skeleton.mounts, *moving, pose.scales, goal.world.copy())

    def _depth(self, world: Floats, morphs: Floats) -> float:
        """How far the mesh is in the floor, metres."""
        floor, (morphed, reaches) = float(self.origin[1]), self._morphing
        low = lowest_point(self._points, world)
        # Morphs cost more than the skin, and a face's are seldom near the floor.
        if reaches.size and (reach := np.abs(morphs) @ reaches * np.abs(world[:, 1, :3]).max()):
            near = lowest_point(morphed, world) - reach < max(floor, low)
            low = float(self.outline.heights(world, morphs).min()) if near else low
        return max(floor - low, 0.0)

    @cached_property
    def _points(self) -> SkinPoints:
        return SkinPoints.of(self.outline, np.arange(len(self.outline)))

    @cached_property
    def _morphing(self) -> tuple[SkinPoints, Floats]:
        """The vertices that morphs move, and a bound on how far each does, in joints' frames."""
        offsets, binds = self.outline.morph_positions, self.outline.binds[:, :3, :3]
        most = np.abs(offsets.toarray()).max(axis=0) * np.abs(binds).sum(axis=(1, 2)).max()
        return SkinPoints.of(self.outline, np.unique(offsets.indices // 3)), most

    @cached_property
    def _turns(self) -> _Turns:
        world = self.skeleton.world(self.stance)
        left, _, right = np.linalg.svd(self.skeleton.parent_frames(world)[:, :3, :3])
        axes = left @ right
        change = np.tile(np.eye(4), (len(axes), 1, 1))
        # A rotation's axis flips in a mirror.
        change[:, :3, :3] = axes * np.sign(np.linalg.det(axes))[:, None, None]
        undo = quaternions.multiply(np.eye(4), quaternions.inverse(self.stance.rotations)[:, None])
        pelvis = world[self.joints[0]]
        hook = np.linalg.pinv(pelvis[:3, :3]) @ (self.hook - pelvis[:3, 3])
        indices = self.joints, np.append(-1, self.joints[self.parents[1:]]), self.tops
        joints, parent_joints, tops = (np.array(each, np.int64) for each in indices)
        return _Turns(change @ undo.mT, joints, parent_joints, tops, Vec(*hook.tolist()))


@compiled
def _configuration(armature: Armature, mapping: _Turns) -> tuple[Floats, Floats, Floats]:
    """The base's pivot in the character's world, the links' turns, and `RigTarget.chained`."""
    chained, turns = np.empty((len(armature.parents) + 1, 4)), np.empty((len(mapping.joints), 4))
    put(chained, -1, UNTURNED)
    for joint, parent in enumerate(armature.parents):
        put(chained, joint, normalised(quat(chained, parent) * _turn_of(armature, mapping, joint)))
    for link, joint in enumerate(mapping.joints):
        put(turns, link, inverse(quat(chained, mapping.parent_joints[link])) * quat(chained, joint))
    hook = point(armature.world, mapping.joints[0], mapping.hook)
    return np.array((hook.x, hook.y, hook.z)), turns, chained


@compiled
def _bend(armature: Armature, mapping: _Turns, goal: Floats, turns: Floats) -> None:
    for link, joint in enumerate(mapping.joints):
        _add_turn(armature, mapping, joint, inverse(quat(goal, link)) * quat(turns, link))


@compiled
def _carry(
    armature: Armature, mapping: _Turns, chained: Floats, goal: Floats, turns: Floats, hook: Floats
) -> None:
    """Move and turn the tops as the base has moved and turned from its goal."""
    swing, end = quat(turns, 0) * inverse(quat(goal, 0)), Vec(hook[0], hook[1], hook[2])
    start = point(armature.world, mapping.joints[0], mapping.hook)
    for top in mapping.tops:
        was = place(armature.world, top)
        shift(armature, top, end + rotate(swing, was - start) - was)
    for top in mapping.tops[1:]:
        _add_turn(armature, mapping, top, inverse(quat(chained, top)) * swing * quat(chained, top))
    update(armature)


@compiled
def _raise(armature: Armature, tops: Ints, metres: float) -> None:
    for top in tops:
        shift(armature, top, UP * metres)


@compiled
def _turn_of(armature: Armature, mapping: _Turns, joint: int) -> Quat:
    return _mapped(mapping.to_turn[joint], quat(armature.rotations, joint))


@compiled
def _add_turn(armature: Armature, mapping: _Turns, joint: int, further: Quat) -> None:
    turn = _turn_of(armature, mapping, joint) * further
    put(armature.rotations, joint, normalised(_mapped(mapping.to_turn[joint].T, turn)))


@compiled
def _mapped(m: Floats, q: Quat) -> Quat:
    return Quat(
        m[0, 0] * q.x + m[0, 1] * q.y + m[0, 2] * q.z + m[0, 3] * q.w,
        m[1, 0] * q.x + m[1, 1] * q.y + m[1, 2] * q.z + m[1, 3] * q.w,
        m[2, 0] * q.x + m[2, 1] * q.y + m[2, 2] * q.z + m[2, 3] * q.w,
        m[3, 0] * q.x + m[3, 1] * q.y + m[3, 2] * q.z + m[3, 3] * q.w,
    )
