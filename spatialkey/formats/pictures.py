"""Opening a stranger's picture."""

import io
import warnings
from collections.abc import Sequence

from PIL import Image

from spatialkey.base.errors import SpatialkeyError

_MAX_SIDE = 8192


def open_picture(data: bytes, formats: Sequence[str]) -> Image.Image:
    """Its pixels are not decoded yet. Raises OSError if it is in none of the formats."""
    too_large = SpatialkeyError(f"it is over the limit of {_MAX_SIDE} pixels a side")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data), formats=list(formats))
    except Image.DecompressionBombError:
        raise too_large from None
    if max(image.size) > _MAX_SIDE:
        raise too_large
    return image
