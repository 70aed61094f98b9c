"""A glTF file's JSON, buffers and accessors, with every index and length checked."""

import base64
import binascii
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.files.reading import decode_text, file_beside, read_bytes
from spatialkey.base.json_text import parse_json
from spatialkey.base.limits import Budget

Json = dict[str, Any]

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
VERTICES, INDICES = 34962, 34963  # What a buffer view is for.
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_BUFFER_SUFFIXES = (".bin", ".glbin", ".glbuf")
LARGEST = 1e15
_MOST_CHUNKS = 16


@contextmanager
def reading(place: str) -> Iterator[None]:
    """Name the place in errors, and report JSON of the wrong shape as a fault in the file."""
    with located(place):
        try:
            yield
        except SpatialkeyError:
            raise
        except KeyError as error:
            raise SpatialkeyError(f"{quoted(error.args[0])} is missing or unknown") from None
        except (TypeError, ValueError, IndexError, AttributeError, OverflowError) as error:
            raise SpatialkeyError(f"not valid glTF ({error})") from None


class Container:
    """
    Attributes:
        stored_bytes: of the file, and of those that it names, as far as they have been read.
        file_bytes: the same, and what has been unpacked.
    """

    def __init__(self, data: bytes, path: Path) -> None:
        self.path = path
        text, self._binary = _chunks(data) if data[:4] == b"glTF" else (data, None)
        self.json: Json = parse_json(decode_text(text), make_float=_whole_if_it_is)
        self._buffers: dict[int, bytes] = {}
        self._accessors: dict[int, Floats] = {}
        self._files: dict[Path, bytes] = {}
        self.stored_bytes = self.file_bytes = len(data)
        self.budget = Budget(len(data))
        with reading("asset"):
            if not (version := str(self.json["asset"]["version"])).startswith("2."):
                raise SpatialkeyError(f"this is glTF {quoted(version)}; only 2.0 can be read")

    def all(self, kind: str) -> list[Json]:
        items = self.json.get(kind, [])
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise SpatialkeyError(f'"{kind}" must be a list of objects')
        return items

    def item(self, kind: str, index: object) -> Json:
        items = self.json.get(kind, [])
        if type(index) is not int or not 0 <= index < len(items):
            raise SpatialkeyError(f"{kind}[{index}] does not exist")
        return items[index]

    def resource(self, uri: str, buffer_length: int | None = None) -> bytes:
        """A data URI's bytes, or those of a file under the character's folder."""
        if uri.startswith("data:"):
            try:
                return base64.b64decode(uri.partition(",")[2])
            except binascii.Error:
                raise SpatialkeyError("its embedded data is damaged") from None
        with located(quoted(uri)):
            try:
                file = file_beside(self.path, uri)  # Not all exporters escape.
            except SpatialkeyError:
                file = file_beside(self.path, unquote(uri))
            if buffer_length is not None:
                self._require_own(file, buffer_length)
            if file not in self._files:
                self._files[file] = read_bytes(file)
                self.stored_bytes += len(self._files[file])
                self._count(self._files[file])
        return self._files[file]

    def _require_own(self, file: Path, length: int) -> None:
        """An export copies buffers whole, and any file at all would pass for one."""
        if file.suffix.lower() not in _BUFFER_SUFFIXES:
            raise SpatialkeyError(f"a buffer's name must end in {', '.join(_BUFFER_SUFFIXES)}")
        if file.stem != self.path.stem and (size := file.stat().st_size) > length + 3:
            raise SpatialkeyError(f"it has {size} bytes and not {length}, so it is another's file")

    def _count(self, data: bytes) -> None:
        self.file_bytes += len(data)
        self.budget.earn(len(data))

    def add_buffer(self, data: bytes) -> Json:
        """Hold decoded data, and return the fields of a view of all of it."""
        self.json["buffers"].append({"byteLength": len(data)})
        self._buffers[index := len(self.json["buffers"]) - 1] = data
        self._count(data)
        return {"buffer": index, "byteOffset": 0, "byteLength": len(data)}

    def buffer(self, index: int) -> bytes:
        entry = self.item("buffers", index)
        if index not in self._buffers:
            with reading(f"buffers[{index}]"):
                data = self._binary
                if "uri" in entry:
                    data = self.resource(entry["uri"], int(entry["byteLength"]))
                if data is None or len(data) < entry["byteLength"]:
                    raise SpatialkeyError(
                        f"it has {len(data or b'')} of its {entry['byteLength']} bytes;"
                        " is the file truncated?"
                    )
            self._buffers[index] = data
        return self._buffers[index]

    def view(self, index: int) -> memoryview:
        entry = self.item("bufferViews", index)
        data = memoryview(self.buffer(entry["buffer"]))
        start, length = entry.get("byteOffset", 0), entry["byteLength"]
        if start < 0 or length < 0 or start + length > len(data):
            raise SpatialkeyError(f"bufferViews[{index}] runs past the end of its buffer")
        return data[start : start + length]

    def image(self, index: int) -> bytes:
        entry = self.item("images", index)
        return (
            self.resource(entry["uri"]) if "uri" in entry else bytes(self.view(entry["bufferView"]))
        )

    def floats(self, index: int, *widths: int, count: int | None = None) -> Floats:
        """(count, width), finite, and scaled if the accessor is normalised."""
        entry = self.item("accessors", index)
        with reading(f"accessors[{index}]"):
            if WIDTHS[entry["type"]] not in widths:
                raise SpatialkeyError(f"it has the wrong type, {entry['type']}")
            if count is not None and entry["count"] != count:
                raise SpatialkeyError(f"it has {entry['count']} entries, not {count}")
            if index not in self._accessors:
                self._accessors[index] = self._decode(entry)
        return self._accessors[index]

    def indices(self, index: int, width: int, below: int, count: int | None = None) -> Ints:
        """(count, width) whole numbers, each less than `below`."""
        values = self.floats(index, width, count=count)
        if values.size and (values.min() < 0 or values.max() >= below):
            raise SpatialkeyError(f"accessors[{index}] has an index outside 0 to {below - 1}")
        return values.astype(np.int32)

    def forget_accessors(self) -> None:
        self._accessors.clear()

    def _decode(self, entry: Json) -> Floats:
        count, width, component = entry["count"], WIDTHS[entry["type"]], entry["componentType"]
        if "bufferView" in entry:
            values = self._array(entry, component, count, width)
        elif 0 <= count <= self.file_bytes:
            self.budget.check(count * width)
            values = np.zeros((count, width))
        else:
            raise SpatialkeyError(f"it claims {count} entries, more than the file has bytes")
        if patch := entry.get("sparse"):
            rows = self._array(
                patch["indices"], patch["indices"]["componentType"], patch["count"], 1
            )
            values[rows[:, 0].astype(int)] = self._array(
                patch["values"], component, len(rows), width
            )
        if not -LARGEST < values.min(initial=0) <= values.max(initial=0) < LARGEST:
            wrong = np.argmin((np.abs(values) < LARGEST).all(axis=1))
            raise SpatialkeyError(f"entry {wrong} is NaN, infinite or past {LARGEST:g}")
        if entry.get("normalized") and component != 5126:
            values = np.maximum(values / np.iinfo(COMPONENTS[component]).max, -1)
        return values

    def _array(self, entry: Json, component: int, count: int, width: int) -> Floats:
        data, kind = self.view(entry["bufferView"]), np.dtype(COMPONENTS[component])
        size, start = kind.itemsize * width, entry.get("byteOffset", 0)
        stride = self.item("bufferViews", entry["bufferView"]).get("byteStride") or size
        if (
            min(count, start) < 0
            or stride < size
            or start + stride * (count - 1) + size > len(data)
        ):
            raise SpatialkeyError(f"its {count} entries do not fit in its buffer view")
        with np.errstate(invalid="ignore"):
            return np.ndarray((count, width), kind, data, start, (stride, kind.itemsize)).astype(
                float
            )


