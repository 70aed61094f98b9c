"""Laying a pad, a stick or a bare hand's reach over a space's targets, with no calibration."""

import math

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.control.layout import FRONT
from spatialkey.control.space import Space
from spatialkey.control.view import screen_axes
from spatialkey.stage.handles import Handle

_FLAT = 0.1  # A share of the depth, below which a space has no height to speak of.
_HAND = np.array([0.24, 0.2, 0.3])  # Metres across, up and deep, that a hand covers at ease.


class SpaceBox:
    """Round a space's targets, as the layout is viewed. In one that lies flat, up means away."""

    def __init__(self, handle: Handle) -> None:
        space, view = handle.space, handle.layout.view if handle.layout else None
        axes = screen_axes(FRONT if view is None else view)
        points = space.positions if space.targets else space.home[None]
        _, height, depth = np.ptp(points @ axes.T, axis=0)
        self._axes = axes[[0, 2, 1]] * [[1], [-1], [1]] if height < _FLAT * depth else axes
        seen = points @ self._axes.T
        self._low, self._size = seen.min(axis=0), np.ptp(seen, axis=0)
        self.rest = self.shares(resting_place(space))

    def place(self, shares: Floats) -> Floats:
        """(3,) on the stage, for 0 to 1 to the right, up and towards the eye."""
        return (self._low + shares * self._size) @ self._axes

    def nearest(self, place: Floats) -> Floats:
        return self.place(self.shares(place).clip(0, 1))

    def shares(self, place: Floats) -> Floats:
        return (self._axes @ place - self._low) / np.maximum(self._size, 1e-9)


class DeviceReach:
    """What one device has been seen to cover. `fit` is its profile's."""

    def __init__(self, fit: str, first: Floats) -> None:
        self._fit = fit
        self._low = first - _HAND / 2 if fit == "hand" else np.zeros(3)
        self._high = np.ones(3)

    def place(self, box: SpaceBox, metres: Floats) -> Floats:
        if self._fit == "stick":
            return box.place(_from_rest(box.rest, metres))
        if self._fit == "hand":  # It is dragged along by a hand that goes past its edge.
            self._low = self._low.clip(metres - _HAND, metres)
            return box.place((metres - self._low) / _HAND)
        self._low, self._high = np.minimum(self._low, metres), np.maximum(self._high, metres)
        shares = (metres - self._low) / (self._high - self._low)
        return box.place(shares if metres[2] else np.append(shares[:2], 0.5))


def resting_place(space: Space) -> Floats:
    """That of the target called rest or neutral, or else the first."""
    resting = (t.position for t in space.targets if t.name.casefold() in ("rest", "neutral"))
    return next(resting, space.home)


def _from_rest(rest: Floats, stick: Floats) -> Floats:
    """Let go, it is at rest. Its round gate reaches the box's corners."""
    x, y, _ = stick.tolist()
    square = (stick * math.hypot(x, y) / (max(abs(x), abs(y)) or 1)).clip(-1, 1)
    return rest + square * np.where(square > 0, 1 - rest, rest)
