"""A wind-up before fast moves, and an overshoot after.

The pose is pushed away from the one at the cursor's recent and coming places. That is the unsharp
mask of Wang and others' cartoon animation filter, so it does nothing where the cursor holds still.
"""

from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Bools, Floats, Ints
from spatialkey.base.compiled import compiled
from spatialkey.base.vectors import clamp, put, quat, slerp, smoothstep, vec
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character, once_for_each
from spatialkey.character.ik.reaching import legs_that_reach, stand_as
from spatialkey.character.kinematics import Armature
from spatialkey.character.pose import Pose
from spatialkey.control.space import Space
from spatialkey.motion.travel.footfalls import heels_and_balls

# Shares of the size: a foot this near to its standing height is planted, and this far is free.
_PLANTED, _LIFTED = 0.02, 0.08


class _Standing(NamedTuple):
    """
    Attributes:
        joints, heights: (2, legs), each heel and ball, and its height when standing.
        free: (joints,), those that are pushed: not toes, nor legs that could not be planted again.
    """

    joints: Ints
    heights: Floats
    free: Bools
    size: float


@once_for_each
def _standing_of(character: Character) -> _Standing:
    joints, below = heels_and_balls(character), character.skeleton.subtree
    fixed = below[joints[0]].any(axis=0)
    fixed[joints[0]] = False
    hips = [limb.joints[0] for limb in anatomy_of(character).limbs if limb.kind == "leg"]
    if len(hips) > joints.shape[1]:
        fixed |= below[hips].any(axis=0) | below[:, hips].any(axis=1)
    heights = character.joint_positions(character.stance)[joints, 1]
    return _Standing(joints, heights.copy(), ~fixed, float(character.size))


def exaggerated(
    character: Character, space: Space, pose: Pose, around: Floats, amount: float
) -> Pose:
    """`pose` is the space's blend at the cursor, and `around` the cursor's mean place."""
    mean, free = space.blend(space.weights(space.unvaried(around)[0])), _standing_of(character).free
    if space.blend.rings.size:  # Their blend can jump between two places that are near.
        free = free & ~np.isin(np.arange(len(free)), space.blend.rings)
    result = pose.rotations.copy(), pose.translations.copy(), pose.morphs.copy()
    _push(result, (mean.rotations, mean.translations, mean.morphs), free, float(amount))
    return Pose(result[0], result[1], pose.scales, result[2])


def planted_as(character: Character, pose: Pose, plain: Pose) -> Pose:
    """With each foot that is on the floor in the plain pose exactly as it is there."""
    if not (legs := legs_that_reach(character)).joints.size:
        return pose
    armature, world = (
        Armature.of(character.skeleton, pose),
        Armature.of(character.skeleton, plain).world,
    )
    stand_as(armature, legs, world, _plantedness(_standing_of(character), world))
    return armature.pose(pose.morphs)


@compiled
def _push(
    pose: tuple[Floats, Floats, Floats], mean: tuple[Floats, Floats, Floats], free: Bools, by: float
) -> None:
    """No morph passes 0 or 1 further than it did."""
    rotations, translations, morphs = pose
    for joint in range(len(free)):
        if free[joint]:
            put(rotations, joint, slerp(quat(rotations, joint), quat(mean[0], joint), -by))
            own = vec(translations, joint)
            put(translations, joint, own + (own - vec(mean[1], joint)) * by)
    for index, weight in enumerate(morphs):
        pushed = weight + (weight - mean[2][index]) * by
        morphs[index] = clamp(pushed, min(weight, 0.0), max(weight, 1.0))


@compiled
def _plantedness(soles: _Standing, world: Floats) -> Floats:
    shares = np.empty(soles.joints.shape[1])
    for leg in range(len(shares)):
        heel = world[soles.joints[0, leg], 1, 3] - soles.heights[0, leg]
        ball = world[soles.joints[1, leg], 1, 3] - soles.heights[1, leg]
        shares[leg] = 1 - smoothstep(min(heel, ball) / soles.size, _PLANTED, _LIFTED)
    return shares
