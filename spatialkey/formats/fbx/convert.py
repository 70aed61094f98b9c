"""Converting an FBX scene's nodes and animation to a GLB in metres with Y up."""

import gc
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import ufbx

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, unit
from spatialkey.base.errors import SpatialkeyError, one_line
from spatialkey.base.limits import at_most
from spatialkey.character.character import MAX_JOINTS
from spatialkey.formats.fbx.meshes import MeshConverter, kept
from spatialkey.formats.fbx.reader import REFUSED
from spatialkey.formats.gltf.builder import Builder
from spatialkey.formats.gltf.container import Json

_FRAME_RATE = 30.0
_FREE_BYTES, _BYTES_A_BYTE = 2 << 30, 400


def main(path: str) -> None:
    """FBX on stdin becomes GLB on stdout. It ends the process without freeing anything."""
    gc.disable()
    status, data = 0, sys.stdin.buffer.read()
    _cap_memory(_FREE_BYTES + _BYTES_A_BYTE * len(data))
    try:
        with np.errstate(all="ignore"):  # What is not finite is refused as it is written.
            sys.stdout.buffer.write(convert(data, Path(path)))
    except MemoryError:
        print("it unfolds past the limit for a file of its size", file=sys.stderr)
        status = REFUSED
    except SpatialkeyError as error:
        print(one_line(error), file=sys.stderr)
        status = REFUSED
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _cap_memory(size: int) -> None:
    """ufbx allocates what a file claims, and its binding has no setting against that."""
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > size:
            resource.setrlimit(resource.RLIMIT_DATA, (size, hard))


def convert(data: bytes, path: Path) -> bytes:
    try:
        scene = ufbx.load_memory(
            data,
            inherit_mode_handling=ufbx.InheritModeHandling.COMPENSATE,
            generate_missing_normals=True,
        )
    except Exception as error:  # Its errors share no base class.
        cause = str(error).strip() or type(error).__name__
        raise SpatialkeyError(f"the FBX is damaged or truncated ({cause})") from None
    nodes = kept(kept([scene])[0].nodes)
    builder = Builder({"asset": {"version": "2.0", "generator": "spatialkey"}, "scene": 0})
    for node in nodes:
        builder.append("nodes", _node(node))
    root = next(node.typed_id for node in nodes if node.is_root)
    builder.json["nodes"][root] |= _to_metres_and_y_up(kept([scene.settings])[0])
    bones = [node for node in nodes if node.attrib_type == ufbx.ElementType.BONE]
    at_most(len(bones), MAX_JOINTS, "joints")
    meshes = MeshConverter(builder, bones, path)
    for node in nodes:
        if node.attrib_type == ufbx.ElementType.MESH and node.visible:
            meshes.add(node)
    if bones and "skins" not in builder.json:
        builder.append("skins", {"joints": [bone.typed_id for bone in bones]})
    builder.append("scenes", {"nodes": [root, *meshes.skinned_nodes]})
    for stack in kept(scene.anim_stacks):
        _add_clip(builder, scene, stack, meshes.morphs)
    return builder.glb()


def _node(node: Any) -> Json:
    local = node.local_transform
    entry: Json = {
        "translation": list(local.translation),
        "rotation": unit(np.array(local.rotation)).tolist(),
        "scale": list(local.scale),
    }
    if node.name:
        entry["name"] = node.name
    if children := [child.typed_id for child in kept(node.children)]:
        entry["children"] = children
    return entry


def _to_metres_and_y_up(settings: Any) -> Json:
    axes = settings.axes
    codes = [int(axis) for axis in (axes.right, axes.up, axes.front)]
    known = sorted(code // 2 for code in codes) == [0, 1, 2]
    turn = np.array([np.eye(3)[c // 2] * (1 - 2 * (c % 2)) for c in codes]) if known else np.eye(3)
    mirror = np.array([np.linalg.det(turn), 1, 1])
    return {
        "name": "Scene",
        "rotation": quaternions.from_matrix(turn * mirror).tolist(),
        "scale": (mirror * (settings.unit_meters or 0.01)).tolist(),
    }


def _add_clip(builder: Builder, scene: Any, stack: Any, morphs: dict[int, list[Any]]) -> None:
    """`morphs` has each mesh node's blend channels. What stays at rest gets no keys."""
    anim = kept([stack.anim])[0]
    baked = kept([ufbx.bake_anim(scene, anim, trim_start_time=True, resample_rate=_FRAME_RATE)])[0]
    clip: Json = {"name": stack.name, "channels": [], "samplers": []}

    def add(node: int, path: str, times: Floats, values: Floats) -> None:
        times, first = np.unique(np.maximum(times, 0)[::-1].astype(np.float32), return_index=True)
        values = values[::-1][first]
        clip["channels"].append(
            {"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}}
        )
        output = builder.accessor(values.reshape(-1, 1) if path == "weights" else values)
        clip["samplers"].append(
            {"input": builder.accessor(times[:, None], ranged=True), "output": output}
        )

    for node in kept(baked.nodes):
        for path in ("translation", "rotation", "scale"):
            times, values = _keys(getattr(node, f"{path}_keys"))
            rest = builder.json["nodes"][node.typed_id][path]
            if len(times) and not np.allclose(values, rest, rtol=1e-6, atol=1e-6):
                add(node.typed_id, path, times, unit(values) if path == "rotation" else values)
    percents = {
        element.element_id: _keys(prop.keys)
        for element in kept(baked.elements)
        for prop in kept(element.props)
        if prop.name == "DeformPercent" and len(prop.keys)
    }
    for node, channels in morphs.items():
        if curves := [percents[c.element_id][0] for c in channels if c.element_id in percents]:
            times = np.unique(np.concatenate(curves))
            keys = (
                percents.get(c.element_id, (times[:1], np.array([[100 * c.weight]])))
                for c in channels
            )
            add(
                node,
                "weights",
                times,
                np.column_stack([np.interp(times, t, v[:, 0] / 100) for t, v in keys]),
            )
    if clip["channels"]:
        builder.append("animations", clip)


def _keys(keys: Any) -> tuple[Floats, Floats]:
    listed = kept(keys)
    return np.array([key.time for key in listed]), np.array([key.value for key in listed])
