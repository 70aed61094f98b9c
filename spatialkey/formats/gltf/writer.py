"""Writing performances as the character's own file with more clips."""

from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.names import unused_name
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.formats.gltf.animation import AnimationWriter, WrittenClip
from spatialkey.formats.gltf.builder import Builder, from_character, from_file
from spatialkey.formats.gltf.clips import clip_names
from spatialkey.formats.gltf.container import reading
from spatialkey.formats.gltf.hiding import remove_meshes
from spatialkey.formats.gltf.reader import Source
from spatialkey.formats.gltf.roots import insert_root
from spatialkey.formats.gltf.springs import remove_springs
from spatialkey.formats.keys.baked import BakedClip, Channel, in_blocks
from spatialkey.formats.keys.editable.curves import CurveFitter, Fitting
from spatialkey.formats.keys.tracks import linear_tracks, needed

_SWUNG = 5e-5  # A part of a quaternion.


class _Target(NamedTuple):
    """A channel's node. A pose's values are `unit` times the file's."""

    node: int
    unit: float = 1.0


def write_glb(path: Path, character: Character, poses: Pose, fps: float, name: str) -> str:
    """For frames that are all at hand. Returns the new clip's name."""
    with closing(BakedClip(name, character.rest, fps)) as clip:
        return write_clips(path, character, [clip.filled(in_blocks(poses))])[0].name


def write_clips(
    path: Path,
    character: Character,
    clips: Sequence[BakedClip],
    *,
    hidden: Collection[str] = (),
    fitting: Fitting | None = None,
    always: Collection[Channel] = (),
    progress: Progress = ignore_progress,
) -> list[WrittenClip]:
    """
    Args:
        character: its skeleton may end in roots that its file does not have.
        hidden: the objects of its mesh that are left out.
        fitting: asks for curves through few keys.
        always: channels to key even if they stay at rest.
    """
    with located(character.path):
        if isinstance(source := character.source, Source):
            builder = from_file(source.file)
            targets = _own_targets(builder, character, source, hidden)
            units = {"unit_scale": character.unit_scale, "up": character.up}
            if any(_turns_springs(character, clip) for clip in clips):
                remove_springs(builder.json)
        else:
            builder, joints = from_character(character), range(len(character.skeleton))
            targets = {c: t for j in joints for c, t in _joint_targets(j, j, 1.0, 1.0).items()}
            units = {"unit_scale": 1.0, "up": "y"}
        if not targets:
            raise SpatialkeyError("it shows no joint or morph that a clip could move")
        if isinstance(extras := builder.json["asset"].setdefault("extras", {}), dict):
            extras["spatialkey"] = units

        keyed = {*needed(targets, clips, character.clips), *always} or {next(iter(targets))}
        channels, written = [channel for channel in targets if channel in keyed], []
        fitter = fitting and CurveFitter(character, fitting, _bones(builder, character, targets))
        for clip in clips:
            name = unused_name(clip.name, clip_names(builder.json.get("animations", [])))
            animation = AnimationWriter(builder, name)
            for channel, track in (
                fitter.tracks(clip, channels, progress) if fitter else linear_tracks(clip, channels)
            ):
                animation.add(targets[channel].node, track, targets[channel].unit)
            written.append(WrittenClip(name, animation.keys))
    builder.write(path)
    return written


def _joint_targets(joint: int, node: int, metres: float, scale: float) -> dict[Channel, _Target]:
    units = {"rotations": 1.0, "translations": float(metres), "scales": float(scale)}
    return {Channel.of(kind, joint): _Target(node, unit) for kind, unit in units.items()}


def _own_targets(
    builder: Builder, character: Character, source: Source, hidden: Collection[str]
) -> dict[Channel, _Target]:
    """In a user's file, which is given its new roots and loses its hidden parts."""
    nodes, skeleton, targets = source.nodes, character.skeleton, dict[Channel, _Target]()
    metres = nodes.translation_units * character.unit_scale
    for joint, node in enumerate(nodes.joint_nodes):
        targets |= _joint_targets(joint, node, metres[joint], nodes.scale_units[joint])
    for root in range(len(nodes.joint_nodes), len(skeleton)):
        below = skeleton.children[root]
        with reading("skins"):
            children = [nodes.joint_nodes[joint] for joint in below]
            node = insert_root(builder, source, skeleton.names[root], children)
        targets |= _joint_targets(root, node, metres[below[0]], 1.0)
    objects = zip(character.mesh.objects, nodes.mesh_nodes, strict=False)
    if gone := {node for part, node in objects if part in hidden}:
        with reading("meshes"):
            remove_meshes(builder.json, gone)
    shown = ((node, slots) for node, slots in nodes.morph_slots.items() if node not in gone)
    return targets | {Channel("morphs", slots): _Target(node) for node, slots in shown}


def _turns_springs(character: Character, clip: BakedClip) -> bool:
    """If so, a player's springs would replace that motion, or add to it."""
    spreads = clip.spool.high - clip.spool.low
    turned = (Channel.of("rotations", j) for bone in character.springs for j in bone.turned)
    return any(spreads[channel.columns(clip.rest)].max() > _SWUNG for channel in turned)


def _bones(builder: Builder, character: Character, targets: dict[Channel, _Target]) -> Floats:
    """(joints, 4). Blender measures a bone from its bind pose, and any other object from zero."""
    with reading("skins"):
        skinned = {node for skin in builder.json.get("skins", ()) for node in skin["joints"]}
    nodes = [targets[Channel.of("rotations", j)].node for j in range(len(character.skeleton))]
    bound = (character.bind or character.rest).rotations
    return np.where(np.isin(nodes, list(skinned))[:, None], bound, quaternions.IDENTITY)
