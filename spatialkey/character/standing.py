"""Bringing poses to the middle of the stage: facing front, and on the floor."""

import numpy as np

from spatialkey.base import quaternions
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose, pick
from spatialkey.character.skeleton import moved

# A pose this near to facing front, and this near the middle (a share of the size), is left alone.
_NEAR_FRONT = np.radians(20)
_NEAR_MIDDLE = 0.1


def centred(character: Character, poses: Pose) -> Pose:
    """A sequence of poses without their travel and heading."""
    anatomy = anatomy_of(character)
    if anatomy.pelvis is None:
        return poses
    world = character.skeleton.world(poses)
    heading = anatomy.heading(world)
    heading = np.where(np.abs(heading) > _NEAR_FRONT, heading, 0)
    turns = quaternions.from_rotvec(np.outer(-heading, [0, 1, 0]))
    places = quaternions.rotate(turns, world[:, anatomy.pelvis, :3, 3]) * [1, 0, 1]
    at_rest = character.joint_positions(character.rest)[anatomy.pelvis] * [1, 0, 1]
    shifts = at_rest - places
    shifts[np.linalg.norm(shifts, axis=1) < _NEAR_MIDDLE * character.size] = 0
    if not (heading.any() or shifts.any()):
        return poses
    return moved(character.skeleton, poses, turns, shifts)


def standing(character: Character) -> Pose:
    """The character's standing pose, in the middle and facing front."""
    return pick(centred(character, pick(character.stance, None)), 0)


def sole_height(character: Character, pose: Pose) -> float:
    """The height of the lowest point of its legs, if it has any: a sword does not hold it up."""
    skeleton = character.skeleton
    hips = [limb.joints[0] for limb in anatomy_of(character).limbs if limb.kind == "leg"]
    heights = character.vertices(pose)[:, 1]
    on_legs = character.mesh.joint_weights(len(skeleton)) @ skeleton.subtree[hips].any(axis=0) > 0.5
    return float((heights[on_legs] if on_legs.any() else heights).min())


def lowest_at(character: Character, pose: Pose, height: float) -> Pose:
    """The pose raised or lowered until its soles are at `height`."""
    rise = height - sole_height(character, pose)
    return moved(character.skeleton, pose, quaternions.IDENTITY, np.array([0, rise, 0]))
