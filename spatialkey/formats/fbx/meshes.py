"""Converting FBX meshes, with their skins, blend shapes and materials."""

import io
import sys
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from spatialkey.base.arrays import Floats, Ints, runs, unit
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.files.reading import file_beside, read_bytes
from spatialkey.base.srgb import to_linear
from spatialkey.character.character import MAX_VERTICES
from spatialkey.formats.gltf.builder import Builder
from spatialkey.formats.gltf.claims import check_morphed
from spatialkey.formats.gltf.container import INDICES, VERTICES, Json
from spatialkey.formats.pictures import open_picture

_MOST_INFLUENCES = 8
_PICTURES = ("PNG", "JPEG", "TGA", "BMP", "TIFF", "WEBP", "DDS")
_KEPT: list[Any] = []


def kept(items: Iterable[Any]) -> list[Any]:
    """The items as a list, never to be freed: ufbx's binding reuses objects after freeing them."""
    _KEPT.extend([items, listed := list(items)])
    return listed


def _matrix(columns: Any) -> Floats:
    return np.vstack([np.array(columns).T, [0, 0, 0, 1]])


def _per_corner(attribute: Any, width: int) -> Floats | None:
    if not kept([attribute])[0].exists or not len(attribute.values):
        return None
    values = np.array(kept(attribute.values)).reshape(-1, width)
    return values[np.array(kept(attribute.indices)).clip(0, len(values) - 1)]


