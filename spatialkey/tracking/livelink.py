"""Live Link Face's datagrams: ARKit's 52 shapes, and the turns of the head and the eyes."""

import math
import struct
from collections.abc import Mapping

from spatialkey.tracking.events import (
    Event,
    LostEvent,
    Malformed,
    RotationEvent,
    ShapeEvent,
)

_SIDES = ("Left", "Right")
_EYE = ("Blink", "LookDown", "LookIn", "LookOut", "LookUp", "Squint", "Wide")


def _sided(*names: str) -> list[str]:
    return [name + side for name in names for side in _SIDES]


# In the order in which they are sent.
SHAPES = (
    *(f"eye{movement}{side}" for side in _SIDES for movement in _EYE),
    *("jawForward", *_sided("jaw"), "jawOpen", "mouthClose", "mouthFunnel", "mouthPucker"),
    *_sided("mouth", "mouthSmile", "mouthFrown", "mouthDimple", "mouthStretch"),
    *("mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper"),
    *_sided("mouthPress", "mouthLowerDown", "mouthUpperUp", "browDown"),
    *("browInnerUp", *_sided("browOuterUp"), "cheekPuff"),
    *(*_sided("cheekSquint", "noseSneer"), "tongueOut"),
)
_VERSION, _COUNT, _LONGEST_NAME = 6, 61, 256
_LENGTH, _TIME, _VALUES = struct.Struct(">I"), struct.Struct(">ifii"), struct.Struct(f">{_COUNT}f")


def read_face(data: bytes) -> list[Event]:
    """The device is the subject's name. While the phone sees no face, its packets are short."""
    if data[:1] != bytes([_VERSION]):
        raise Malformed("it is not Live Link Face's ARKit stream")
    _, at = _text(data, 1)
    subject, at = _text(data, at)
    device, values = subject or "face", data[at + _TIME.size :]
    if values[:1] in (b"", b"\0"):
        return [LostEvent(device)]
    if values[0] != _COUNT or len(values) <= _VALUES.size:
        raise Malformed("the shapes are cut short")
    numbers = _VALUES.unpack_from(values, 1)
    if not math.isfinite(sum(numbers)):
        raise Malformed("a shape is not a number")
    return [
        ShapeEvent(device, dict(zip(SHAPES, numbers, strict=False))),
        RotationEvent(device, _head(*numbers[len(SHAPES) :][:3]), on_stage=True),
    ]


def write_face(frame: int, subject: str, weights: Mapping[str, float], yaw: float) -> bytes:
    names = (text.encode() for text in ("simulator", subject))
    values = [*(weights.get(name, 0.0) for name in SHAPES), yaw, *[0.0] * 8]
    return (
        bytes([_VERSION])
        + b"".join(_LENGTH.pack(len(name)) + name for name in names)
        + _TIME.pack(frame % 2**31, 0.0, 60, 1)
        + bytes([_COUNT])
        + _VALUES.pack(*values)
    )


def _text(data: bytes, at: int) -> tuple[str, int]:
    length, at = int.from_bytes(data[at : at + _LENGTH.size]), at + _LENGTH.size
    if length > _LONGEST_NAME or at + length > len(data):
        raise Malformed("a name is cut short")
    return data[at : at + length].partition(b"\0")[0].decode(errors="replace"), at + length


def _head(yaw: float, pitch: float, roll: float) -> tuple[float, ...]:
    """From radians to the face's left, up, and towards its right shoulder."""
    (a, b), (c, d), (e, f) = ((math.sin(n / 2), math.cos(n / 2)) for n in (yaw, -pitch, roll))
    return (
        b * c * f + a * d * e,
        a * d * f - b * c * e,
        b * d * e - a * c * f,
        b * d * f + a * c * e,
    )
