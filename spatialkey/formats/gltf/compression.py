"""Undoing meshopt and Draco compression in place, so that all else sees a plain file."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files import MAX_FILE_BYTES
from spatialkey.character.character import MAX_VERTICES
from spatialkey.formats.gltf.container import (
    COMPONENTS,
    INDICES,
    VERTICES,
    Container,
    Json,
    reading,
)

_MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_DRACO = "KHR_draco_mesh_compression"


def decompress(file: Container) -> None:
    total = 0
    for index, view in enumerate(file.all("bufferViews")):
        with reading(f"bufferViews[{index}]"):
            for name in _MESHOPT:
                if packed := _take_extension(view, name):
                    if (
                        total := total + abs(packed["count"] * packed["byteStride"])
                    ) > MAX_FILE_BYTES:
                        raise SpatialkeyError(f"it unpacks to over {MAX_FILE_BYTES >> 20} MB")
                    view.update(file.add_buffer(_unpack(file, packed)))
    for index, mesh in enumerate(file.all("meshes")):
        with reading(f"meshes[{index}]"):
            for primitive in mesh["primitives"]:
                if packed := _take_extension(primitive, _DRACO):
                    _decode_draco(file, primitive, packed)
    with reading("extensionsUsed"):
        for key in ("extensionsUsed", "extensionsRequired"):
            drop_extensions(file.json, key, *_MESHOPT, _DRACO)


def drop_extensions(document: Json, key: str, *names: str) -> None:
    if kept := [name for name in document.pop(key, ()) if name not in names]:
        document[key] = kept


def _take_extension(holder: Json, name: str) -> Json | None:
    found = holder.get("extensions", {}).pop(name, None)
    if found and not holder["extensions"]:
        del holder["extensions"]
    return found


def _unpack(file: Container, packed: Json) -> bytes:
    import meshopt

    start, stride, count = packed.get("byteOffset", 0), packed["byteStride"], packed["count"]
    data = file.buffer(packed["buffer"])[start : start + packed["byteLength"]]
    kind = None if packed.get("filter", "NONE") == "NONE" else packed["filter"]
    try:
        return meshopt.decode_gltf_buffer(data, count, stride, packed["mode"], kind).tobytes()
    except (RuntimeError, ValueError, AssertionError):
        raise SpatialkeyError("its meshopt data is damaged") from None


def _decode_draco(file: Container, primitive: Json, packed: Json) -> None:
    import DracoPy

    if file.item("accessors", primitive["attributes"]["POSITION"])["count"] > MAX_VERTICES:
        raise SpatialkeyError(f"more than the limit of {MAX_VERTICES:,} vertices")
    data = bytes(file.view(packed["bufferView"]))
    try:
        mesh = DracoPy.decode(data)
    except Exception:  # Its errors share no base class.
        raise SpatialkeyError("its Draco data is damaged") from None
    arrays = {
        name: mesh.get_attribute_by_unique_id(n)["data"] for name, n in packed["attributes"].items()
    }
    # Quantising spoils the sum of the skin weights, which glTF requires to be 1.
    shares = [
        name for name, a in arrays.items() if name.startswith("WEIGHTS_") and a.dtype.kind == "f"
    ]
    total = sum(arrays[name].sum(axis=1, keepdims=True, dtype=float) for name in shares)
    for name, values in arrays.items():
        accessor = file.item("accessors", primitive["attributes"][name])
        _fill(
            file, accessor, values / np.maximum(total, 1e-9) if name in shares else values, VERTICES
        )
    if "indices" in primitive:
        accessor = file.item("accessors", primitive["indices"])
        accessor["componentType"] = 5125
        _fill(file, accessor, np.reshape(mesh.faces, (-1, 1)), INDICES)
        primitive["mode"] = 4


def _fill(file: Container, accessor: Json, values: NDArray[Any], target: int) -> None:
    """Give the accessor a view of its own. Rows are padded to four bytes, as glTF requires."""
    array = np.ascontiguousarray(values, COMPONENTS[accessor["componentType"]]).reshape(
        len(values), -1
    )
    rows = array.view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)))
    view = file.add_buffer(rows.tobytes()) | {"target": target}
    file.json["bufferViews"].append(
        view | {"byteStride": rows.shape[1]} if target == VERTICES else view
    )
    accessor.update(bufferView=len(file.json["bufferViews"]) - 1, byteOffset=0, count=len(array))
    if "min" in accessor:
        accessor.update(min=array.min(axis=0).tolist(), max=array.max(axis=0).tolist())
