"""A piece of text in the picture."""

from dataclasses import dataclass

from spatialkey.base.arrays import Floats


@dataclass(frozen=True)
class Caption:
    """Text to centre under a pixel. Where captions collide, the higher rank is shown."""

    text: str
    pixel: Floats
    colour: Floats
    rank: float
    longest: int = 26
