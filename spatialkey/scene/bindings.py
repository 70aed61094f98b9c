"""Turning an input into what it is bound to."""

import cmath
from collections.abc import Sequence

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.scene.description import Axis, Binding, Blend, Button, Cursor
from spatialkey.scene.mind import Mind


def is_down(values: Sequence[float]) -> bool:
    return not values or values[0] >= 0.5


def in_space(values: Sequence[float]) -> Floats:
    return np.array([*values, 0.0, 0.0, 0.0][:3])


def apply(
    binding: Binding, mind: Mind, values: Sequence[float], before: Sequence[float] | None
) -> None:
    """`before` is the input's last values, if it has had any."""
    does, targets = binding.does, mind.targets
    if isinstance(does, Button):
        was_down = bool(before) and is_down(before or ())
        if is_down(values) and not (was_down and values):
            mind.begin(does.press)
        if does.release and (not values or (was_down and not is_down(values))):
            mind.begin(does.release)
    elif isinstance(does, Axis):
        channels, value = does.channels[mind.side], in_space(values)[does.component]
        if does.relative:
            change = value - in_space(before or ())[does.component]
            angles = targets.goals(channels) + change / 2 * (does.high - does.low)
        else:
            angles = does.low + (min(max(value, -1), 1) + 1) / 2 * (does.high - does.low)
        targets.move(channels, angles, mind.ticket())
    elif isinstance(does, Blend):
        angles = does.weights(turned(in_space(values), does.phase)) @ does.values
        targets.move(does.channels[mind.side], angles, mind.ticket())
    elif isinstance(does, Cursor):
        mind.drive.cursors[does.space] = does.centre + in_space(values) @ does.axes


def follows_swaps(binding: Binding) -> bool:
    """Whether it sets joints that change when the stance leg does."""
    does = binding.does
    absolute = isinstance(does, Blend) or (isinstance(does, Axis) and not does.relative)
    return absolute and isinstance(does, Axis | Blend) and bool(np.ptp(does.channels, axis=0).any())


def turned(cursor: Floats, phase: float) -> Floats:
    point = complex(*cursor[:2]) * cmath.exp(1j * phase)
    return np.array([point.real, point.imag, cursor[2]])
