"""Where and when a walk's feet land."""

from dataclasses import dataclass, replace

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.immutable import Immutable


@dataclass(frozen=True, eq=False)
class Footprints(Immutable):
    """The walk starts standing at the origin, facing +Z. Its last two prints are side by side.

    Attributes:
        places: (prints,), z + ix of the middle of each sole. The feet take turns.
        headings: (prints,), radians.
        heights: (prints,), above the floor.
        overs: (prints,), the height of what the foot must clear on its way there.
        lead: 1 if the left foot steps first, and -1 if the right does.
        frames: from one landing to the next.
    """

    places: np.ndarray
    headings: Floats
    heights: Floats
    overs: Floats
    lead: float
    frames: int

    def __len__(self) -> int:
        return len(self.places)

    @property
    def sides(self) -> Floats:
        return self.lead * (-1.0) ** np.arange(len(self))

    @property
    def landings(self) -> Floats:
        """(prints,), in frames."""
        return (np.arange(len(self)) + 1.5) * self.frames

    def moved(self, number: int, place: complex, height: float) -> "Footprints":
        """Either of the last two takes the other with it, and stays on the floor."""
        places, heights, last = self.places.copy(), self.heights.copy(), len(self) - 2
        places[slice(last, None) if number >= last else number] += place - places[number]
        heights[number] = height * (number < last)
        return replace(self, places=places, heights=heights)
