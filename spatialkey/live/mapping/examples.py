"""A whole mapping from a few examples, by the radial basis functions that blend the targets."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from scipy.spatial.distance import cdist

from spatialkey.base.arrays import Floats, lengths
from spatialkey.control.space import Space
from spatialkey.live.mapping.controls import AXES, Control
from spatialkey.live.mapping.model import MOST_EXAMPLES, MappingExample, Mappings
from spatialkey.tracking.devices import Devices

_THIN = 0.1  # A share of the widest spread, below which a direction has no slope of its own.
_ALIKE = 0.5  # In least stirs: examples that are nearer than this are one.
_NEAR = 0.06  # The same, as a share of the examples' spread.
_BEYOND = 0.1  # A share of the targets' box, by which the cursor may leave it.


class LearntMap:
    """A linear kernel with a linear polynomial, over the controls that the examples differ in.

    Faders and the like come first, then positions, and a face or a rotation only if nothing else
    differs. A control that has not been heard counts as 0.
    """

    def __init__(self, examples: Sequence[MappingExample], space: Space) -> None:
        examples = [each for each in examples if each.target in space.names]
        self.controls = _telling(examples)
        if not self.controls:
            return
        values = _table(examples, self.controls)
        # Of those that differ only in what does not count, the last stands.
        kept = ~np.triu(cdist(*[values / np.ptp(values, axis=0)] * 2) < _NEAR, 1).any(axis=1)
        examples, values = list(compress(examples, kept)), values[kept]
        self._centre, self._scales = values.mean(axis=0), np.ptp(values, axis=0) + 1e-12
        self._points = (values - self._centre) / self._scales
        _, spreads, axes = np.linalg.svd(self._points, full_matrices=False)
        self._axes, count = axes[spreads > _THIN * spreads[0]].T, len(values)
        slopes = np.column_stack([np.ones(count), self._points @ self._axes])
        corner = np.zeros((slopes.shape[1],) * 2)
        system = np.block([[cdist(self._points, self._points), slopes], [slopes.T, corner]])
        places = [space.target(each.target).position for each in examples]
        wanted = np.vstack([places, np.zeros((len(corner), 3))])
        self._coefficients = np.linalg.lstsq(system, wanted)[0]
        margin = _BEYOND * np.ptp(space.positions, axis=0)
        self._box = space.positions.min(axis=0) - margin, space.positions.max(axis=0) + margin
        self._values, self._heard = np.zeros(len(self.controls)), False

    def __call__(self, values: Floats) -> Floats:
        point = (values - self._centre) / self._scales
        terms = np.concatenate([lengths(self._points - point), [1], point @ self._axes])
        return (terms @ self._coefficients).clip(*self._box)

    def follow(self, devices: Devices, now: float) -> Floats | None:
        """The cursor, once any of its controls has been heard. One that is lost holds."""
        for column, control in enumerate(self.controls):
            if (value := control.value(devices, now)) is not None:
                self._values[column], self._heard = value, True
        return self(self._values) if self.controls and self._heard else None


def with_example(mappings: Mappings, new: MappingExample) -> Mappings:
    """It takes the place of any that was given with the controls as they are now."""

    def is_alike(old: MappingExample) -> bool:
        return old.space == new.space and not _differing([old, new], _ALIKE)

    kept = (each for each in mappings.examples if not is_alike(each))
    return replace(mappings, examples=(*kept, new)[-MOST_EXAMPLES:])


def _table(examples: Sequence[MappingExample], controls: Sequence[Control]) -> Floats:
    return np.array([[each.values.get(c, 0.0) for c in controls] for each in examples])


def _differing(examples: Sequence[MappingExample], stirs: float) -> list[Control]:
    """What is tracked must have been seen in all of them."""
    heard = dict.fromkeys(control for each in examples for control in each.values)
    controls = [c for c in heard if not c.is_tracked or all(c in e.values for e in examples)]
    return [
        control
        for control, column in zip(controls, _table(examples, controls).T, strict=True)
        if np.ptp(column) > stirs * control.stir(float(np.abs(column).max()))
    ]


def _telling(examples: Sequence[MappingExample]) -> list[Control]:
    controls = _differing(examples, 1.0) if examples else []
    handled = [each for each in controls if not each.is_tracked]
    return handled or [each for each in controls if each.name in AXES] or controls
