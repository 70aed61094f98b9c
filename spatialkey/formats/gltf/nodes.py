"""Turning a glTF scene's nodes into a skeleton."""

from collections import Counter
from contextlib import suppress

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.limits import at_most
from spatialkey.base.names import unique_names
from spatialkey.character.character import MAX_JOINTS, MAX_MORPHS
from spatialkey.character.pose import Pose
from spatialkey.character.skeleton import Skeleton, compose
from spatialkey.formats.gltf.container import Container, Json, reading
from spatialkey.formats.gltf.vrma.reader import FaceNodes

_MAX_NODES, _MAX_PARTS = 100_000, 20_000
_CONSTRAINTS = ("roll", "aim", "rotation")


class Nodes:
    """The joints and morphs of a file, and how its nodes map onto them, in the file's units.

    Joints are the nodes that a skin or a clip moves, or that a VRM's table names; in a file with no
    skin, rigid parts are too.
    Each joint's uniform rest scale is folded into what hangs from it, so that all translations are
    in one unit even under an armature that is scaled by 0.01.

    Attributes:
        order: all nodes, depth first.
        parents: of the nodes that have one.
        joint_nodes: each joint's node.
        anchors: for each node, the joint that it moves with (or -1), and its matrix in that joint.
        translation_units, scale_units: (joints,), the file's values times these are a pose's.
        morph_slots: the morph indices of each node that has some.
        mesh_nodes: the nodes that are drawn.
        humanoid: joints by VRM bone name, where the file declares them.
        face: a VRM Animation's, whose morphs start at `first_of_face`.
    """

    def __init__(self, file: Container) -> None:
        self._file, self._nodes = file, file.all("nodes")
        with reading("extensions"):
            self.face = FaceNodes(file)
        if len(self._nodes) > _MAX_NODES:
            raise SpatialkeyError(f"{len(self._nodes)} nodes; the limit is {_MAX_NODES}")
        self.parents = self._find_parents()
        tops = [n for n in range(len(self._nodes)) if n not in self.parents]
        order = self.order = self._descend(tops)
        if len(order) < len(self._nodes):
            raise SpatialkeyError("nodes: a node is its own ancestor")
        with reading("scenes"):
            shown = order
            if file.all("scenes"):
                roots = file.item("scenes", file.json.get("scene", 0)).get("nodes", [])
                shown = self._descend(
                    [root for root in roots if file.item("nodes", root) is not None]
                )
        self.mesh_nodes = [node for node in dict.fromkeys(shown) if "mesh" in self._nodes[node]]
        morphs = self._find_morphs()
        with reading("extensions"):
            declared = self._declared_bones()
        joints = self._find_joints(order, set(shown), set(declared.values()))
        joints -= self.face.nodes - set(declared.values())
        if len(joints) > MAX_JOINTS:
            raise SpatialkeyError(f"{len(joints)} joints; the limit is {MAX_JOINTS}")
        self.joint_nodes = [node for node in order if node in joints]
        self.joint_of = {node: joint for joint, node in enumerate(self.joint_nodes)}
        self.humanoid = {bone: self.joint_of[node] for bone, node in declared.items()}
        self._place(order, morphs)

    def _find_parents(self) -> dict[int, int]:
        parents: dict[int, int] = {}
        for index, node in enumerate(self._nodes):
            with reading(f"nodes[{index}]"):
                for child in node.get("children", ()):
                    self._file.item("nodes", child)
                    if child in parents:
                        raise SpatialkeyError(f"its child nodes[{child}] already has a parent")
                    parents[child] = index
        return parents

    def _descend(self, roots: list[int]) -> list[int]:
        order, pending = list[int](), list(dict.fromkeys(roots))[::-1]
        while pending and len(order) <= 2 * len(self._nodes):
            order.append(pending.pop())
            pending += self._nodes[order[-1]].get("children", [])[::-1]
        return order

    def _find_morphs(self) -> Floats:
        """Name the morphs, and return their rest weights."""
        self.morph_slots: dict[int, range] = {}
        names: list[str] = []
        weights: list[float] = []
        parts = 0
        for node in self.mesh_nodes:
            with reading(f"nodes[{node}]"):
                mesh = self._file.item("meshes", self._nodes[node]["mesh"])
                at_most(parts := parts + len(mesh["primitives"]), _MAX_PARTS, "parts")
                count = max(len(primitive.get("targets", ())) for primitive in mesh["primitives"])
                if len(names) + count > MAX_MORPHS:
                    raise SpatialkeyError(f"more than the limit of {MAX_MORPHS} morphs")
                if not count:
                    continue
                given = (_target_names(mesh) + [""] * count)[:count]
                self.morph_slots[node] = range(len(names), len(names) + count)
                names += [str(name or f"morph_{index}") for index, name in enumerate(given)]
                rest = self._nodes[node].get("weights") or mesh.get("weights") or []
                weights += _finite((rest + [0] * count)[:count], count, "weights").tolist()
        self.morph_names = unique_names([*names, *self.face.names])
        self.first_of_face = len(names)
        return np.append(weights, np.zeros(len(self.face.names)))

    def _declared_bones(self) -> dict[str, int]:
        """Nodes by bone name. VRM 0 lists them; VRM 1 and VRM Animation map them."""
        for extension in ("VRMC_vrm", "VRMC_vrm_animation", "VRM"):
            table = self._file.json.get("extensions", {}).get(extension, {}).get("humanoid", {})
            if bones := table.get("humanBones"):
                if isinstance(bones, list):
                    bones = {bone.get("bone", ""): bone for bone in bones}
                nodes = {str(name): bone.get("node") for name, bone in bones.items()}
                return {name: int(n) for name, n in nodes.items() if n in range(len(self._nodes))}
        return {}

    def _find_joints(self, order: list[int], shown: set[int], declared: set[int]) -> set[int]:
        joints: set[int] = set()
        with reading("skins"):
            used = {self._nodes[n]["skin"] for n in self.mesh_nodes if "skin" in self._nodes[n]}
            skins = [self._file.item("skins", index) for index in used] or self._file.all("skins")
            for node in (node for skin in skins for node in skin["joints"]):
                self._file.item("nodes", node)
                joints.add(node)
        if not joints:
            joints = self._rigid_parts(order)
        with reading("animations"):
            for animation in self._file.all("animations"):
                for target in (channel["target"] for channel in animation["channels"]):
                    moves = target["path"] in ("translation", "rotation", "scale")
                    if moves and target.get("node") in shown:
                        joints.add(target["node"])
        if not (self.mesh_nodes or skins or declared):
            # A bare motion that keys only a few bones: the others are its skeleton too.
            tops = (node for node in order if node not in self.parents)
            for tree in (set(self._descend([top])) for top in tops):
                if 0 < 2 * len(tree & joints) < len(tree) <= MAX_JOINTS:
                    joints |= tree
        for node in shown:  # Both ends of a VRM constraint. Its reader reports what is broken.
            with suppress(LookupError, TypeError, AttributeError):
                kinds = self._nodes[node]["extensions"]["VRMC_node_constraint"]["constraint"]
                ends = {node, *(kinds[k]["source"] for k in kinds.keys() & _CONSTRAINTS)}
                joints |= {end for end in ends if end in shown}
        return joints | declared

    def _rigid_parts(self, order: list[int]) -> set[int]:
        """The meshes and the pivots between them, unless they are the loose parts of a face."""
        parts = set(self.mesh_nodes)
        carried = Counter(self.mesh_nodes)
        for node in reversed(order):
            if node in self.parents and carried[node]:
                carried[self.parents[node]] += carried[node]
        nested = any(carried[node] > 1 for node in parts)
        if len(parts) < 2 or (self.morph_names and not nested):
            return set()
        common = [node for node, count in carried.items() if count == len(parts)]
        innermost = set(common) - {self.parents.get(node) for node in common}
        return parts | innermost | {node for node, count in carried.items() if count < len(parts)}

    def _place(self, order: list[int], morphs: Floats) -> None:
        count = len(self.joint_nodes)
        parents, mounts = np.full(count, -1), np.zeros((count, 4, 4))
        rotations = np.zeros((count, 4))
        translations = np.zeros((count, 3))
        scales = np.zeros((count, 3))
        self.translation_units, self.scale_units = np.ones(count), np.ones(count)
        self.anchors: dict[int, tuple[int, Floats]] = {-1: (-1, np.eye(4))}
        for node in order:
            above, mount = self.anchors[self.parents.get(node, -1)]
            with reading(f"nodes[{node}]"):
                translation, rotation, scale = node_transform(self._nodes[node])
            if (joint := self.joint_of.get(node)) is None:
                self.anchors[node] = (above, mount @ compose(translation, rotation, scale))
                continue
            outer, own = _uniform(np.linalg.det(mount[:3, :3])), _uniform(float(np.prod(scale)))
            parents[joint], mounts[joint] = above, mount @ np.diag([1 / outer] * 3 + [1])
            rotations[joint], translations[joint] = rotation, translation * outer
            scales[joint] = scale / own
            self.translation_units[joint], self.scale_units[joint] = outer, 1 / own
            self.anchors[node] = (joint, np.diag([outer * own] * 3 + [1]))
        names = (str(self._nodes[n].get("name") or f"node_{n}") for n in sorted(self.joint_nodes))
        by_node = dict(zip(sorted(self.joint_nodes), unique_names(names), strict=True))
        self.skeleton = Skeleton(tuple(by_node[n] for n in self.joint_nodes), parents, mounts)
        self.rest = Pose(rotations, translations, scales, morphs)


