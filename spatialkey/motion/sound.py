"""A sound that plays along with a take."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spatialkey.base.arrays import Floats

RATE = 48_000
_FINEST = 64  # Samples in each of the shortest stretches whose peak is kept.


@dataclass(frozen=True, eq=False)
class Sound:
    """`samples` is (n, 2) at `RATE`."""

    file: Path
    samples: NDArray[np.int16]

    @property
    def duration(self) -> float:
        return len(self.samples) / RATE

    @cached_property
    def _pyramid(self) -> list[Floats]:
        """Peaks from 0 to 1 over stretches of 64, 128, 256... samples."""
        starts = np.arange(0, self.samples.size, 2 * _FINEST)
        high, low = (
            f.reduceat(self.samples.ravel(), starts).astype(float) for f in (np.maximum, np.minimum)
        )
        levels = [np.maximum(high, -low) / max(high.max(), -low.min(), 1)]
        while len(levels[-1]) > 1:
            levels.append(np.maximum.reduceat(levels[-1], np.arange(0, len(levels[-1]), 2)))
        return levels

    def peaks(self, start: float, end: float, count: int) -> Floats:
        """The waveform over `count` equal stretches. It costs the same however long they are."""
        stretch = (end - start) * RATE / count / _FINEST
        level = int(np.clip(np.log2(max(stretch, 1)), 0, len(self._pyramid) - 1))
        peaks = self._pyramid[level]
        edges = np.floor(np.linspace(start, end, count + 1) * RATE / (_FINEST << level)).astype(int)
        first, last = edges[:-1], np.maximum(edges[1:] - 1, edges[:-1])
        values = np.maximum(peaks.take(first, mode="clip"), peaks.take(last, mode="clip"))
        return np.where((first >= 0) & (first < len(peaks)), values, 0)

    def excerpt(self, start: float, count: int, speed: float = 1.0) -> NDArray[np.int16]:
        """(count, 2) samples from a time on, silent outside the sound. Slower is also lower."""
        indices = np.round(start * RATE + np.arange(count) * speed).astype(int)
        inside = (indices >= 0) & (indices < len(self.samples))
        return self.samples.take(indices, axis=0, mode="clip") * inside[:, None]
