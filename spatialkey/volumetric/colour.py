"""Colours as a display's codes: red in the highest bits, then green, then blue. 0 is unlit."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.srgb import to_display, to_linear

Codes = NDArray[np.uint32]
Pixels = NDArray[np.uint8]

# Bits of red, green and blue for each colour depth. One bit is white.
DEPTHS = {
    1: (0, 0, 1),
    3: (1, 1, 1),
    6: (2, 2, 2),
    8: (3, 3, 2),
    12: (4, 4, 4),
    16: (5, 6, 5),
    24: (8, 8, 8),
}
# A display can only add light, so darker colours are raised to this, and black to a grey.
_DIMMEST = 0.4
# With one bit a channel, a channel is lit if it gives this share of the strongest one's light.
_LIT_SHARE = 0.45
# Darker than this, a mixture is shown as blue, the dimmest of them. Black would else be white.
_DARK = 0.07


def encode(linear: ArrayLike, bits: int) -> Codes:
    """(...) codes for (..., 3) linear colours. None is 0, and each keeps its hue if it can."""
    light = np.nan_to_num(np.asarray(linear, dtype=np.float64)).clip(0, 1) + 1e-3
    if bits == 1:
        return np.ones(light.shape[:-1], np.uint32)
    if bits == 3:
        most = light.max(axis=-1, keepdims=True)
        levels = light >= _LIT_SHARE * most
        levels = np.where(
            (most < _DARK) & (levels.sum(axis=-1, keepdims=True) > 1), [0, 0, 1], levels
        )
    else:
        srgb = to_display(light)
        srgb *= np.maximum(_DIMMEST / srgb.max(axis=-1, keepdims=True), 1)
        levels = np.round((srgb - 0.0129 * (1 - srgb)).clip(0, 1) * _highest(bits))
    return (levels.astype(np.int64) << _shifts(bits)).sum(axis=-1).astype(np.uint32)


def dithered(linear: Floats, bits: int, chances: Floats) -> Codes:
    """(n,) codes whose mean light is that of (n, 3) colours, given even chances from 0 to 1."""
    if bits == 1:
        return (linear.max(axis=1) > chances).astype(np.uint32)
    highest = _highest(bits)
    below = np.floor(to_display(linear.clip(0, 1)) * highest).clip(max=highest - 1)
    low, high = to_linear(below / highest), to_linear((below + 1) / highest)
    levels = below + (linear > low + (high - low) * chances[:, None])
    return (levels.astype(np.int64) << _shifts(bits)).sum(axis=-1).astype(np.uint32)


def decode(codes: Ints, bits: int) -> Pixels:
    """(..., 3) sRGB."""
    if bits == 1:
        return np.repeat(255 * codes.astype(np.uint8)[..., None], 3, axis=-1)
    levels = (codes[..., None] >> _shifts(bits)) & _highest(bits)
    return ((levels * 255 + _highest(bits) // 2) // _highest(bits)).astype(np.uint8)


def recode(rgb: Pixels, bits: int) -> Codes:
    """The nearest codes to (..., 3) sRGB; it undoes `decode`."""
    if bits == 1:
        return np.asarray(rgb.any(axis=-1), np.uint32)
    levels = (rgb * _highest(bits) + 127) // 255
    return (levels << _shifts(bits)).sum(axis=-1).astype(np.uint32)


def _highest(bits: int) -> Ints:
    return (1 << np.array(DEPTHS[bits])) - 1


def _shifts(bits: int) -> Ints:
    _, green, blue = DEPTHS[bits]
    return np.array([green + blue, blue, 0])
