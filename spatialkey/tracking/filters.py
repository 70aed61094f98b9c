"""Smoothing: the 1€ filter against jitter, and a fading gap against jumps."""

import math

import numpy as np

from spatialkey.base.arrays import Floats

_SPEED_CUTOFF = 4.0  # Hz.


def _share(cutoff: float, dt: float) -> float:
    return 1 / (1 + 1 / (2 * math.pi * cutoff * dt))


class OneEuro:
    """A low-pass filter whose cutoff is `cutoff + beta * speed` (Casiez, Roussel and Vogel, 2012).

    The three axes share one cutoff, so that a diagonal stroke stays straight.
    """

    def __init__(self, cutoff: float, beta: float, position: Floats) -> None:
        self._cutoff, self._beta = cutoff, beta
        self._raw = self._smooth = position
        self._velocity = np.zeros(3)

    def step(self, position: Floats, dt: float) -> Floats:
        self._velocity += _share(_SPEED_CUTOFF, dt) * ((position - self._raw) / dt - self._velocity)
        cutoff = self._cutoff + self._beta * math.hypot(*self._velocity.tolist())
        self._raw = position
        self._smooth = self._smooth + _share(cutoff, dt) * (position - self._smooth)
        return self._smooth


class Gap:
    """An offset that dies away as a critically damped spring does: it starts and ends gently."""

    def __init__(self) -> None:
        self._offset: Floats = np.zeros(3)
        self._velocity: Floats = np.zeros(3)
        self._pace = 0.0

    def widen(self, jump: Floats, half_life: float) -> None:
        self._offset = self._offset + jump
        self._pace = 1.678 / half_life  # (1 + x) exp(-x) is a half there.

    def step(self, dt: float) -> Floats:
        if self._pace:
            drive = (self._velocity + self._pace * self._offset) * dt
            decay = math.exp(-self._pace * dt)
            self._offset = (self._offset + drive) * decay
            self._velocity = (self._velocity - self._pace * drive) * decay
            if self._offset @ self._offset + self._velocity @ self._velocity < 1e-16:
                self._offset, self._velocity, self._pace = np.zeros(3), np.zeros(3), 0.0
        return self._offset
