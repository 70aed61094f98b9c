"""Alpha, from a renderer that has none: the same picture is drawn on black and on grey."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from spatialkey.base.srgb import to_display, to_linear

Pixels = NDArray[np.uint8]

GREY = 0.5  # Linear. On white, a glow would be clipped.
_LINEAR = to_linear(np.arange(256) / 255).astype(np.float32)
_DITHER = 0.02  # Of alpha, that the renderer's noise may add or take.
_BLEED = 4  # Pixels.


def cut_out(on_black: Pixels, on_grey: Pixels) -> Pixels:
    """(height, width, 4), sRGB, with colours that are not multiplied by their alpha."""
    black, grey = _LINEAR[on_black], _LINEAR[on_grey]
    # The darkest channel is the one that is never clipped.
    channel = on_black.argmin(axis=2)[..., None]
    through = np.take_along_axis(grey - black, channel, axis=2)[..., 0] / GREY
    # A glow hides nothing, but needs alpha to be seen.
    alpha = np.maximum(1 - through, black.max(axis=2))
    levels = ((alpha - _DITHER) * (255 / (1 - 2 * _DITHER))).round().clip(0, 255).astype(np.uint8)
    picture, edge = np.dstack([on_black, levels]), (levels > 0) & (levels < 255)
    picture[edge, :3] = np.round(255 * to_display(black[edge] / alpha[edge, None]))
    picture[levels == 0] = 0
    return picture


def bled(picture: Pixels) -> Pixels:
    """With edges' colours carried on under what is clear, lest scaling or video darken them."""
    solid = picture[..., 3] > 0
    for box in ndimage.find_objects(ndimage.maximum_filter(solid, 2 * _BLEED + 1).view(np.uint8)):
        part = picture[box]
        gaps, (rows, columns) = ndimage.distance_transform_edt(~solid[box], return_indices=True)
        near = (gaps > 0) & (gaps <= _BLEED)
        part[near, :3] = part[rows[near], columns[near], :3]
    return picture


def over(picture: Pixels, colour: tuple[int, int, int]) -> Pixels:
    """(height, width, 3): a cut-out on an sRGB colour, which is kept exactly."""
    top = Image.fromarray(picture)
    whole = Image.new("RGB", top.size, colour)
    whole.paste(top, mask=top)
    return np.asarray(whole)