def node_transform(node: Json) -> tuple[Floats, Floats, Floats]:
    """A node's translation, rotation and scale."""
    if "matrix" in node:
        matrix = _finite(node["matrix"], 16, "matrix").reshape(4, 4).T
        scale = lengths(matrix[:3, :3].T) * [-1 if np.linalg.det(matrix[:3, :3]) < 0 else 1, 1, 1]
        axes = matrix[:3, :3] / np.where(scale == 0, 1, scale)
        return matrix[:3, 3], quaternions.from_matrix(axes), scale
    rotation = _finite(node.get("rotation", quaternions.IDENTITY), 4, "rotation")
    return (
        _finite(node.get("translation", (0, 0, 0)), 3, "translation"),
        unit(rotation) if rotation.any() else quaternions.IDENTITY,
        _finite(node.get("scale", (1, 1, 1)), 3, "scale"),
    )


def _finite(values: object, count: int, what: str) -> Floats:
    array = np.array(values, dtype=float)
    if array.shape != (count,) or not np.all(np.abs(array) < 1e15):
        raise SpatialkeyError(f"its {what} must be {count} finite numbers")
    return array


def _uniform(determinant: float) -> float:
    """The uniform part of a scale. A node scaled to nothing is hidden, not small."""
    return float(np.cbrt(abs(determinant))) if abs(determinant) > 1e-30 else 1.0


def _target_names(mesh: Json) -> list[str]:
    """Most exporters put morph names on the mesh; VRM 0 puts them on each primitive."""
    for holder in (mesh, *mesh["primitives"]):
        extras = holder.get("extras")
        if isinstance(extras, dict) and isinstance(extras.get("targetNames"), list):
            return extras["targetNames"]
    return []
