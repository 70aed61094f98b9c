"""What VRM 0 and VRM 1 add to glTF: humanoid bone roles and named expressions."""

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.formats.gltf.container import Container
from spatialkey.formats.gltf.nodes import Nodes


def read_humanoid(file: Container, nodes: Nodes) -> dict[str, int]:
    """Joints by VRM bone name, such as `leftUpperArm`."""
    extensions = file.json.get("extensions", {})
    new = extensions.get("VRMC_vrm", {}).get("humanoid", {}).get("humanBones", {})
    old = extensions.get("VRM", {}).get("humanoid", {}).get("humanBones", [])
    bones = new or {bone.get("bone", ""): bone for bone in old}
    return {
        role: nodes.joint_of[bone["node"]]
        for role, bone in bones.items()
        if bone.get("node") in nodes.joint_of
    }


def read_expressions(file: Container, nodes: Nodes) -> dict[str, Floats]:
    """Morph weights by expression name. VRM 0 binds meshes and counts in percent."""
    extensions = file.json.get("extensions", {})
    binds: list[tuple[str, int, int, float]] = []
    for group in extensions.get("VRMC_vrm", {}).get("expressions", {}).values():
        for name, expression in group.items():
            for bind in expression.get("morphTargetBinds", ()):
                binds.append((name, bind["node"], bind["index"], bind["weight"]))
    for group in extensions.get("VRM", {}).get("blendShapeMaster", {}).get("blendShapeGroups", ()):
        name = str(group.get("name") or group.get("presetName"))
        for bind in group.get("binds", ()):
            users = [n for n in nodes.morph_slots if file.item("nodes", n)["mesh"] == bind["mesh"]]
            binds += [(name, node, bind["index"], bind["weight"] / 100) for node in users]
    expressions: dict[str, Floats] = {}
    for name, node, index, weight in binds:
        slots = nodes.morph_slots.get(node, range(0))
        if 0 <= index < len(slots) and np.isfinite(weight):
            expressions.setdefault(name, nodes.rest.morphs.copy())[slots[index]] = weight
    return expressions
