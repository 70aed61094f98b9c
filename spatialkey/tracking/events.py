"""What arrives from a tracker, before and after it is decoded."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

Point = tuple[float, float, float]
Channel = Literal["udp", "tcp", "local"]
# Radians about X, then Y, then Z of the turning frame; a quaternion, xyzw; or a matrix by rows.
Orientation = Sequence[float]

# Frame numbers serve as stamps at this nominal rate. Only their order matters.
FRAME_SECONDS = 0.001


class Malformed(ValueError):
    """Bytes that do not follow their protocol."""


class Packet(NamedTuple):
    """A datagram, or a piece of a stream. An empty piece means that the stream has ended.

    Attributes:
        source: which of the performance's trackers it came from, counted from 0.
    """

    channel: Channel
    data: bytes
    source: int = 0


class Sample(NamedTuple):
    """
    Attributes:
        position: in the tracker's own units and axes. None if the tracker says that it is lost.
        stamp: seconds on the sender's clock, if it gives any.
        counts: false for the later parts of a position that comes one axis at a time.
    """

    device: str
    position: Point | None
    stamp: float | None = None
    rotation: Orientation | None = None
    counts: bool = True


class ButtonEvent(NamedTuple):
    """`device` is a name, or where the protocol gives none, the number of a hand from 1."""

    device: str | int
    button: int
    down: bool


class ControlEvent(NamedTuple):
    """One number from a fader, a pad, a stick or the like."""

    device: str
    name: str
    value: float


class RotationEvent(NamedTuple):
    """In the tracker's own axes, unless it is `on_stage`."""

    device: str
    rotation: Orientation
    on_stage: bool = False


class ShapeEvent(NamedTuple):
    """The weights of some of a face's shapes, under the sender's names."""

    device: str
    weights: Mapping[str, float]


class BoneEvent(NamedTuple):
    """One of VRM's bones, or `root`: its place and quaternion in its parent, facing +Z."""

    device: str
    bone: str
    values: Sequence[float]


class VisemeEvent(NamedTuple):
    device: str
    viseme: str
    strength: float


class LostEvent(NamedTuple):
    device: str


class Notice(NamedTuple):
    """A line for the user."""

    text: str


class Command(NamedTuple):
    name: str
    argument: str | None = None


class Direction(NamedTuple):
    """An OSC message for an actor: a key, a trigger, or an address that its scene binds."""

    address: str
    values: list[Any]


DeviceEvent = (
    Sample | ControlEvent | RotationEvent | ShapeEvent | BoneEvent | VisemeEvent | LostEvent
)
Event = DeviceEvent | ButtonEvent | Command | Direction | Notice
