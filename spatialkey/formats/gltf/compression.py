"""Undoing meshopt and Draco compression in place, so that all else sees a plain file."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.files.reading import MAX_FILE_BYTES
from spatialkey.base.limits import at_most
from spatialkey.character.character import MAX_VERTICES
from spatialkey.formats.gltf.claims import MAX_TRIANGLES, draco_counts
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
_FREE_BYTES, _BEST_RATIO = 32 << 20, 64
_DRACO_VERTEX, _DRACO_TRIANGLE = 32, 12  # About how many bytes each unpacks to.


class _Room:
    """How many more bytes the file may unpack to."""

    def __init__(self, file: Container) -> None:
        self._file, self._taken = file, 0

    def take(self, claimed: int) -> None:
        self._taken += abs(claimed)
        room = min(_FREE_BYTES + _BEST_RATIO * self._file.stored_bytes, MAX_FILE_BYTES)
        if self._taken > room:
            raise SpatialkeyError(f"it unpacks to over the limit of {room >> 20} MB for its size")


def decompress(file: Container) -> None:
    room = _Room(file)
    for index, view in enumerate(file.all("bufferViews")):
        with reading(f"bufferViews[{index}]"):
            for name in _MESHOPT:
                if packed := _take_extension(view, name):
                    view.update(file.add_buffer(_unpack(file, packed, room)))
    for index, mesh in enumerate(file.all("meshes")):
        with reading(f"meshes[{index}]"):
            for primitive in mesh["primitives"]:
                if packed := _take_extension(primitive, _DRACO):
                    _decode_draco(file, primitive, packed, room)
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


def _unpack(file: Container, packed: Json, room: _Room) -> bytes:
    import meshopt

    start, stride, count = packed.get("byteOffset", 0), packed["byteStride"], packed["count"]
    data = file.buffer(packed["buffer"])[start : start + packed["byteLength"]]
    room.take(int(count) * int(stride))
    kind = None if packed.get("filter", "NONE") == "NONE" else packed["filter"]
    try:
        return meshopt.decode_gltf_buffer(data, count, stride, packed["mode"], kind).tobytes()
    except (RuntimeError, ValueError, AssertionError):
        raise SpatialkeyError("its meshopt data is damaged") from None


def _decode_draco(file: Container, primitive: Json, packed: Json, room: _Room) -> None:
    import DracoPy

    data = bytes(file.view(packed["bufferView"]))
    try:
        vertices, triangles = draco_counts(data)
    except (IndexError, RecursionError):
        raise SpatialkeyError("its Draco data is damaged") from None
    at_most(vertices, MAX_VERTICES, "vertices")
    at_most(triangles, MAX_TRIANGLES, "triangles")
    room.take(_DRACO_VERTEX * vertices + _DRACO_TRIANGLE * triangles)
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
