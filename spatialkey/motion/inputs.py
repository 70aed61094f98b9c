"""Inputs that happen at a moment: keys, the mouse, OSC messages, tugs, triggers and steering."""

import string
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, quoted

MOUSE = "mouse"
# Take hold of whatever is nearest to a point, pull it towards another, and let go.
GRAB, PULL, DROP = "grab", "pull", "drop"
# Does nothing, and so marks how long a file of inputs lasts.
END = "end"
# For a character that plays clips. `STEER` is x and z in metres a second, and `WALK` the same in
# shares of its usual pace. `FOLLOW` has x and z for each point of a floor path.
TRIGGER, STEER, WALK, FOLLOW = "trigger", "steer", "walk", "follow"
# `GAIT` names what steering uses, and may have a style. `PACE` has metres and degrees a second.
GAIT, PACE = "gait", "pace"
KEYS = (*string.ascii_uppercase, *string.digits, "Space", "Left", "Right", "Up", "Down")
FARTHEST = 1e6  # The largest number that an input may carry.
_NAMES = {name.casefold(): name for name in (*KEYS, MOUSE, GRAB, PULL, DROP, END)}


class Input(NamedTuple):
    """
    Attributes:
        name: a key, an OSC address, or one of the names above.
        values: 1 as a key goes down, 0 as it comes up, and none for a tap. The mouse has x and y,
            from -1 to 1, to the right and up. A tug has a point on the stage. A trigger may have
            the seconds by which it is delayed, and then a point for its warp.
        text: the transition that a trigger names, or the gait.
    """

    name: str
    values: tuple[float, ...] = ()
    text: str = ""


# By the step before which they arrive.
InputLog = Mapping[int, Sequence[Input]]


def input_name(text: str) -> str:
    """The one spelling of the name of a scene's input."""
    name = text.strip()
    if name.startswith("/") and name.isprintable():
        return name
    if name.casefold() not in _NAMES:
        raise SpatialkeyError(
            f"no input {quoted(text)}; use a letter, a digit, Space, Left, Right, Up, Down, mouse,"
            " or an OSC address that starts with /"
        )
    return _NAMES[name.casefold()]


def is_down(values: Sequence[float]) -> bool:
    return not values or values[0] >= 0.5


def as_point(values: Sequence[float]) -> Floats:
    """(3,), with zeros for the numbers that are missing."""
    return np.array([*values, 0.0, 0.0, 0.0][:3])


def by_step(timed: Iterable[tuple[int, Input]]) -> dict[int, list[Input]]:
    inputs: dict[int, list[Input]] = {}
    for step, each in timed:
        inputs.setdefault(step, []).append(each)
    return inputs
