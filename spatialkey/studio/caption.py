"""A piece of text in the picture."""

from typing import NamedTuple

from spatialkey.base.arrays import Floats


class Caption(NamedTuple):
    """Text to centre under a pixel. Where captions collide, the higher rank is shown."""

    text: str
    pixel: Floats
    colour: Floats
    rank: float
    longest: int = 26
