"""Beats: the moments at which a cursor arrives at a target."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from spatialkey.base.arrays import Floats
from spatialkey.control.space import Space

_LEAST_WEIGHT = 0.6  # A target that never counts for this much was only passed by.
_THERE = 0.02  # It has arrived when this share of its approach is left.


class Beat(NamedTuple):
    time: float
    target: str


def arrivals(space: Space, times: Floats, cursors: Floats) -> list[Beat]:
    """One at most for each stretch of the (n, 3) cursors over which the same target is nearest."""
    distances = cdist(cursors, space.positions)
    nearest, beats = distances.argmin(axis=1), []
    for first, last in pairwise([0, *np.flatnonzero(np.diff(nearest)) + 1, len(times)]):
        target = nearest[first]
        gaps = distances[first:last, target]
        approach = distances[max(first - 1, 0), target] - gaps.min()
        there = first + int(np.argmax(gaps <= gaps.min() + _THERE * approach))
        if there and space.weights(cursors[first + gaps.argmin()])[target] >= _LEAST_WEIGHT:
            beats.append(Beat(float(times[there]), space.names[target]))
    return beats
