"""Reading a glTF, GLB or VRM file as a character."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from spatialkey.base.errors import SpatialkeyError
from spatialkey.character import upright
from spatialkey.character.character import Character, Up
from spatialkey.character.mannequin import body_joints, mannequin
from spatialkey.character.overrides import Overrides
from spatialkey.formats.gltf import vrm
from spatialkey.formats.gltf.bind_pose import bind_pose
from spatialkey.formats.gltf.claims import check_scene
from spatialkey.formats.gltf.clips import read_clips
from spatialkey.formats.gltf.compression import decompress
from spatialkey.formats.gltf.constraints import read_constraints
from spatialkey.formats.gltf.container import Container, reading
from spatialkey.formats.gltf.meshes import MeshReader
from spatialkey.formats.gltf.nodes import Nodes
from spatialkey.formats.gltf.required import warn_of_required
from spatialkey.formats.gltf.springs import read_springs


@dataclass(frozen=True)
class Source:
    """The file that a character came from, kept so that a take can be added to it."""

    file: Container
    nodes: Nodes


def read_gltf(data: bytes, path: Path, unit_scale: float | None, up: Up | None) -> Character:
    file = Container(data, path)
    decompress(file)
    nodes = Nodes(file)
    with reading("extensions"):
        carriers = vrm.add_carriers(file, nodes)
    skeleton, rest = nodes.skeleton, nodes.rest
    if not len(skeleton) and not nodes.morph_names:
        raise SpatialkeyError("nothing to move: it has no joints, separate parts or morph targets")
    check_scene(file, nodes.mesh_nodes)
    mesh, clips = MeshReader(file, nodes, carriers).read(), read_clips(file, nodes)
    bind = bind_pose(file, nodes)
    file.forget_accessors()
    with reading("extensions"):
        expressions = vrm.read_expressions(file, nodes, carriers)
        overrides = Overrides.of(expressions, vrm.read_rules(file), rest.morphs)
        presets, look_at = vrm.read_presets(file), vrm.read_look_at(file)
    character = Character(
        skeleton,
        mesh,
        nodes.morph_names,
        rest,
        rest,
        clips,
        path,
        humanoid=nodes.humanoid,
        bind=bind,
        expressions=expressions,
        presets=presets,
        look_at=look_at,
        springs=read_springs(file, nodes),
        source=Source(file, nodes),
        constraints=read_constraints(file, nodes),
        overrides=overrides,
    )
    warn_of_required(file)
    with np.errstate(all="ignore"):
        joints = skeleton.positions(rest)
        points = character.vertices(rest) if len(mesh) else joints
    if not len(points) or not (np.all(np.abs(points) < 1e15) and np.all(np.abs(joints) < 1e15)):
        raise SpatialkeyError("its rest pose has no vertices, or is too large to compute")
    if not len(mesh):
        points = joints[body := body_joints(skeleton, joints[None])]
    elif upright.is_bodiless(skeleton.names, joints, points):
        character, points = replace(character, bodiless=True), np.vstack([points, joints])
    size = float(np.ptp(points, axis=0).max())
    stated_scale, stated_up = _stated_units(file)
    up = up or stated_up or upright.guess_up(skeleton.names, joints[None], points[None])
    if not len(mesh):
        vertical = np.eye(3)["xyz".index(up)]
        figure = mannequin(skeleton, skeleton.world(rest), {}, vertical, size or 1.0, body)
        still = sparse.csc_array((3 * len(figure), len(nodes.morph_names)))
        figure = replace(figure, morph_positions=still, morph_normals=still)
        character = replace(character, mesh=figure)
    scale = unit_scale or stated_scale or upright.guess_unit_scale(size, capture=False)
    return upright.stood_up(character, scale, up)


def _stated_units(file: Container) -> tuple[float | None, Up | None]:
    """The units that an exported take was performed in."""
    extras = file.json["asset"].get("extras")
    stated = extras.get("spatialkey") if isinstance(extras, dict) else None
    if not isinstance(stated, dict):
        return None, None
    scale, up = stated.get("unit_scale"), stated.get("up")
    valid = isinstance(scale, int | float) and 1e-12 < scale < 1e12
    return scale if valid else None, up if up in ("y", "z") else None
