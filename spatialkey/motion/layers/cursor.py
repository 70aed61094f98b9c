"""A layer of one space's cursor, over part of a take."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError
from spatialkey.control.layout import CORRECTIONS, Layout
from spatialkey.control.space import Extra, Space
from spatialkey.motion.layers.beats import Beat, arrivals
from spatialkey.motion.layers.recorded import MOST_SMOOTHING as MOST_SMOOTHING
from spatialkey.motion.layers.recorded import RecordedLayer
from spatialkey.motion.layers.timing import (
    share_at,
    when_played,
)
from spatialkey.motion.path import Curve

MOST_ANTICIPATION = 2.0
_BEAT_RATE, _BEAT_MARGIN = 120, 2.0  # Samples a second, and seconds seen beyond a range.
# Anticipation reaches a quarter of a second each way, through a Hann window.
_AROUND = np.linspace(-0.25, 0.25, 31)[1:-1]
_WINDOW = np.hanning(31)[1:-1] / np.hanning(31).sum()


class Nudge(NamedTuple):
    """The cursor is moved by a (3,) `offset`, in full over the middle of four recorded seconds."""

    times: tuple[float, float, float, float]
    offset: Floats

    def along(self, times: Floats) -> Floats:
        ramp = np.interp(times, self.times, [0, 1, 1, 0])
        return np.outer(ramp * ramp * (3 - 2 * ramp), self.offset)


class Pass(NamedTuple):
    """A cursor layer at one moment. `layout` has one space.

    Attributes:
        around: the mean of where the cursor is just before and after, if it has `anticipation`.
    """

    layout: Layout
    cursor: Floats
    share: float
    around: Floats | None = None
    anticipation: float = 0.0


@dataclass(frozen=True, eq=False)
class CursorLayer(RecordedLayer):
    """It overrides earlier layers on the joints and morphs that its space controls.

    Attributes:
        layout: has that one space, with its targets as they were.
    """

    name: str
    layout: Layout
    curve: Curve
    start: float | None = None
    end: float | None = None
    muted: bool = False
    solo: bool = False
    smoothing: float = 0.0
    extra: Extra = field(default_factory=dict)
    timing: Curve | None = None
    nudges: tuple[Nudge, ...] = ()
    anticipation: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_anticipation(self.anticipation)

    @property
    def space(self) -> Space:
        return self.layout.spaces[0]

    def along(self, times: Floats) -> Floats:
        """(n, 3), the cursor at these rising seconds of the take."""
        return self._recorded(self.timing.along(times)[:, 0] if self.timing else times)

    def at(self, time: float) -> Floats:
        if self.nudges:
            return self.along(np.array([time]))[0]
        recorded = self.timing.at(time)[0] if self.timing else time
        return self._smooth.at(recorded)

    def pass_at(self, time: float) -> Pass | None:
        if not (share := share_at(time, self.start, self.end)):
            return None
        near = self.along(time + _AROUND) if self.anticipation else None
        if near is None or (near == near[0]).all():
            return Pass(self.layout, self.at(time), share)
        return Pass(self.layout, self.at(time), share, _WINDOW @ near, self.anticipation)

    def beats(self, start: float, end: float) -> list[Beat]:
        """Those between two seconds of the take. It costs the same however long the layer is."""
        start, end = max(start, self.span[0]), min(end, self.span[1])
        first, last = self.clock.along(np.array([start, end]))[:, 0]
        if last <= first:
            return []
        seen = np.clip([first - _BEAT_MARGIN, last + _BEAT_MARGIN], *self.curve.times[[0, -1]])
        times = np.arange(*np.round(seen * _BEAT_RATE) + np.array([0, 1])) / _BEAT_RATE
        return [
            Beat(float(when_played(self.clock, np.array(time))), target)
            for time, target in arrivals(self.space, times, self._recorded(times))
            if first <= time <= last
        ]

    def _recorded(self, times: Floats) -> Floats:
        cursors = self._smooth.along(times)
        for nudge in self.nudges:
            if nudge.times[0] < times[-1] and times[0] < nudge.times[-1]:
                cursors += nudge.along(times)
        return cursors


def check_anticipation(amount: float) -> None:
    if not 0 <= amount <= MOST_ANTICIPATION:
        raise SpatialkeyError(f"anticipation must be from 0 to {MOST_ANTICIPATION:g}")


def alone(layout: Layout, name: str) -> Layout:
    """One space by itself, with what it controls now spelt out."""
    character, space = layout.character, layout.space(name)
    joints, morphs = layout.owned[name]
    spelt = replace(
        space,
        joints=tuple(character.joint_names[j] for j in joints),
        morphs=tuple(character.morph_names[m] for m in morphs),
    )
    return Layout(character, (spelt,), **layout.switches(CORRECTIONS))
