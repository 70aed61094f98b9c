"""A cursor path: where each space's cursor is at each time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from spatialkey.base.arrays import Floats, frozen, interpolated
from spatialkey.base.compiled import compiled

MAX_SECONDS = 4 * 3600
MOST_FEET = 8


@dataclass(frozen=True, eq=False)
class Curve:
    """(keys, n) values at rising times. It is straight between keys, and holds outside them."""

    times: Floats
    values: Floats

    def at(self, time: float) -> Floats:
        return _value_at(*self._keys, float(time))

    @cached_property
    def _keys(self) -> tuple[Floats, Floats]:
        return frozen(self.times, "C"), frozen(self.values, "C")

    def along(self, times: Floats) -> Floats:
        """(len(times), n). Only the keys near these times are read."""
        first, last = np.searchsorted(self.times, [times.min(), times.max()], "right")
        near = slice(max(first - 1, 0), last + 1)
        return interpolated(times, self.times[near], self.values[near])

    def between(self, start: float, end: float) -> "Curve":
        """That stretch of it, with `start` as its time 0."""
        inside = (self.times > start) & (self.times < end)
        return Curve(
            np.concatenate([[start], self.times[inside], [end]]) - start,
            np.vstack([self.at(start), self.values[inside], self.at(end)]),
        )

    def without_holds(self) -> "Curve":
        """The same curve, less the keys in the middle of each stretch where it stands still."""
        moves = np.count_nonzero(np.diff(self.values, axis=0), axis=1) > 0
        keep = np.ones(len(self.times), dtype=bool)
        keep[1:-1] = moves[:-1] | moves[1:]
        return Curve(self.times[keep], self.values[keep])


@compiled
def _value_at(times: Floats, values: Floats, time: float) -> Floats:
    before, after = 0, len(times) - 1
    if not times[before] <= time < times[after]:
        return values[before if time < times[before] else after].copy()
    while after - before > 1:
        middle = (before + after) // 2
        before, after = (middle, after) if times[middle] <= time else (before, middle)
    value, along = values[before].copy(), (time - times[before]) / (times[after] - times[before])
    for column in range(len(value)):
        value[column] += (values[after, column] - value[column]) * along
    return value


@dataclass(frozen=True, eq=False)
class CursorPath:
    """
    Attributes:
        cursors: a curve of positions for each space that moves.
        travel: x, y, z in metres and heading in degrees about Y, which carry the whole character.
        footing: x and z for each leg in turn, by which its foot is then moved so as not to slide.
    """

    cursors: Mapping[str, Curve] = field(default_factory=dict)
    travel: Curve | None = None
    footing: Curve | None = None

    @classmethod
    def still(cls, cursors: Mapping[str, Floats]) -> "CursorPath":
        return cls({name: Curve(np.zeros(1), place[None]) for name, place in cursors.items()})

    @property
    def duration(self) -> float:
        curves = [*self.cursors.values(), *([self.travel] if self.travel else [])]
        return max((float(curve.times[-1]) for curve in curves), default=0.0)

    def travel_at(self, time: float) -> Floats | None:
        return self.travel.at(time) if self.travel else None

    def carrying(self, change: Callable[[Curve], Curve]) -> "CursorPath":
        """With its travel and its footing both changed."""
        travel, footing = (each and change(each) for each in (self.travel, self.footing))
        return CursorPath(self.cursors, travel, footing)

    def at(self, time: float) -> dict[str, Floats]:
        return {space: curve.at(time) for space, curve in self.cursors.items()}
