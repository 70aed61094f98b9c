"""Keeping track of the devices of every tracker: where each is, its rate, whether it is lost."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from spatialkey.base.arrays import Floats, lengths
from spatialkey.tracking.decoder import Decoder
from spatialkey.tracking.device import Device, is_orientation
from spatialkey.tracking.events import (
    BoneEvent,
    ButtonEvent,
    ControlEvent,
    DeviceEvent,
    Event,
    LostEvent,
    Packet,
    Point,
    RotationEvent,
    Sample,
    ShapeEvent,
    VisemeEvent,
)
from spatialkey.tracking.profile import Profile

MOST_DEVICES, MOST_CONTROLS, MOST_SHAPES = 256, 1024, 512
_FARTHEST = 1e4  # Metres. No tracker means more.


class Reading(NamedTuple):
    """A device at one moment. `position` is in the tracker's units, and None while it is lost.

    Attributes:
        unit: the metres in one of those.
        source: the number of its tracker.
        sends: what it has been heard to send.
    """

    position: Point | None
    rate: float
    unit: float = 1.0
    source: int | None = 0
    sends: tuple[str, ...] = ("position",)


class Devices:
    """Time is the caller's, so that the same packets at the same times give the same result.

    A device that has the name of another tracker's gets its own tracker's number: `left (2)`.

    Attributes:
        decoders: one for each tracker.
        pinned: names that no flood of others can push out of `known`.
        late: how many samples were dropped.
    """

    def __init__(self, *profiles: Profile, curious: bool = False, strict: bool = False) -> None:
        self.decoders = [Decoder(each, curious=curious, strict=strict) for each in profiles]
        self.known: dict[str, Device] = {}
        self.pinned: set[str] = set()
        self.late = 0
        self._units = [float(lengths(each.to_metres)[0]) for each in profiles]

    @property
    def malformed(self) -> int:
        return sum(decoder.malformed for decoder in self.decoders)

    def feed(self, packet: Packet, now: float, clock: float | None = None) -> list[Event]:
        """The packet's events in order, less the samples that came too late.

        `clock` is when it really came, which only the rates that are shown depend on.
        """
        events, source, frames = list[Event](), packet.source, set[object]()
        for event in self.decoders[source].read(packet):
            if isinstance(event, ButtonEvent) and isinstance(event.device, str):
                event = event._replace(device=self._name(event.device, source, claims=False))
            elif isinstance(event, DeviceEvent):
                name = self._name(event.device, source, claims=not isinstance(event, ControlEvent))
                event = event if name == event.device else event._replace(device=name)
                if not self.hear(event, source, now):
                    continue
                device, frame = self.known[name], (name, getattr(event, "stamp", None))
                if frame not in frames and _begins_a_frame(event, device):
                    frames.add(frame)
                    device.meter.hear(now if clock is None else clock)
            events.append(event)
        return events

    def hear(self, event: DeviceEvent, source: int, now: float) -> bool:
        """False if it came too late."""
        name = event.device
        device = self.known.pop(name) if name in self.known else Device(now)
        self.known[name] = device  # The latest heard is last.
        if len(self.known) > MOST_DEVICES:
            del self.known[next(old for old in self.known if old not in self.pinned)]
        device.gone = isinstance(event, LostEvent)
        if isinstance(event, ControlEvent):
            device.controls.pop(event.name, None)
            device.controls[event.name], device.active_at = event.value, now
            if len(device.controls) > MOST_CONTROLS:
                del device.controls[next(iter(device.controls))]
            return True
        device.source, device.active_at = source, now
        if isinstance(event, Sample):
            return self._place(device, event, source, now)
        if isinstance(event, RotationEvent) and is_orientation(event.rotation):
            axes = None if event.on_stage else self.decoders[source].profile.to_metres
            device.rotation, device.axes = event.rotation, axes
        elif isinstance(event, ShapeEvent):
            device.changes += 1
            if len(device.shapes) < MOST_SHAPES or event.weights.keys() <= device.shapes.keys():
                device.shapes.update(event.weights)
        elif isinstance(event, BoneEvent) and is_orientation(event.values[3:]):
            device.changes += 1
            device.bones[event.bone] = event.values
        elif isinstance(event, VisemeEvent):
            device.viseme = event.viseme, event.strength
        elif isinstance(event, LostEvent):
            device.position = None
        return True

    def profile(self, name: str) -> Profile:
        return self.decoders[self.known[name].source or 0].profile

    def position(self, name: str, now: float) -> Point | None:
        device = self.known.get(name)
        seen = device and now - device.heard_at <= self.profile(name).timeout
        return device.position if device and seen else None

    def metres(self, name: str, now: float) -> Floats | None:
        position = self.position(name, now)
        return None if position is None else self.profile(name).to_metres @ position

    def is_lost(self, name: str, now: float) -> bool:
        """For a face or a body. Controls are silent while they are still."""
        device = self.known.get(name)
        return device is None or device.gone or now - device.active_at > self.profile(name).timeout

    def placed(self) -> list[str]:
        return [name for name, device in self.known.items() if device.is_placed]

    def readings(self, now: float) -> dict[str, Reading]:
        return {
            name: Reading(
                self.position(name, now),
                device.rate(now),
                self._units[device.source or 0],
                device.source,
                _sends(device),
            )
            for name, device in sorted(self.known.items())
        }

    def _name(self, name: str, source: int, *, claims: bool) -> str:
        device = self.known.get(name)
        if device is None or device.source in (None, source):
            return name
        numbered = f"{name} ({source + 1})"
        return numbered if claims or numbered in self.known else name

    def _place(self, device: Device, sample: Sample, source: int, now: float) -> bool:
        position, stamp, profile = sample.position, sample.stamp, self.decoders[source].profile
        if stamp is not None and math.isfinite(stamp) and device.is_late(stamp, now):
            self.late += 1
            return False
        if position is not None:
            size = math.hypot(*position)
            if not size < _FARTHEST / self._units[source] or (size == 0 and profile.zero_is_lost):
                position = None
        device.hear(position, now)
        if position and sample.rotation and is_orientation(sample.rotation):
            device.rotation, device.axes = sample.rotation, profile.to_metres
        return True


def _begins_a_frame(event: DeviceEvent, device: Device) -> bool:
    """Of all that a device sends, one thing is counted for its rate."""
    if isinstance(event, Sample) or device.is_placed:
        return isinstance(event, Sample) and event.counts
    if isinstance(event, BoneEvent) or device.bones:
        return isinstance(event, BoneEvent) and event.bone == next(iter(device.bones), None)
    if isinstance(event, RotationEvent) or device.rotation:
        return isinstance(event, RotationEvent)
    if isinstance(event, ShapeEvent):
        return next(iter(device.shapes)) in event.weights
    return isinstance(event, VisemeEvent)


def _sends(device: Device) -> tuple[str, ...]:
    kinds = {
        "position": device.is_placed,
        "rotation": device.rotation,
        "face": device.shapes,
        "body": device.bones,
        "speech": device.viseme,
        "controls": device.controls,
    }
    return tuple(kind for kind, heard in kinds.items() if heard)


def answers_to(device: str, wanted: str) -> bool:
    """`Wand` also means `wand`, and the sensor or segment `Wand/1`."""
    return f"{device}/".casefold().startswith(f"{wanted}/".casefold())


def find_device(wanted: str, names: Iterable[str]) -> str | None:
    return min((n for n in names if answers_to(n, wanted)), key=wanted.__ne__, default=None)
