"""The curves that come nearest to a stretch of frames, given which of them are keys.

Curves are (keys, 3, columns), as glTF has them: the slope in, the value, and the slope out.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from spatialkey.base.arrays import Bools, Floats, Ints, unit
from spatialkey.formats.keys.editable.handles import automatic_slopes

_KINK = 0.05  # Frames for which a corner at a key counts as if the curve went on straight.
_FAINT = 1e-4  # What the frames leave open stays as it was performed.


class Columns(NamedTuple):
    """
    Attributes:
        turns: (rotations, 4), the columns of each.
        low, high: (columns,), the limits of a key's value.
        to_bones: (columns, columns), into the axes in which Blender has its curves.
    """

    turns: Ints
    low: Floats
    high: Floats
    to_bones: sparse.csr_array


class Stretch(NamedTuple):
    """
    Attributes:
        times: (frames,), in frames. The inside of a hold may be thinned out.
        held: (frames,), those whose values are kept exactly, with level slopes between them.
        seams: for a loop, the slopes that its first or last frame must have.
    """

    times: Floats
    values: Floats
    held: Bools
    seams: dict[int, Floats]


def basis(times: Floats, keys: Ints) -> Floats:
    """(frames, 3 * keys): times flattened curves, this gives their values."""
    knots = times[keys]
    segment = (np.searchsorted(knots, times, side="right") - 1).clip(max=len(keys) - 2)
    span = np.diff(knots)[segment]
    t = (times - knots[segment]) / span
    ease, bulge = t * t * (3 - 2 * t), span * t * (1 - t)
    matrix = np.zeros((len(times), 3 * len(keys)))
    for column, share in enumerate((1 - ease, bulge * (1 - t), -bulge * t, ease), 1):
        matrix[np.arange(len(times)), 3 * segment + column] = share
    return matrix


class TangentFit:
    """Values and slopes are all free, by weighted least squares.

    Attributes:
        curves: as the file is to have them.
    """

    def __init__(self, stretch: Stretch, columns: Columns, keys: Ints) -> None:
        self._stretch, self._columns, self._keys = stretch, columns, keys
        times, values, held, _ = stretch
        self._basis = basis(times, keys)
        before, after = (keys - 1).clip(min=0), (keys + 1).clip(max=len(times) - 1)
        slopes = (values[after] - values[before]) / (times[after] - times[before])[:, None]
        self.curves = np.stack([slopes, values[keys], slopes], axis=1)
        level = np.column_stack([held[before], np.zeros(len(keys), bool), held[after]])
        level &= held[keys, None]
        self.curves[level] = 0
        self._free = ~level
        self._free[:, 1] = ~held[keys]
        self._free[[0, -1], 1] = False
        for end, slope in stretch.seams.items():
            self.curves[end, ::2], self._free[end] = slope, False
        self._settle()

    def played(self) -> list[Floats]:
        """(frames, columns), for each way in which the curves may be read."""
        return [self._along(self.curves)]

    def refine(self, weights: Floats) -> None:
        """Give the frames these weights."""
        free, flat = self._free.ravel(), self.curves.reshape(-1, self.curves.shape[2])
        kinks = _KINK * np.kron(np.eye(len(self._keys))[1:-1], [-1, 0, 1])
        rows = np.vstack([self._basis, kinks])
        misses = np.vstack([self._stretch.values, np.zeros((len(kinks), flat.shape[1]))])
        weights = np.append(weights, np.ones(len(kinks)))
        flat[free] += _least_squares(rows[:, free], misses - rows @ flat, weights)
        self._settle()

    def _along(self, curves: Floats) -> Floats:
        return self._basis @ curves.reshape(3 * len(curves), curves.shape[2])

    def _settle(self) -> None:
        values, (turns, low, high, _) = self.curves[:, 1], self._columns
        values[:, turns] = unit(values[:, turns])
        values.clip(low, high, out=values)


class HandleFit(TangentFit):
    """Only values are free. The slopes follow from them, as they will in Blender."""

    def played(self) -> list[Floats]:
        return [self._along(curves) for curves in self._readings]

    def refine(self, weights: Floats) -> None:
        free, units = self._free[:, 1], np.eye(len(self._keys))
        rows = self._along(self._sloped(units[:, free], clamped=False))
        misses = self._stretch.values - np.mean(self.played(), axis=0)
        self.curves[free, 1] += _least_squares(rows, misses, weights)
        self._settle()

    def _settle(self) -> None:
        super()._settle()
        values, to_bones = self.curves[:, 1], self._columns.to_bones
        clamped = self._sloped(values @ to_bones, clamped=True)
        clamped = (clamped.reshape(-1, values.shape[1]) @ to_bones.T).reshape(clamped.shape)
        self._readings = [self._sloped(values, clamped=False), clamped]
        self.curves[:, ::2] = clamped[:, ::2]  # Which keep holds still, and never overshoot.
        for end, slope in self._stretch.seams.items():
            self.curves[end, ::2] = slope
        if self._stretch.seams:
            self._readings.append(self.curves)

    def _sloped(self, values: Floats, *, clamped: bool) -> Floats:
        slopes = automatic_slopes(self._stretch.times[self._keys], values, clamped=clamped)
        return np.stack([slopes, values, slopes], axis=1)


Fitter = Callable[[Ints], TangentFit]


def _least_squares(rows: Floats, misses: Floats, weights: Floats) -> Floats:
    weighted = rows.T * weights
    normal = weighted @ rows + _FAINT * np.eye(len(weighted))
    return np.asarray(linalg.cho_solve(linalg.cho_factor(normal), weighted @ misses))
