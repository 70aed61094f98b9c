"""OSC datagrams in and out.

python-osc builds messages. They are read here, because it loops for ever on a negative size,
recurses without limit, reads a missing float as 0, and lacks some of the types.
"""

import re
import struct
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from pythonosc.osc_message_builder import OscMessageBuilder

from spatialkey.base.arrays import Floats
from spatialkey.tracking.events import Malformed

BUNDLE = b"#bundle\0"
_IMMEDIATELY = 1
_DEEPEST = 8
# By type tag: how `struct` reads it, or else the value that it stands for.
_CODES = {"i": "i", "f": "f", "h": "q", "d": "d", "r": "I", "t": "8s", "m": "4s", "c": "3xc"}
_PACKED = {tag: struct.Struct(f">{code}") for tag, code in _CODES.items()}
_CONSTANTS = {"T": True, "F": False, "N": None}
_SIZE = struct.Struct(">i")
_DATAGRAM = 1200  # Bytes that cross any network in one piece.
_LARGEST_FLOAT = 3e38
_UNSENDABLE = re.compile(r"[\0\ud800-\udfff]")


class Message(NamedTuple):
    """`stamp` is its bundle's time tag in seconds. It orders samples, and never delays one."""

    address: str
    data: bytes
    stamp: float | None

    @property
    def tags(self) -> str:
        return self.data[_after_string(self.data, 0) + 1 :].partition(b"\0")[0].decode("latin-1")

    def arguments(self) -> list[Any]:
        """An array's are in line with the others, and an impulse is left out."""
        data, at, values = self.data, _after_string(self.data, 0), list[Any]()
        if at >= len(data):
            return values
        tags, at = self.tags, _after_string(data, at)
        try:
            for tag in tags:
                if packed := _PACKED.get(tag):
                    values += packed.unpack_from(data, at)
                    at += packed.size
                elif tag in "sS":
                    start, at = at, _after_string(data, at)
                    values.append(data[start:at].partition(b"\0")[0].decode())
                elif tag == "b":
                    size = int.from_bytes(data[at : at + 4])
                    values.append(data[at + 4 : at + 4 + size])
                    at += 4 + (size + 3) // 4 * 4
                elif tag in _CONSTANTS:
                    values.append(_CONSTANTS[tag])
                elif tag not in "I[]":
                    raise Malformed("an argument is of an unknown type")
        except (struct.error, UnicodeDecodeError):
            raise Malformed("an argument is missing, or is not UTF-8") from None
        if at > len(data):
            raise Malformed("an argument is missing")
        return values


def messages(data: bytes, stamp: float | None = None, depth: int = 0) -> list[Message]:
    """A datagram's messages in order. Their arguments are not read until they are asked for."""
    if not data.startswith(BUNDLE):
        if not data.startswith(b"/") or (end := data.find(0)) < 0:
            raise Malformed("not an OSC message")
        try:
            return [Message(data[:end].decode(), data, stamp)]
        except UnicodeDecodeError:
            raise Malformed("the address is not UTF-8") from None
    if depth >= _DEEPEST or len(data) < 16:
        raise Malformed("a bundle is cut short, or nested too deeply")
    if (tag := int.from_bytes(data[8:16])) > _IMMEDIATELY:
        stamp = tag / 2**32
    found, at = [], 16
    while at < len(data):
        size = _SIZE.unpack_from(data, at)[0] if at + 4 <= len(data) else 0
        if not 0 < size <= len(data) - at - 4:
            raise Malformed("an element does not fit its bundle")
        found += messages(data[at + 4 : at + 4 + size], stamp, depth + 1)
        at += 4 + size
    return found


def _after_string(data: bytes, start: int) -> int:
    if (end := data.find(0, start)) < 0:
        raise Malformed("a string has no end")
    return end // 4 * 4 + 4


def message(address: str, *arguments: str | int | float) -> bytes:
    builder = OscMessageBuilder(address)
    for argument in arguments:
        builder.add_arg(_UNSENDABLE.sub("_", argument) if isinstance(argument, str) else argument)
    return builder.build().dgram


def bundle(elements: Iterable[bytes]) -> bytes:
    return BUNDLE + _IMMEDIATELY.to_bytes(8) + b"".join(_SIZE.pack(len(e)) + e for e in elements)


def address_part(name: str) -> str:
    """A name with the characters that OSC reserves replaced."""
    return re.sub(r"[\s\0#*,/?\[\]{}\ud800-\udfff]", "_", name)


class Template:
    """Bundles that are built once, and have their floats filled in for each frame.

    Args:
        rows: for each message its address, its fixed arguments, and how many floats follow them.
    """

    def __init__(self, rows: Iterable[tuple[str, Sequence[str | int], int]]) -> None:
        data, slots, starts = bytearray(bundle(())), list[int](), [0]
        for address, fixed, floats in rows:
            element = message(address, *fixed, *[0.0] * floats)
            if len(data) - starts[-1] + 4 + len(element) > _DATAGRAM:
                starts.append(len(data))
                data += bundle(())
            data += _SIZE.pack(len(element)) + element
            slots += range(len(data) // 4 - floats, len(data) // 4)
        self._words, self._slots = np.frombuffer(data, ">f4"), np.array(slots, dtype=int)
        ends = [*starts[1:], len(data)]
        self._datagrams = [memoryview(data)[a:b] for a, b in zip(starts, ends, strict=True)]

    def filled(self, values: Floats) -> list[memoryview]:
        """The datagrams, which are good until the next call."""
        self._words[self._slots] = values.clip(-_LARGEST_FLOAT, _LARGEST_FLOAT)
        return self._datagrams
