"""One volume: its lit cells, which are about one in a thousand."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spatialkey.base.arrays import Floats, Ints
from spatialkey.volumetric.colour import Codes, Pixels, decode
from spatialkey.volumetric.display import Display
from spatialkey.volumetric.fit import Fit

Cells = NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Volume:
    """
    Attributes:
        cells: rising, each (slice * rows + row) * columns + column.
        codes: each cell's colour.
        clipped: the share of the lines that reached outside the volume.
    """

    display: Display
    fit: Fit
    cells: Cells
    codes: Codes
    clipped: float = 0.0

    def indices(self) -> tuple[Ints, Ints, Ints]:
        """Each lit cell's slice, row and column."""
        _, rows, columns = self.display.shape
        lines = self.cells // columns
        slices = lines // rows
        return slices, lines - slices * rows, self.cells - lines * columns

    def points(self) -> Floats:
        """(cells, 3): the middle of each lit cell, metres, stage frame."""
        return self.fit.centre + self.fit.pitch(self.display) * self.display.middles(
            *self.indices()
        )

    def colours(self) -> Pixels:
        """(cells, 3), sRGB."""
        bits = self.display.colour_bits
        if bits <= 8:
            return decode(np.arange(1 << bits), bits).take(self.codes, axis=0)
        return decode(self.codes, bits)

    def lit(self, index: int) -> tuple[Ints, Codes]:
        """One slice's lit pixels, each row * columns + column, and their codes."""
        _, rows, columns = self.display.shape
        first, last = index * rows * columns, (index + 1) * rows * columns - 1
        start = self.cells.searchsorted(np.uint32(first))
        end = self.cells.searchsorted(np.uint32(last), side="right")
        return self.cells[start:end] - first, self.codes[start:end]

    def image(self, index: int) -> Pixels:
        """(rows, columns, 3): one slice in sRGB, black where unlit."""
        pixels, codes = self.lit(index)
        image = np.zeros((*self.display.shape[1:], 3), np.uint8)
        image.reshape(-1, 3)[pixels] = decode(codes, self.display.colour_bits)
        return image
