"""A layer's inputs, as rows of a time, a name and its values."""

from typing import Any

from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.step import STEP
from spatialkey.base.typed_json import expect
from spatialkey.motion.inputs import (
    FARTHEST,
    FOLLOW,
    GAIT,
    GRAB,
    MOUSE,
    PACE,
    PULL,
    STEER,
    TRIGGER,
    WALK,
    Input,
    InputLog,
    by_step,
    input_name,
)
from spatialkey.motion.path import MAX_SECONDS

# How many numbers each takes, where that is not free.
_COUNTS = {
    MOUSE: (2, 3),
    GRAB: (2, 3),
    PULL: (2, 3),
    STEER: (2,),
    WALK: (2,),
    TRIGGER: (0, 1, 4),
    GAIT: (0, 1),
    PACE: (2,),
}
_NAMING = (TRIGGER, GAIT)


def read_log(rows: list[Any]) -> InputLog:
    timed = []
    for number, row in enumerate(rows, 1):
        with located(f"inputs: row {number}"):
            timed.append(_input(expect(row, list)))
    return by_step(timed)


def log_rows(log: InputLog) -> list[list[object]]:
    """A trigger has the name of its transition, and a gait its own, before its numbers."""
    return [
        [round(step * STEP, 4), name, *([text] if name in _NAMING else []), *values]
        for step in sorted(log)
        for name, values, text in log[step]
    ]


def _input(row: list[Any]) -> tuple[int, Input]:
    if len(row) < 2 + (row[1:2] in ([TRIGGER], [GAIT])):
        raise SpatialkeyError("expected a time, an input, and its values")
    time, name, text = expect(row[0], float), expect(row[1], str), ""
    if not 0 <= time <= MAX_SECONDS:
        raise SpatialkeyError(f"the time must be from 0 to {MAX_SECONDS} s, not {time:g}")
    if name in _NAMING:
        text = expect(row[2], str)
    elif name not in (STEER, WALK, FOLLOW, PACE):
        name = input_name(name)
    values = tuple(expect(value, float) for value in row[2 + (name in _NAMING) :])
    allowed = range(2, len(values) + 1, 2) if name == FOLLOW else _COUNTS.get(name, range(4))
    if len(values) not in allowed:
        raise SpatialkeyError(f"{name} cannot have {len(values)} numbers")
    if max(map(abs, values), default=0) > FARTHEST:
        raise SpatialkeyError(f"{name} must be from {-FARTHEST:g} to {FARTHEST:g}")
    return round(time / STEP), Input(name, values, text)
