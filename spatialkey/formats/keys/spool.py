"""A table with a row for each frame, kept on disk."""

import tempfile
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Bools, Floats, Ints
from spatialkey.base.errors import SpatialkeyError

FRAMES_AT_ONCE = 256
_IN_MEMORY = 1 << 20  # Bytes.


class _Block(NamedTuple):
    """At `offset` is its first row, and then each of the columns that `vary` in it."""

    offset: int
    start: int
    length: int
    vary: Bools


class Spool:
    """It is filled, and then read as often as need be.

    Attributes:
        first, last, low, high: (columns,), over all of its rows.
    """

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._blocks: list[_Block] = []
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(self, rows: Floats) -> None:
        low, high = rows.min(axis=0), rows.max(axis=0)
        if not self._count:
            self.first, self.low, self.high = rows[0].copy(), low, high
        self.low, self.high = np.minimum(self.low, low), np.maximum(self.high, high)
        self.last, vary = rows[-1].copy(), low != high
        self._blocks.append(_Block(self._file.tell(), self._count, len(rows), vary))
        self._count += len(rows)
        try:
            self._file.write(rows[0].tobytes() + rows.T[vary].tobytes())
            self._file.flush()
        except OSError as error:
            raise SpatialkeyError(
                f"{tempfile.gettempdir()}: cannot keep the frames here: {error.strerror}"
            ) from None

    def blocks(self, columns: slice = slice(None)) -> Iterator[Floats]:
        """Its rows, as they were added."""
        return (self._read(block, columns) for block in self._blocks)

    def rows(self, frames: Ints) -> Floats:
        """For rising frames."""
        parts = []
        for block in self._blocks:
            start, end = np.searchsorted(frames, (block.start, block.start + block.length))
            if start < end:
                parts.append(self._read(block, slice(None))[frames[start:end] - block.start])
        return np.concatenate(parts)

    def close(self) -> None:
        self._file.close()

    def _read(self, block: _Block, columns: slice) -> Floats:
        def numbers(skipped: int, count: int) -> Floats:
            self._file.seek(block.offset + 8 * skipped)
            return np.frombuffer(self._file.read(8 * count))

        start, end, _ = columns.indices(width := len(block.vary))
        rows, vary = np.tile(numbers(start, end - start), (block.length, 1)), block.vary[columns]
        before, wanted = (block.length * int(each.sum()) for each in (block.vary[:start], vary))
        rows[:, vary] = numbers(width + before, wanted).reshape(-1, block.length).T
        return rows