def _whole_if_it_is(text: str) -> float:
    """glTF lets an index or a count be written as 1.0."""
    return int(value) if (value := float(text)).is_integer() and abs(value) < LARGEST else value


def _chunks(data: bytes) -> tuple[bytes, bytes | None]:
    """A GLB's JSON and its binary chunk."""
    version, length = struct.unpack_from("<II", data, 4) if len(data) >= 20 else (2, 20)
    if version != 2:
        raise SpatialkeyError(f"this is GLB version {version}; only 2 can be read")
    if len(data) < length:
        raise SpatialkeyError(f"the file is truncated: it has {len(data)} of {length} bytes")
    chunks: dict[bytes, bytes] = {}
    at = 12
    for _ in range(_MOST_CHUNKS):
        if at + 8 > length or len(chunks) == 2:
            break
        size, kind = struct.unpack_from("<I4s", data, at)
        if at + 8 + size > len(data):
            raise SpatialkeyError(f"the file is truncated: the chunk at byte {at} is cut short")
        if not size:
            break
        chunks.setdefault(kind, data[at + 8 : at + 8 + size])
        at += 8 + size
    if b"JSON" not in chunks:
        raise SpatialkeyError("the GLB has no JSON chunk")
    return chunks[b"JSON"], chunks.get(b"BIN\0")


def glb_pieces(document: Json, binary: bytes | bytearray) -> list[bytes | bytearray]:
    """End to end, they are the file."""
    text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
    pieces: list[bytes | bytearray] = []
    for chunk, kind, pad in ((text, b"JSON", b" "), (binary, b"BIN\0", b"\0")):
        padding = pad * (-len(chunk) % 4)
        pieces += [struct.pack("<I4s", len(chunk) + len(padding), kind), chunk, padding]
    return [struct.pack("<4sII", b"glTF", 2, 12 + sum(map(len, pieces))), *pieces]
