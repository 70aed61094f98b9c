"""What a performer does to a scene: keys, the mouse, OSC messages and tugs."""

import string
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from spatialkey.base.errors import SpatialkeyError, quoted

MOUSE = "mouse"
# Take hold of whatever is nearest to a point, pull it towards another, and let go.
GRAB, PULL, DROP = "grab", "pull", "drop"
# Does nothing, and so marks how long a recording lasts.
END = "end"
KEYS = (*string.ascii_uppercase, *string.digits, "Space", "Left", "Right", "Up", "Down")
_NAMES = {name.casefold(): name for name in (*KEYS, MOUSE, GRAB, PULL, DROP, END)}


class Input(NamedTuple):
    """
    Attributes:
        name: a key, `mouse`, an OSC address, or a part of a tug.
        values: 1 as a key goes down, 0 as it comes up, and none for a tap. The mouse has x and y,
            from -1 to 1, to the right and up. A tug has a point in the world.
    """

    name: str
    values: tuple[float, ...] = ()


# By the step before which they arrive.
Inputs = Mapping[int, Sequence[Input]]


def input_name(text: str) -> str:
    """The one spelling of an input's name."""
    name = text.strip()
    if name.startswith("/") and name.isprintable():
        return name
    if name.casefold() not in _NAMES:
        raise SpatialkeyError(
            f"no input {quoted(text)}; use a letter, a digit, Space, Left, Right, Up, Down, mouse,"
            " or an OSC address that starts with /"
        )
    return _NAMES[name.casefold()]


def is_key(name: str) -> bool:
    return name in KEYS


def by_step(timed: Iterable[tuple[int, Input]]) -> dict[int, list[Input]]:
    inputs: dict[int, list[Input]] = {}
    for step, each in timed:
        inputs.setdefault(step, []).append(each)
    return inputs
