"""How a performance looks from outside: from joint positions and skinned vertices alone."""

from itertools import combinations

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from spatialkey.character.humanoid.bones import humanoid_bones

SIDES = ("left", "right")


def turns_between(a, b):
    """Radians, for arrays of quaternions."""
    a, b = (Rotation.from_quat(np.array(each).reshape(-1, 4)) for each in (a, b))
    return (a.inv() * b).magnitude()


def steepest_pair(space):
    """Radians for each unit of distance, of the joint and the two targets that ask the most."""
    return max(
        turns_between(a.pose.rotations, b.pose.rotations).max()
        / np.linalg.norm(a.position - b.position)
        for a, b in combinations(space.targets, 2)
    )


def fastest_turn(layout, start, end, samples=200):
    """The same, at its highest along a straight stroke."""
    name, cursors = layout.space().name, np.linspace(start, end, samples)
    rotations = np.array([layout.pose({name: cursor}).rotations for cursor in cursors])
    step = np.linalg.norm(cursors[1] - cursors[0])
    return turns_between(rotations[:-1], rotations[1:]).max() / step


def arm_depth(character, pose):
    """Metres: the deepest vertex of a forearm or hand in the hull of the torso, head or a thigh."""
    bones, vertices = humanoid_bones(character), character.vertices(pose)
    owners, _ = character.mesh.strongest_joints(len(character.skeleton))

    def skin(*names):
        return vertices[np.isin(owners, [bones[name] for name in names if name in bones])]

    arms = skin(*(side + part for side in SIDES for part in ("LowerArm", "Hand")))
    solids = [
        skin("hips", "spine", "chest", "upperChest"),
        skin("head"),
        *(skin(side + "UpperLeg") for side in SIDES),
    ]
    planes = [ConvexHull(solid).equations for solid in solids if len(solid) > 3]
    return max(0.0, *(-(arms @ each[:, :3].T + each[:, 3]).max(axis=1).min() for each in planes))


def bends(character, poses, limb):
    """(frames, 2) degrees at each elbow ("Arm") or knee ("Leg"); negative when bent backwards.

    For a character that stands facing +Z with straight limbs, its arms out and its legs down.
    """
    bones, world = humanoid_bones(character), character.skeleton.world(poses)
    standing, angles = character.skeleton.world(character.rest), []
    for side in SIDES:
        end, way = ("Hand", 1) if limb == "Arm" else ("Foot", -1)
        upper, lower, far = (bones[side + part] for part in ("Upper" + limb, "Lower" + limb, end))
        hinge = np.cross(standing[lower, :3, 3] - standing[upper, :3, 3], [0, 0, way])
        axis = world[:, upper, :3, :3] @ np.linalg.solve(standing[upper, :3, :3], hinge)
        axis /= np.linalg.norm(axis, axis=1, keepdims=True)
        first, second = np.diff(world[..., :3, 3][:, [upper, lower, far]], axis=1).swapaxes(0, 1)
        sines = np.vecdot(np.cross(first, second), axis)
        angles.append(np.degrees(np.arctan2(sines, np.vecdot(first, second))))
    return np.column_stack(angles)


def soles(character, poses):
    """For each foot, the (frames, n, 3) lowest vertices of its skin."""
    bones, skeleton = humanoid_bones(character), character.skeleton
    owners = character.mesh.strongest_joints(len(skeleton))[0]
    heights, bone_worlds = character.vertices(character.stance)[:, 1], skeleton.world(poses)
    for side in SIDES:
        foot = np.flatnonzero(skeleton.subtree[bones[side + "Foot"]][owners])
        low = foot[heights[foot] < heights[foot].min() + 0.015 * character.size]
        mesh = character.mesh.subset(low)
        yield np.array([mesh.posed(world, character.rest.morphs) for world in bone_worlds])


def worst_slide(character, poses, touch=0.002):
    """Metres that a sole's point of contact strays in one stay on the floor, at the most."""
    worst = 0.0
    for sole in soles(character, poses):
        lowest, frames = sole[:-1, :, 1].argmin(axis=1), np.arange(len(sole) - 1)
        before, after = sole[frames, lowest], sole[frames + 1, lowest]
        floor = np.median(np.sort(before[:, 1])[: len(before) // 2]) + touch * character.size
        gone = np.zeros(3)
        for start, end in zip(before, after, strict=True):
            gone = gone + (end - start) * [1, 0, 1] if max(start[1], end[1]) < floor else 0 * gone
            worst = max(worst, np.linalg.norm(gone))
    return worst
