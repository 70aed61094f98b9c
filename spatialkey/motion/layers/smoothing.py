"""A curve under a Gaussian blur. Only the stretches that are looked at are worked out."""

import numpy as np
import scipy

from spatialkey.base.arrays import Floats
from spatialkey.motion.path import Curve

_RATE, _STRETCH = 120, 512  # Samples in a second, and in a stretch.


class Smoothed:
    """`seconds` is the blur's standard deviation."""

    def __init__(self, curve: Curve, seconds: float) -> None:
        self._curve, self._first = curve, float(curve.times[0])
        self._gaps = 1 + int((curve.times[-1] - self._first) * _RATE)
        self._gap = (curve.times[-1] - self._first) / self._gaps
        self._spread, self._stretches = seconds / self._gap, dict[int, Curve]()

    def at(self, time: float) -> Floats:
        return self._stretch(int(self._number(time))).at(time)

    def along(self, times: Floats) -> Floats:
        numbers, values = self._number(times), np.empty((len(times), self._curve.values.shape[1]))
        for number in np.unique(numbers):
            values[numbers == number] = self._stretch(int(number)).along(times[numbers == number])
        return values

    def _number(self, times: Floats | float) -> Floats:
        return np.clip((times - self._first) / self._gap, 0, self._gaps - 1) // _STRETCH

    def _stretch(self, number: int) -> Curve:
        if number not in self._stretches:
            reach = round(4 * self._spread) + 2  # SciPy cuts its kernel off at 4 deviations.
            first, last = number * _STRETCH - reach, (number + 1) * _STRETCH + reach
            times = self._first + self._gap * np.arange(max(first, 0), min(last, self._gaps) + 1)
            blurred = scipy.ndimage.gaussian_filter1d(
                self._curve.along(times), self._spread, axis=0, mode="nearest"
            )
            self._stretches[number] = Curve(times, blurred)
        return self._stretches[number]
