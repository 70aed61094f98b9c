"""The model that a VMC receiver shows. All here is right-handed, and turned to face +Z."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character, once_for_each
from spatialkey.character.face.namesakes import namesakes_of
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.character.humanoid.retarget import require_humanoid
from spatialkey.character.humanoid.t_pose import BONES, TPose
from spatialkey.tracking.streams.names import PRESETS


class Proportions(NamedTuple):
    """In a T-pose. `pelvis` is between the hip joints, and `floor` is under it."""

    length: float
    ankle_height: float
    pelvis: Floats
    floor: Floats


class Reference(NamedTuple):
    """The pose from which a character's turns are counted: a T-pose, if it is a humanoid.

    Attributes:
        bones: joints by name, parents first.
        world: (joints, 4, 4).
        facing: (4, 4), turns the file's own front to +Z.
    """

    bones: dict[str, int]
    world: Floats
    facing: Floats
    legs: Proportions | None


@dataclass(frozen=True, eq=False)
class Avatar:
    """A bone's local rotation is `before * turn * after`, for a turn away from its parent bone.

    Attributes:
        parents: the row of each bone's, or -1.
        before, after: (bones, 4).
        offsets: (bones, 3), each one's local position at rest.
        t_pose: (bones, 3), where each is in a T-pose, standing on the floor.
        legs: in that pose, if it has them.
        presets: for each of VRM 1's that it has, the names to send it under.
        shapes: the other names that it knows.
    """

    bones: tuple[str, ...]
    parents: tuple[int, ...]
    before: Floats
    after: Floats
    offsets: Floats
    t_pose: Floats
    legs: Proportions | None
    presets: Mapping[str, tuple[str, ...]]
    shapes: tuple[str, ...]


def turned_back(heading: float) -> Floats:
    """(4, 4): turns what has this heading to face +Z."""
    matrix = np.eye(4)
    matrix[:3, :3] = quaternions.to_matrix(quaternions.from_rotvec(np.array([0, -heading, 0])))
    return matrix


def own_front(character: Character) -> float:
    """The heading that its file was made to face: a whole number of quarter turns."""
    heading = anatomy_of(character).heading(character.skeleton.world(character.stance))
    return float(np.round(heading / (np.pi / 2)) * np.pi / 2)


@once_for_each
def reference_of(character: Character) -> Reference:
    found, facing = humanoid_bones(character), turned_back(own_front(character))
    bones = {bone: found[bone] for bone in BONES if bone in found}
    world: Floats = facing @ character.skeleton.world(character.stance)
    try:
        require_humanoid(character, bones)
    except SpatialkeyError:
        return Reference(bones, world, facing, None)
    t_pose = TPose(character, bones, as_given=bool(character.humanoid))
    world = world if character.humanoid else t_pose.world  # A VRM's rest is its T-pose.
    pelvis = t_pose.pelvis(world)
    ankles = (t_pose.at("leftFoot") + t_pose.at("rightFoot")) / 2
    floor = np.array([pelvis[0], ankles[1] - t_pose.ankle_height, pelvis[2]])
    floor *= not character.humanoid
    legs = Proportions(t_pose.leg_length, t_pose.ankle_height, pelvis - floor, floor)
    return Reference(bones, world, facing, legs)


def avatar_of(character: Character, *, normalised: bool = False, at_rest: bool = False) -> Avatar:
    """A VRM's bones keep their own axes, unless `normalised`. Any other's have the world's.

    Those have no rotation in a T-pose; or, if `at_rest`, in the file's rest pose.
    """
    (bones, world, facing, legs), skeleton = reference_of(character), character.skeleton
    joints, own_axes = list(bones.values()), bool(character.humanoid) and not normalised
    parents = _in_the_rig(character, joints) if own_axes or at_rest else _in_a_humanoid(list(bones))
    t_pose = world[joints, :3, 3] - (legs.floor if legs else 0)
    before = after = np.tile(quaternions.IDENTITY, (len(joints), 1))
    offsets = _from_parents(t_pose, parents)
    if own_axes:
        rest, axes = character.rest, facing[:3, :3]
        frames = skeleton.parent_frames(skeleton.world(rest))[joints, :3, :3]
        frames = quaternions.from_matrix(axes @ frames @ axes.T)
        own = quaternions.from_matrix(axes @ quaternions.to_matrix(rest.rotations[joints]) @ axes.T)
        before, after = quaternions.inverse(frames), quaternions.multiply(frames, own)
        offsets = rest.translations[joints] @ axes.T
    elif at_rest:
        rested = facing @ skeleton.world(character.rest)[joints]
        after = quaternions.from_matrix(world[joints, :3, :3] @ np.linalg.pinv(rested[:, :3, :3]))
        before = quaternions.inverse(np.vstack([after, quaternions.IDENTITY])[list(parents)])
        offsets = _from_parents(rested[:, :3, 3], parents)
        offsets[0] = t_pose[0]
    return Avatar(tuple(bones), parents, before, after, offsets, t_pose, legs, *_names(character))


def _from_parents(places: Floats, parents: tuple[int, ...]) -> Floats:
    return places - np.vstack([places, np.zeros(3)])[list(parents)]


def _in_the_rig(character: Character, joints: list[int]) -> tuple[int, ...]:
    def above(joint: int) -> int:
        while (joint := int(character.skeleton.parents[joint])) >= 0 and joint not in joints:
            pass
        return joints.index(joint) if joint >= 0 else -1

    return tuple(map(above, joints))


def _in_a_humanoid(bones: list[str]) -> tuple[int, ...]:
    def above(bone: str) -> int:
        while (bone := BONES[bone]) and bone not in bones:
            pass
        return bones.index(bone) if bone else -1

    return tuple(map(above, bones))


def _names(character: Character) -> tuple[dict[str, tuple[str, ...]], tuple[str, ...]]:
    """Some receivers know VRM 0's expressions by their presets, some by their own names."""
    if not character.expressions:
        return {}, tuple(namesakes_of(character))
    is_vrm_0 = bool(own_front(character))
    presets = {
        preset: tuple(dict.fromkeys([PRESETS.get(preset, preset), *[name] * is_vrm_0]))
        for preset, name in character.presets.items()
        if name in character.expressions
    }
    return presets, tuple(n for n in character.expressions if n not in character.presets.values())
