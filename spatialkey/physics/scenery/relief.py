"""The ground as a planar body meets it: a height for each x."""

from functools import lru_cache

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.physics.scenery.description import Scenery

FAR = 100.0  # The distance to an edge, where none is ahead.
_BESIDE, _LEAST_EDGE = 1e-4, 0.02  # Metres.
_STRADDLE = 0.9  # Of a usual step.


class Relief:
    """
    Attributes:
        edges: the rising x of each step up or down.
    """

    def __init__(self, scenery: Scenery, depth: float) -> None:
        corners = np.unique([0.0, *(x for each in scenery.terrain for x in each.top[:, 0])])
        self._x = np.add.outer(corners, [-_BESIDE, _BESIDE]).ravel()
        self._y = np.array([scenery.ground(x, depth) for x in self._x])
        self.edges: Floats = corners[np.abs(self._y[1::2] - self._y[::2]) >= _LEAST_EDGE]

    def height(self, x: float) -> float:
        return float(np.interp(x, self._x, self._y))

    def highest(self, start: float, end: float) -> float:
        start, end = sorted((start, end))
        inside = self._y[self._x.searchsorted(start) : self._x.searchsorted(end)]
        return max(self.height(start), self.height(end), *inside.tolist())

    def to_edge(self, x: float) -> float:
        ahead = self.edges.searchsorted(x)
        return min(float(self.edges[ahead]) - x, FAR) if ahead < len(self.edges) else FAR

    def foothold(
        self, x: float, stance: float, heel: float, toe: float, widest_gap: float
    ) -> float:
        """A place near x where neither heel nor toe is over an edge, or down in a gap.

        It is short of the edge, unless it is nearly past it or the `stance` foot is there already.
        """
        for low, high in self._spans(x, heel, toe, widest_gap):
            if low < x < high:
                return low if x - low < 5 * (high - x) and stance < low - toe else high
        return x

    def aim(
        self, stance: float, stride: float, heel: float, toe: float, widest_gap: float
    ) -> float | None:
        """The next of some even steps, of which the last straddles an edge, if one is near."""
        for low, high in self._spans(stance + stride, heel, toe, widest_gap):
            if high > stance + toe:
                half = max(_STRADDLE * stride, high - low + 0.4 * toe) / 2
                far = (low + high) / 2 - half - stance
                steps = round(far / stride + 0.1)
                return stance + far / steps if steps > 0 else (low + high) / 2 + half
        return None

    def _spans(
        self, x: float, heel: float, toe: float, widest_gap: float
    ) -> list[tuple[float, float]]:
        """Near x, those in which an ankle may not be."""
        spans: list[list[float]] = []
        for edge in self.edges[np.abs(self.edges - x) < 3 * widest_gap].tolist():
            rises = self.height(edge + 2 * _BESIDE) > self.height(edge - 2 * _BESIDE)
            gap = spans and rises and not spans[-1][2] and edge - spans[-1][1] < widest_gap
            # A foot may overhang by a little, but must keep clear of a wall.
            low, high = (
                (edge - 1.5 * toe, edge - 0.2 * heel)
                if rises
                else (edge - 0.6 * toe, edge - 1.8 * heel)
            )
            if gap:
                spans[-1][1:] = high, rises
            else:
                spans.append([low, high, rises])
        return [(low, high) for low, high, _ in spans]


@lru_cache(maxsize=16)
def relief_of(scenery: Scenery, depth: float) -> Relief:
    return Relief(scenery, depth)
