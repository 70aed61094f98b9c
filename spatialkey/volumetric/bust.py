"""A character's head or upper body alone, held in the middle of the display and facing front."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Bools, Floats, lengths
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.face.head import head_in
from spatialkey.character.mesh import Part
from spatialkey.character.pose import Pose
from spatialkey.character.skeleton import moved
from spatialkey.stage.cameras import ShotSize

_REACH = 0.72  # In heights of the head, from its middle. Long hair is cut there.
_ON_THE_NECK = 0.5  # Of a vertex's weight.


@lru_cache(maxsize=4)
def cropped(character: Character, size: ShotSize) -> Character:
    """With only the triangles that a shot of this size holds; or all, if that would leave none."""
    if size == "full" or not len(character.skeleton):
        return character
    mesh, inside = character.mesh, _held(character, size)
    parts = (Part(p.triangles[inside[p.triangles].all(axis=1)], p.material) for p in mesh.parts)
    mesh = replace(mesh, parts=tuple(part for part in parts if len(part.triangles)))
    return replace(character, mesh=mesh.compacted(), clips=()) if mesh.parts else character


def steadied(character: Character, size: ShotSize, pose: Pose) -> Pose:
    """The head still nods and turns, but the body's travel and heading are taken out."""
    if size == "full" or not len(character.skeleton):
        return pose
    world = character.skeleton.world(pose)
    turn = quaternions.from_rotvec(anatomy_of(character).heading(world) * np.array([0, -1.0, 0]))
    home = _anchor(character, size, character.skeleton.world(character.stance)) * [0, 1, 0]
    shift = home - quaternions.rotate(turn, _anchor(character, size, world))
    return moved(character.skeleton, pose, turn, shift)


def _anchor(character: Character, size: ShotSize, world: Floats) -> Floats:
    pelvis = anatomy_of(character).pelvis
    is_head = size == "face" or pelvis is None
    return head_in(character).place(world) if is_head else world[pelvis, :3, 3]


def _held(character: Character, size: ShotSize) -> Bools:
    """(vertices,)."""
    skeleton, head, anatomy = character.skeleton, head_in(character), anatomy_of(character)
    points, world = character.vertices(character.stance), skeleton.world(character.stance)
    weights = character.mesh.joint_weights(len(skeleton))
    if size == "face":
        near = lengths(points - head.place(world)) < _REACH * head.height
        return near & (weights @ head.joints >= _ON_THE_NECK * head.joints.any())
    above = skeleton.subtree[list(anatomy.spine)].any(axis=0)
    return weights @ above >= _ON_THE_NECK
