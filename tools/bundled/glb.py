"""Encodes a model as binary glTF."""

from __future__ import annotations

import json
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .mesh import Floats
from .model import Model, offset

Json = dict[str, Any]
COMPONENTS = {"uint8": 5121, "uint16": 5123, "float32": 5126}
TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
VERTICES, INDICES = 34962, 34963


class Buffer:
    def __init__(self) -> None:
        self.data = bytearray()
        self.views: list[Json] = []
        self.accessors: list[Json] = []

    def view(self, array: NDArray[Any], target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": array.nbytes}
        self.views.append(view | ({"target": target} if target else {}))
        self.data += array.tobytes() + bytes(-array.nbytes % 4)
        return len(self.views) - 1

    def dense(self, values: NDArray[Any], dtype: str, target: int | None = VERTICES) -> int:
        array = values.astype(dtype)
        return self._accessor(array, {"bufferView": self.view(array, target)})

    def sparse(self, deltas: Floats, smallest: float) -> int:
        """Stores only the rows that reach `smallest`."""
        moves = np.abs(deltas).max(axis=1) >= smallest
        array = np.where(moves[:, None], deltas, 0).astype("float32")
        rows = np.flatnonzero(moves).astype("uint16")
        sparse = {
            "count": len(rows),
            "indices": {"bufferView": self.view(rows), "componentType": COMPONENTS["uint16"]},
            "values": {"bufferView": self.view(array[rows])},
        }
        return self._accessor(array, {"sparse": sparse})

    def _accessor(self, array: NDArray[Any], storage: Json) -> int:
        accessor = {
            "componentType": COMPONENTS[array.dtype.name],
            "type": TYPES[array.shape[1]],
            "count": len(array),
        }
        if array.shape[1] == 3:
            accessor |= {"min": array.min(axis=0).tolist(), "max": array.max(axis=0).tolist()}
        self.accessors.append(accessor | storage)
        return len(self.accessors) - 1


def _primitive(model: Model, buffer: Buffer) -> Json:
    mesh = model.mesh
    nothing = np.zeros(len(mesh.points))
    table = np.column_stack([mesh.weights.get(name, nothing) for name in model.skeleton]).round(5)
    joints = np.argsort(-table, axis=1, kind="stable")[:, :4]
    weights = np.take_along_axis(table, joints, axis=1)
    a, b, c = mesh.points[mesh.faces.T]
    faces = mesh.faces[np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-13]
    primitive = {
        "attributes": {
            "POSITION": buffer.dense(mesh.points, "float32"),
            "NORMAL": buffer.dense(mesh.normals, "float32"),
            "COLOR_0": buffer.dense(mesh.colours.clip(0, 1), "float32"),
            "JOINTS_0": buffer.dense(np.where(weights > 0, joints, 0), "uint8"),
            "WEIGHTS_0": buffer.dense(weights / weights.sum(axis=1, keepdims=True), "float32"),
        },
        "indices": buffer.dense(faces.reshape(-1, 1), "uint16", INDICES),
        "material": 0,
    }
    targets = [
        {
            "POSITION": buffer.sparse(morph.points - mesh.points, 2e-5),
            "NORMAL": buffer.sparse(morph.normals - mesh.normals, 5e-3),
        }
        for morph in model.morphs.values()
    ]
    return primitive | ({"targets": targets} if targets else {})


def _joint_nodes(model: Model) -> list[Json]:
    nodes = []
    for name in model.skeleton:
        node: Json = {"name": name, "translation": offset(model.skeleton, name).round(6).tolist()}
        children = [i for i, (parent, _) in enumerate(model.skeleton.values()) if parent == name]
        nodes.append(node | ({"children": children} if children else {}))
    return nodes


def encode(model: Model) -> bytes:
    buffer = Buffer()
    count = len(model.skeleton)
    mesh: Json = {"name": model.name, "primitives": [_primitive(model, buffer)]}
    if model.morphs:
        mesh["extras"] = {"targetNames": list(model.morphs)}
    unbind = np.tile(np.eye(4).ravel(), (count, 1))
    unbind[:, 12:15] = -np.array([place for _, place in model.skeleton.values()])
    skin = {
        "joints": list(range(count)),
        "skeleton": 0,
        "inverseBindMatrices": buffer.dense(unbind, "float32", None),
    }
    matte = {"metallicFactor": 0.0, "roughnessFactor": 0.85}
    document = {
        "asset": {"version": "2.0", "generator": "spatialkey tools.bundled"},
        "scene": 0,
        "scenes": [{"nodes": [0, count]}],
        "nodes": [*_joint_nodes(model), {"name": model.name, "mesh": 0, "skin": 0}],
        "meshes": [mesh],
        "skins": [skin],
        "materials": [{"name": "matte", "pbrMetallicRoughness": matte}],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.data)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(buffer.data), b"BIN") + buffer.data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
