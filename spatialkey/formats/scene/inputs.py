"""A scene's inputs as CSV: `time,input,x,y,z`."""

import csv
import io
import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.files.reading import read_text
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.step import STEP
from spatialkey.base.tables import read_table, without_torn_row
from spatialkey.motion.inputs import (
    END,
    FARTHEST,
    GRAB,
    KEYS,
    MOUSE,
    PULL,
    Input,
    InputLog,
    by_step,
    input_name,
)
from spatialkey.motion.path import MAX_SECONDS

# In place of `mouse`: it comes straight here from its last row, instead of jumping.
GLIDE = "glide"
_ALIASES = {"t": "time", "seconds": "time", "key": "input", "event": "input", "value": "x"}
_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 0.001}


def read_inputs(path: Path, only: str | None = None) -> tuple[InputLog, int]:
    """The inputs, and the step at which the file ends. With `only`, it may have no other input.

    Keys at its very start are then passed over, so that a demo can choose its controls.
    """
    with located(path):
        return parse_inputs(without_torn_row(read_text(path), path), only)


def parse_inputs(text: str, only: str | None = None) -> tuple[InputLog, int]:
    table = read_table(text, ("time", "input"), _ALIASES)
    times, empty = table.numbers("time", _SECONDS), np.full(len(table.lines), np.nan)
    values = [table.numbers(c, {}, optional=True) if c in table.columns else empty for c in "xyz"]
    rows = zip(table.lines, times.tolist(), table.columns["input"], np.array(values).T, strict=True)
    timed: list[tuple[int, Input]] = []
    mouse: tuple[int, Input] | None = None
    for line, time, name, given in sorted(rows, key=lambda row: row[1]):
        with located(f"line {line}"):
            if not 0 <= time <= MAX_SECONDS:
                raise SpatialkeyError(f"the time must be from 0 to {MAX_SECONDS} s, not {time:g}")
            glides = name.casefold() == GLIDE
            row = round(time / STEP), _input(MOUSE if glides else name, given.tolist())
            if only and row[1].name in KEYS and not time:
                continue
            if only and row[1].name not in (only, END):
                raise SpatialkeyError(f"a gesture may move only the {only}")
        timed += _glide(mouse, row) if glides and mouse else [row]
        mouse = row if row[1].name == MOUSE else mouse
    end = max(step + (each.name != END) for step, each in timed) if timed else 0
    return by_step(row for row in timed if row[1].name != END), end


def gesture(rows: Floats) -> InputLog:
    """From (n, 3) rows of time, x and y, between which the mouse moves straight."""
    if rows[0, 0] < 0 or (np.diff(rows[:, 0]) < 0).any():
        raise SpatialkeyError("a gesture's times must start from 0 or later, and never go back")
    keys = [(round(time / STEP), _input(MOUSE, place)) for time, *place in rows.tolist()]
    glides = (row for pair in pairwise(keys) for row in _glide(*pair))
    return by_step([keys[0], *glides])


def write_inputs(path: Path, inputs: InputLog, end: int) -> None:
    """Numbers keep every digit, so that the file replays exactly."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["time", "input", "x", "y", "z"])
    for step in sorted(step for step in inputs if step < end):
        writer.writerows(
            [f"{step * STEP:.4f}", name, *values[:3]] for name, values, _ in inputs[step]
        )
    writer.writerow([f"{end * STEP:.4f}", END])
    write_atomically(path, text.getvalue())


def _input(text: str, given: list[float]) -> Input:
    name, values = input_name(text), tuple(value for value in given if not math.isnan(value))
    if any(math.isnan(value) for value in given[: len(values)]):
        raise SpatialkeyError("a number is missing before the last")
    if name in (MOUSE, GRAB, PULL) and len(values) < 2:
        raise SpatialkeyError(f"{name} needs x and y")
    if max(map(abs, values), default=0) > (most := 1 if name == MOUSE else FARTHEST):
        raise SpatialkeyError(f"{name} must be from {-most:g} to {most:g}")
    return Input(name, values)


def _glide(start: tuple[int, Input], end: tuple[int, Input]) -> Iterator[tuple[int, Input]]:
    (first, (_, here, _)), (last, (_, there, _)) = start, end
    for step in range(first + 1, last) if here != there else ():
        along = (step - first) / (last - first)
        yield (
            step,
            Input(MOUSE, tuple(a + along * (b - a) for a, b in zip(here, there, strict=False))),
        )
    yield end
