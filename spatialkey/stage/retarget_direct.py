"""A directly driven layer, for another humanoid."""

from dataclasses import replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, Ints, unit
from spatialkey.character.face.namesakes import namesakes_of
from spatialkey.character.humanoid.named_face import NamedFace
from spatialkey.character.humanoid.retarget import Retargeter
from spatialkey.character.humanoid.shapes import shape_movement
from spatialkey.character.pose import CHANNELS, Pose, pick
from spatialkey.motion.layers.direct import DirectLayer, DirectPart, grained
from spatialkey.motion.path import Curve

_BATCH = 512


def retargeted_direct(old: DirectLayer, retargeter: Retargeter) -> DirectLayer:
    source, target, names = retargeter.source, retargeter.target, retargeter.joint_map

    def matching(joints: Ints) -> Ints:
        found = (names.get(source.joint_names[joint]) for joint in joints)
        return np.array([target.joint_index(name) for name in found if name], np.int64)

    morphs = _morph_matrix(old, retargeter)
    used = np.flatnonzero(morphs.any(axis=0))
    part = DirectPart(
        old.part.name, used, matching(old.part.turned), matching(old.part.moved), old.part.replaces
    )
    values = np.zeros((len(old.curve.times), part.width))
    values[:, 0] = old.curve.values[:, 0]
    weights, turns, offsets = part.split(values)
    weights[:] = (old.part.split(old.curve.values)[0] @ morphs[:, used]).clip(-1, 1)
    base = target.rest if part.replaces else pick(retargeter.poses(pick(source.stance, None)), 0)
    for first in range(0, len(values) if len(part.joints) else 0, _BATCH):
        rows = slice(first, first + _BATCH)
        poses = retargeter.poses(_standing(old, old.curve.values[rows]))
        undo = quaternions.inverse(base.rotations[part.turned])
        turns[rows] = quaternions.multiply(undo, poses.rotations[:, part.turned])
        offsets[rows] = poses.translations[:, part.moved] - base.translations[part.moved]
    turns[:] = quaternions.continuous(turns)
    return replace(old, character=target, part=part, curve=Curve(old.curve.times, grained(values)))


def _standing(layer: DirectLayer, values: Floats) -> Pose:
    """Its character, with only its joints' (n, width) values on it."""
    part, stance = layer.part, layer.character.stance
    base = layer.character.rest if part.replaces else stance
    _, turns, offsets = part.split(values)
    arrays = [np.repeat(getattr(stance, each)[None], len(values), 0) for each in CHANNELS]
    arrays[0][:, part.turned] = quaternions.multiply(base.rotations[part.turned], unit(turns))
    arrays[1][:, part.moved] = base.translations[part.moved] + offsets
    return Pose(*arrays)


def _morph_matrix(layer: DirectLayer, retargeter: Retargeter) -> Floats:
    """(its morphs, the target's): what stands for each there, by its name."""
    target, morphs = retargeter.target, layer.part.morphs.tolist()
    matrix, named = np.zeros((len(morphs), len(target.morph_names))), NamedFace(target)
    for name, group in namesakes_of(retargeter.source).items():
        if group[0] in morphs and (movement := shape_movement(target, named, name)):
            matrix[morphs.index(group[0])] = movement.morphs
    return matrix
