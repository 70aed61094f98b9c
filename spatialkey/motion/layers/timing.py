"""When a layer counts, and how its times are moved."""

from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.motion.path import Curve

# A punch-in fades in and out over this many seconds, inside its own range.
FADE = 0.15
Span = tuple[float, float]
_SAME_TIME = 1e-9


class Warp(NamedTuple):
    """Each of the rising `old` times becomes the `new` one. Time outside them keeps its pace."""

    old: tuple[float, ...]
    new: tuple[float, ...]

    @classmethod
    def slide(cls, seconds: float) -> "Warp":
        return cls((0.0,), (seconds,))

    def along(self, times: Floats) -> Floats:
        return times + np.interp(times, self.old, np.subtract(self.new, self.old))

    def at(self, time: float) -> float:
        return float(self.along(np.array(time)))

    def bound(self, time: float | None) -> float | None:
        """For a layer's start or end, which it may not have."""
        return None if time is None else self.at(time)


def share_at(time: float, start: float | None, end: float | None, fade: float = FADE) -> float:
    """How much a layer over this range counts: 0 outside it, rising to 1 just inside."""
    inside = min(np.inf if start is None else time - start, np.inf if end is None else end - time)
    if start is not None and end is not None:
        fade = min(fade, (end - start) / 2)
    ramp = min(max(inside / fade, 0.0), 1.0)
    return ramp * ramp * (3 - 2 * ramp)


# A timing is a curve from the take's seconds to a recording's. Edits change it and leave the
# recording alone, so that they cost the same however long that is, and never wear it down.


def as_recorded(first: float, last: float) -> Curve:
    return Curve(np.array([first, last]), np.array([[first], [last]]))


def warped(timing: Curve, warp: Warp) -> Curve:
    bends = [time for time in warp.old if np.abs(timing.times - time).min() > _SAME_TIME]
    times = np.union1d(timing.times, np.clip(bends, *timing.times[[0, -1]]))
    return Curve(warp.along(times), timing.along(times))


def retimed(warp: Warp, curve: Curve) -> Curve:
    """A curve of values, which begins no earlier than the take."""
    moved = warped(curve, warp)
    return moved.between(0, moved.times[-1]) if moved.times[0] < 0 else moved


def cut(timing: Curve, start: float, end: float) -> Curve:
    """The part between two of the take's seconds. The recording holds still outside it."""
    start, end = np.clip([start, end], *timing.times[[0, -1]])
    times = np.union1d([start, end], timing.times[(start < timing.times) & (timing.times < end)])
    return Curve(times, timing.along(times))


def when_played(timing: Curve, recorded: Floats) -> Floats:
    """The take's seconds at which these of the recording's fall."""
    return np.interp(recorded, timing.values[:, 0], timing.times)