class MeshConverter:
    """
    Attributes:
        skinned_nodes: the nodes that were added for skinned meshes, which glTF wants at the root.
        morphs: the blend channels of each node that has some.
    """

    def __init__(self, builder: Builder, bones: list[Any], path: Path) -> None:
        self._builder, self._bones, self._path = builder, bones, path
        self._materials: dict[int, int] = {}
        self._corners = 0
        self.skinned_nodes: list[int] = []
        self.morphs: dict[int, list[Any]] = {}

    def add(self, node: Any) -> None:
        builder, (mesh,) = self._builder, kept([node.mesh])
        if not mesh.num_triangles:
            return
        self._corners += mesh.num_indices
        if self._corners > 6 * MAX_VERTICES:
            raise SpatialkeyError(f"more than the limit of {MAX_VERTICES:,} vertices")
        # FBX gives each corner of a face its own normal and UV; glTF needs a vertex for each.
        given = {
            "NORMAL": _per_corner(mesh.vertex_normal, 3),
            "TEXCOORD_0": _per_corner(mesh.vertex_uv, 2),
            "COLOR_0": _per_corner(mesh.vertex_color, 4),
        }
        corners = {name: values for name, values in given.items() if values is not None}
        points_of = np.array(kept(mesh.vertex_indices))
        table = np.column_stack([points_of, *corners.values()]).round(6)
        _, firsts, vertex_of = np.unique(table, axis=0, return_index=True, return_inverse=True)
        points = points_of[firsts]
        geometry = _matrix(node.geometry_to_node)
        arrays = {name: values[firsts] for name, values in corners.items()}
        arrays["POSITION"] = (
            np.array(kept(mesh.vertices))[points] @ geometry[:3, :3].T + geometry[:3, 3]
        )
        if "NORMAL" in arrays:
            normals = unit(arrays["NORMAL"] @ np.linalg.pinv(geometry[:3, :3]))
            arrays["NORMAL"] = np.where(np.any(normals, axis=1, keepdims=True), normals, [0, 1, 0])
        if "TEXCOORD_0" in arrays:
            arrays["TEXCOORD_0"] = arrays["TEXCOORD_0"] * [1, -1] + [0, 1]
        if "COLOR_0" in arrays:
            arrays["COLOR_0"] = to_linear(arrays["COLOR_0"][:, :3].clip(0, 1))
        attributes = {
            name: builder.accessor(values, ranged=name == "POSITION", target=VERTICES)
            for name, values in arrays.items()
        }

        holder = node.typed_id
        if skin := self._skin(node, mesh, points, attributes):
            holder = builder.append("nodes", {"name": node.name or "Mesh"} | skin)
            self.skinned_nodes.append(holder)
        entry, targets = self._blend_shapes(mesh, points, geometry, holder)
        entry["primitives"] = [
            {"attributes": attributes, "indices": builder.accessor(indices, "<u4", target=INDICES)}
            | ({"targets": targets} if targets else {})
            | (
                {}
                if material is None
                else {"material": self._material(material, "TEXCOORD_0" in arrays)}
            )
            for material, indices in _triangles(node, mesh, vertex_of.ravel())
        ]
        builder.json["nodes"][holder]["mesh"] = builder.append("meshes", entry)

    def _skin(self, node: Any, mesh: Any, points: Ints, attributes: Json) -> Json:
        deformers = kept(mesh.skin_deformers)
        clusters = [
            c for deformer in deformers[:1] for c in kept(deformer.clusters) if c.num_weights
        ]
        if not clusters:
            return {}
        bones = kept(cluster.bone_node for cluster in clusters)
        to_geometry = np.linalg.pinv(_matrix(node.geometry_to_node))
        binds = {
            b.typed_id: _matrix(c.geometry_to_bone) @ to_geometry
            for b, c in zip(bones, clusters, strict=True)
        }
        weights = np.zeros((mesh.num_vertices, len(binds) + 1), np.float32)
        for bone, cluster in zip(bones, clusters, strict=True):
            weights[kept(cluster.vertices), list(binds).index(bone.typed_id)] = kept(
                cluster.weights
            )
        if (loose := weights.max(axis=1) <= 0).any():  # These stay with the mesh's own node.
            binds.setdefault(node.typed_id, np.eye(4))
            weights[loose, list(binds).index(node.typed_id)] = 1
        for bone in self._bones:  # Bones that move no vertex are joints all the same.
            to_bone = np.linalg.pinv(_matrix(bone.node_to_world))
            binds.setdefault(bone.typed_id, to_bone @ _matrix(node.node_to_world))

        weights = np.pad(weights.clip(0), ((0, 0), (0, _MOST_INFLUENCES)))
        count = 4 if np.count_nonzero(weights, axis=1).max() <= 4 else _MOST_INFLUENCES
        joints = np.argsort(-weights, axis=1, kind="stable")[:, :count]
        shares = np.take_along_axis(weights, joints, axis=1)
        shares /= shares.sum(axis=1, keepdims=True)
        for group in range(count // 4):
            part = np.s_[points, 4 * group : 4 * group + 4]
            attributes[f"JOINTS_{group}"] = self._builder.accessor(
                (joints * (shares > 0))[part], "<u2", target=VERTICES
            )
            attributes[f"WEIGHTS_{group}"] = self._builder.accessor(shares[part], target=VERTICES)
        matrices = np.array(list(binds.values()))
        matrices[:, 3] = (0, 0, 0, 1)
        inverse_binds = self._builder.accessor(matrices.mT.reshape(-1, 16))
        return {
            "skin": self._builder.append(
                "skins", {"joints": list(binds), "inverseBindMatrices": inverse_binds}
            )
        }

    def _blend_shapes(
        self, mesh: Any, points: Ints, geometry: Floats, holder: int
    ) -> tuple[Json, list[Json]]:
        channels = [
            c
            for deformer in kept(mesh.blend_deformers)
            for c in kept(deformer.channels)
            if len(c.keyframes)
        ]
        check_morphed(len(channels) * len(points))
        targets = []
        for shape in kept(channel.target_shape for channel in channels):
            offsets = np.zeros((mesh.num_vertices, 3))
            moved = np.array(kept(shape.offset_vertices), dtype=int)
            values = np.reshape(kept(shape.position_offsets), (-1, 3))
            offsets[moved[moved < len(offsets)]] = values[moved < len(offsets)] @ geometry[:3, :3].T
            targets.append(
                {"POSITION": self._builder.accessor(offsets[points], ranged=True, target=VERTICES)}
            )
        if not channels:
            return {}, []
        self.morphs[holder] = channels
        names = [channel.name for channel in channels]
        return {
            "weights": [channel.weight for channel in channels],
            "extras": {"targetNames": names},
        }, targets

    def _material(self, material: Any, has_uvs: bool) -> int:
        if material.typed_id not in self._materials:
            self._materials[material.typed_id] = self._builder.append(
                "materials", self._converted(material, has_uvs)
            )
        return self._materials[material.typed_id]

    def _converted(self, material: Any, has_uvs: bool) -> Json:
        """FBX does not say which sides are drawn, so both are."""
        pbr, plain = kept([material.pbr, material.fbx])
        alpha, rough = _opacity(pbr, plain), _value(pbr.roughness, 1)[0]
        shines = (_value(pbr.specular_color, 1) * _value(pbr.specular_factor, 1)[0]).max() > 0.1
        base: Json = {
            "baseColorFactor": [*_value(pbr.base_color, 0.7).tolist(), alpha],
            "metallicFactor": _value(pbr.metalness, 0)[0],
            "roughnessFactor": rough if shines else 1,
        }
        entry: Json = {"name": material.name, "pbrMetallicRoughness": base, "doubleSided": True}
        slots = kept([pbr.base_color, pbr.emission_color])
        paint, glow = (kept([slot.texture])[0] if has_uvs else None for slot in slots)
        if paint and (picture := self._picture(paint)):
            base["baseColorTexture"] = self._texture(*picture[:2])
            base["baseColorFactor"] = [1, 1, 1, alpha]
            entry |= {"alphaMode": "MASK"} if picture[2] else {}
        entry |= {"alphaMode": "BLEND"} if alpha < 1 else {}
        strength = _value(pbr.emission_factor, 1)[0]
        if glow and strength and (picture := self._picture(glow)):
            entry["emissiveTexture"] = self._texture(*picture[:2])
            entry["emissiveFactor"] = [strength] * 3
        elif not (glow or paint):  # Over a texture, modellers use it as an ambient light.
            entry["emissiveFactor"] = (strength * _value(pbr.emission_color, 0)).tolist()
        return entry

    def _texture(self, data: bytes, kind: str) -> Json:
        builder = self._builder
        image = builder.append("images", {"bufferView": builder.view(data), "mimeType": kind})
        return {"index": builder.append("textures", {"source": image})}

    def _picture(self, texture: Any) -> tuple[bytes, str, bool] | None:
        """Embedded, or else beside the file: its own path is usually on another machine."""
        name = PureWindowsPath(texture.relative_filename or texture.filename).name
        data = bytes(texture.content or b"")
        for folder in ("", f"{self._path.stem}.fbm/", "textures/", "Textures/"):
            for place in (texture.relative_filename, folder + name):
                try:
                    data = data or read_bytes(file_beside(self._path, place))
                except SpatialkeyError:
                    continue
        try:
            with open_picture(data, _PICTURES) as image:
                has_holes = (
                    image.has_transparency_data
                    and np.array(image.convert("RGBA"))[..., 3].min() < 128
                )
                if image.format in ("PNG", "JPEG"):
                    return data, f"image/{image.format.lower()}", bool(has_holes)
                image.convert("RGBA").save(stream := io.BytesIO(), "PNG")
                return stream.getvalue(), "image/png", bool(has_holes)
        except (OSError, ValueError):
            print(
                f"texture {quoted(name)} is missing, unreadable or too large; drawing without it",
                file=sys.stderr,
            )
            return None


def _value(slot: Any, usual: float) -> Floats:
    """(3,), from 0 to 1. A single number is the first."""
    kept([slot])
    return (
        np.nan_to_num(slot.value_vec4[:3]).clip(0, 1)
        if slot.has_value
        else np.full(3, usual, float)
    )


def _opacity(pbr: Any, plain: Any) -> float:
    """Exporters disagree on what a transparency of 1 means, so it is taken for none."""
    factor = _value(plain.transparency_factor, 0)[0]
    clear = factor if factor < 1 else _value(plain.transparency_color, 0).mean()
    mapped = any(kept([slot.texture])[0] for slot in kept([plain.transparency_color, pbr.opacity]))
    return 1.0 if mapped else float(_value(pbr.opacity, 1 - clear)[0] or 1)


def _triangles(node: Any, mesh: Any, vertex_of: Ints) -> Iterable[tuple[Any, Ints]]:
    """Each material, and its (n, 1) triangle corners. Faces are cut as fans."""
    begins, sizes = np.array([(face.index_begin, face.num_indices) for face in kept(mesh.faces)]).T
    counts = np.maximum(sizes - 2, 0)
    face_of, steps = runs(counts)
    triangles = vertex_of[
        begins[face_of, None] + np.column_stack([0 * steps, steps + 1, steps + 2])
    ]
    materials = kept(node.materials)
    slots = np.array(kept(mesh.face_material) or [0] * len(counts))[face_of]
    for slot in np.unique(slots).tolist():
        yield (
            materials[slot] if slot < len(materials) else None,
            triangles[slots == slot].reshape(-1, 1),
        )
