"""A floor path, measured in steps: turning takes steps as distance does."""

import math

import numpy as np
import scipy

from spatialkey.base.arrays import Floats, interpolated
from spatialkey.motion.transitions.reel import Places

_MOST_TURN = np.radians(40)  # In one step.
_FINE, _ROUNDING = 0.05, 0.5  # Steps between its points, and over which corners are rounded.


class SteppedRoute:
    """From the origin, facing +Z, through places z + ix.

    Attributes:
        steps: how many it takes.
    """

    def __init__(self, places: Places, step: float) -> None:
        places = np.append(0, places)
        gone = np.append(0, np.cumsum(np.abs(np.diff(places))))
        even = np.interp(np.linspace(0, gone[-1], 2 + int(gone[-1] / step / _FINE)), gone, places)
        edge = int(4 * _ROUNDING / _FINE)
        padded = np.pad(even, edge, "reflect", reflect_type="odd")
        even = scipy.ndimage.gaussian_filter1d(padded, _ROUNDING / _FINE)[edge:-edge]
        places = np.append(0, even)
        ways = np.angle(np.gradient(even))
        headings = np.unwrap(np.append(0, ways))
        efforts = np.hypot(np.abs(np.diff(places)) / step, np.diff(headings) / _MOST_TURN)
        self.steps = max(math.ceil(efforts.sum() - 0.1), 1)
        self._marks = np.append(0, np.cumsum(efforts)) * self.steps / efforts.sum()
        self._table = np.column_stack([places.real, places.imag, headings])

    def at(self, steps: Floats) -> tuple[Places, Floats]:
        """The places and the headings, in radians, after so many steps."""
        z, x, headings = interpolated(steps, self._marks, self._table).T
        return z + 1j * x, headings
