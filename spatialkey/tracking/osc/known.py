"""The addresses that any profile takes: our own for devices, and VMC's for a face and a body."""

import re
from typing import Any

from spatialkey.character.humanoid.t_pose import BONES
from spatialkey.motion.speech.visemes import REST, VISEME_OF
from spatialkey.tracking.events import (
    BoneEvent,
    ControlEvent,
    Event,
    LostEvent,
    Malformed,
    Notice,
    RotationEvent,
    ShapeEvent,
    VisemeEvent,
)
from spatialkey.tracking.osc.values import as_text, finite_numbers
from spatialkey.tracking.streams.names import unity_name

# The devices of messages that name none.
AVATAR, ANY_OSC = "avatar", "OSC"
_OURS = re.compile(r"/spatialkey/(?:(control|shape)/(.+)/([^/]+)|(rotation|viseme|lost)/(.+))")
_BONES = {unity_name(bone): bone for bone in BONES}
_VISEMES = {REST, *VISEME_OF.values()}
_MOST_NUMBERS = 64


def read_known(address: str, values: list[Any]) -> list[Event] | None:
    """None if the address is not one of these."""
    if address.startswith("/VMC/"):
        return _vmc(address, values)
    if address == "/spatialkey/news":
        return [Notice(value) for value in values[:1] if isinstance(value, str)]
    if not (match := _OURS.fullmatch(address)):
        return None
    kind, device, name = match[1] or match[4], match[2] or match[5], match[3]
    if kind == "control":
        return [ControlEvent(device, name, finite_numbers(values, 1)[0])]
    if kind == "shape":
        return [ShapeEvent(device, {name: finite_numbers(values, 1)[0]})]
    if kind == "rotation":
        return [RotationEvent(device, finite_numbers(values, 4), on_stage=True)]
    if kind == "lost":
        return [LostEvent(device)]
    (strength,) = finite_numbers(values[1:], 1)
    if values[0] not in _VISEMES:
        raise Malformed("there is no such viseme")
    return [VisemeEvent(device, values[0], min(max(strength, 0.0), 1.0))]


def read_controls(address: str, values: list[Any]) -> list[Event]:
    """Any other message. Its words join its name, and one with no number is a tap."""
    name = as_text(" ".join([address, *(value for value in values if isinstance(value, str))]))
    numbers = [value for value in values if isinstance(value, int | float)][:_MOST_NUMBERS]
    if not numbers:
        return [ControlEvent(ANY_OSC, name, 1.0), ControlEvent(ANY_OSC, name, 0.0)]
    return [
        ControlEvent(ANY_OSC, f"{name} {place}" if numbers[1:] else name, number)
        for place, number in enumerate(finite_numbers(numbers, len(numbers)), 1)
    ]


def _vmc(address: str, values: list[Any]) -> list[Event] | None:
    if address == "/VMC/Ext/Blend/Val":
        (weight,) = finite_numbers(values[1:], 1)
        return [ShapeEvent(AVATAR, {as_text(values[0]): weight})]
    if address not in ("/VMC/Ext/Bone/Pos", "/VMC/Ext/Root/Pos"):
        return None
    x, y, z, i, j, k, w = finite_numbers(values[1:], 7)
    bone = "root" if address == "/VMC/Ext/Root/Pos" else _BONES.get(values[0])
    return [BoneEvent(AVATAR, bone, (-x, y, z, i, -j, -k, w))] if bone else []
