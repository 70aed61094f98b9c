"""Every number that a device gives, by a name of its own."""

import math
from typing import NamedTuple

from spatialkey.base.arrays import Floats
from spatialkey.tracking.devices import Devices

KEYBOARD = "keyboard"
AXES, ANGLES = ("position x", "position y", "position z"), ("yaw", "pitch", "roll")
_SHAPE = "shape "
# How far each kind must go to be taken for a movement: metres, degrees, and plain weights.
_STIR = dict.fromkeys(AXES, 0.06) | dict.fromkeys(ANGLES, 15.0) | {"loudness": 0.4}
_SHAPE_STIR, _CONTROL_STIR = 0.25, 0.12


class Control(NamedTuple):
    """With no `name`, it is all of a face, a body, a voice or a rotation."""

    device: str
    name: str = ""

    def __str__(self) -> str:
        return f"{self.device} {self.name}".strip()

    @property
    def is_tracked(self) -> bool:
        """Whether it stirs even while the performer means to do something else."""
        return self.name in _STIR or self.name.startswith(_SHAPE)

    def stir(self, largest: float) -> float:
        """The least change that is meant, for a control that has been seen to go that far."""
        if self.is_tracked:
            return _STIR.get(self.name, _SHAPE_STIR)
        return _CONTROL_STIR * max(largest, 1.0)

    def value(self, devices: Devices, now: float) -> float | None:
        """None until it has been heard, and while its position is lost."""
        if (device := devices.known.get(self.device)) is None:
            return None
        if self.name in device.controls:
            return device.controls[self.name]
        if self.name in AXES and (metres := devices.metres(self.device, now)) is not None:
            return float(metres[AXES.index(self.name)])
        if self.name in ANGLES and (turn := device.quaternion()) is not None:
            return _angles(turn)[ANGLES.index(self.name)]
        return device.shapes.get(self.name[len(_SHAPE) :]) if self.is_tracked else None


def all_values(devices: Devices, now: float) -> dict[Control, float]:
    values: dict[Control, float] = {}
    for name, device in devices.known.items():
        own = {_SHAPE + shape: weight for shape, weight in device.shapes.items()} | device.controls
        if (metres := devices.metres(name, now)) is not None:
            own |= zip(AXES, metres.tolist(), strict=True)
        if (turn := device.quaternion()) is not None:
            own |= zip(ANGLES, _angles(turn), strict=True)
        values |= {Control(name, part): value for part, value in own.items()}
    return values


def _angles(turn: Floats) -> list[float]:
    """Degrees about the vertical, then upwards, then about where it points."""
    x, y, z, w = turn.tolist()
    yaw = math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y))
    pitch = math.asin(min(max(2 * (y * z - w * x), -1), 1))
    roll = math.atan2(2 * (x * y + w * z), 1 - 2 * (x * x + z * z))
    return [math.degrees(angle) for angle in (yaw, pitch, roll)]
