"""What a face, a body or a voice drives as soon as it turns up."""

from collections.abc import Iterator, Sequence

from spatialkey.live.mapping.controls import Control
from spatialkey.live.mapping.model import HEAD, Assignment, Goal, Mappings
from spatialkey.stage.actor import Actor
from spatialkey.tracking.device import Device
from spatialkey.tracking.devices import Devices
from spatialkey.tracking.osc.known import AVATAR

_SETTLED = 0.05  # Seconds, in which all of a first frame has come.


def adoptions(
    mappings: Mappings, devices: Devices, actors: Sequence[Actor], now: float
) -> Iterator[Assignment]:
    """Each goes to the first actor that has none, or whose own only turned up and is lost."""
    for name, device in list(devices.known.items()):
        if devices.is_lost(name, now) or now - device.counted_from < _SETTLED:
            continue
        for kind, what in _offers(name, device):
            own = [each for each in mappings.assignments if each.goal.kind == kind]
            if any(each.control.device == name for each in own):
                continue
            for number, actor in enumerate(actors):
                goal = Goal(kind, what, actor=actor.name if number else "")
                old = mappings.of(goal)
                is_free = not old or (old.automatic and devices.is_lost(old.control.device, now))
                if actor.layout and is_free:
                    muted = old.muted if old else name == AVATAR and _has_hands(devices, device)
                    new = Assignment(goal, Control(name), muted=muted, automatic=True)
                    mappings = mappings.with_assignment(new)
                    yield new
                    break


def _offers(name: str, device: Device) -> Iterator[tuple[str, str]]:
    if device.bones:
        yield "body", ""
    if device.shapes:
        yield "face", ""
    if device.rotation and (device.shapes or name == "face") and not device.is_placed:
        yield "rotation", HEAD
    if device.viseme:
        yield "speech", "speech"


def _has_hands(devices: Devices, avatar: Device) -> bool:
    """A VMC sender whose controllers play the spaces sends its own avatar too, unasked."""
    return any(devices.known[name].source == avatar.source for name in devices.pinned)
