"""The sRGB transfer curve, on values from 0 to 1."""

import numpy as np
from numpy.typing import ArrayLike

from spatialkey.base.arrays import Floats


def to_display(linear: ArrayLike) -> Floats:
    values = np.clip(linear, 0, 1)
    return np.where(values < 0.0031308, 12.92 * values, 1.055 * values ** (1 / 2.4) - 0.055)


def to_linear(display: Floats) -> Floats:
    return np.where(display < 0.04045, display / 12.92, ((display + 0.055) / 1.055) ** 2.4)
