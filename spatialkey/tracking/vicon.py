"""Vicon's UDP object stream: a frame number, then a named position and rotation for each object."""

import struct
from collections.abc import Mapping

from spatialkey.tracking.events import FRAME_SECONDS, Event, Malformed, Point, Sample

_HEADER, _ITEM, _OBJECT = struct.Struct("<IB"), struct.Struct("<BH"), struct.Struct("<24s6d")
_AN_OBJECT = 0
_BLOCKS = (256, 512, 1024)


def read_objects(data: bytes) -> list[Event]:
    """Goes by the count, as a datagram is padded to a fixed size."""
    samples: list[Event] = []
    try:
        frame, count = _HEADER.unpack_from(data)
        at = _HEADER.size
        for _ in range(count):
            kind, size = _ITEM.unpack_from(data, at)
            at += _ITEM.size
            if kind == _AN_OBJECT:
                padded, x, y, z, *angles = _OBJECT.unpack_from(data[at : at + size])
                name = padded.partition(b"\0")[0].decode(errors="replace")
                samples.append(Sample(name, (x, y, z), frame * FRAME_SECONDS, angles))
            at += size
    except struct.error:
        raise Malformed("an object is cut short") from None
    return samples


def write_objects(frame: int, positions: Mapping[str, Point]) -> bytes:
    data = _HEADER.pack(frame % 2**32, len(positions)) + b"".join(
        _ITEM.pack(_AN_OBJECT, _OBJECT.size) + _OBJECT.pack(name.encode(), *position, 0, 0, 0)
        for name, position in positions.items()
    )
    return data.ljust(next((size for size in _BLOCKS if size >= len(data)), 0), b"\0")
