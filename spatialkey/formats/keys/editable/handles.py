"""The slopes that Blender gives to imported keys, since it ignores a file's own tangents.

Version 5 makes the cubic spline with no jump in acceleration and level ends. Version 3 also keeps
each slope from carrying the curve past the keys on either side.
"""

import numpy as np

from spatialkey.base.arrays import Floats

_SWEEPS = 14  # Each at least halves what is left.


def automatic_slopes(times: Floats, values: Floats, *, clamped: bool) -> Floats:
    """For (keys, n) values."""
    spans = np.diff(times)[:, None]
    secants = np.diff(values, axis=0) / spans
    before, after = secants[:-1], secants[1:]
    share = spans[1:] / (spans[1:] + spans[:-1])
    pull = 3 * (share * before + (1 - share) * after)
    low, high = 3 * np.maximum(before, after).clip(max=0), 3 * np.minimum(before, after).clip(min=0)
    slopes = np.zeros_like(values)
    for _ in range(_SWEEPS):
        inner = (pull - share * slopes[:-2] - (1 - share) * slopes[2:]) / 2
        slopes[1:-1] = inner.clip(low, high) if clamped else inner
    return slopes
