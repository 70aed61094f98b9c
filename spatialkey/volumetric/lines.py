"""Coloured line segments, and points along them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spatialkey.base.arrays import Floats, Ints, runs
from spatialkey.volumetric.colour import Codes

# Lines are cut into pieces of this many samples, so that most of the work is broadcasting.
_PIECE = 4
_BLOCK = 8192  # Pieces at a time, which stay in the cache.
_ALONG = np.arange(_PIECE, dtype=np.float32)[:, None]


@dataclass(frozen=True, eq=False)
class Lines:
    """`starts` and `ends` are (3, n) float32, in a display's frame; `codes` is (n,)."""

    starts: Floats
    ends: Floats
    codes: Codes

    def __add__(self, other: "Lines") -> "Lines":
        return Lines(
            np.hstack([self.starts, other.starts]),
            np.hstack([self.ends, other.ends]),
            np.hstack([self.codes, other.codes]),
        )


def joining(points: Floats, pairs: Ints, codes: Codes) -> Lines:
    """Lines between (3, n) points, for (2, lines) pairs of their indices."""
    return Lines(points.take(pairs[0], axis=1), points.take(pairs[1], axis=1), codes)


def within(lines: Lines, half: Floats) -> Lines:
    """The parts of the lines that are inside a box of these half-sides about the origin."""
    starts, steps = lines.starts.astype(np.float64), lines.ends.astype(np.float64)
    with np.errstate(all="ignore"):  # A line along a side divides by 0, and rightly gets infinity.
        steps -= starts
        low, high = (-half[:, None] - starts) / steps, (half[:, None] - starts) / steps
        enter = np.minimum(low, high).max(axis=0).clip(min=0)
        leave = np.maximum(low, high).min(axis=0).clip(max=1)
        kept = enter <= leave
    start, end = (
        (starts[:, kept] + steps[:, kept] * along[kept]).clip(-half[:, None], half[:, None])
        for along in (enter, leave)
    )
    return Lines(start.astype(np.float32), end.astype(np.float32), lines.codes[kept])


def samples(lines: Lines) -> Iterator[tuple[Floats, Codes]]:
    """Blocks of (3, k, n) points and (n,) codes: each line's ends, and at most 1 apart between."""
    steps = lines.ends - lines.starts
    pieces = np.ceil((np.sqrt(np.einsum("in,in->n", steps, steps)) + 1) / _PIECE)
    steps /= pieces * _PIECE - 1
    # Rows of 32 bytes are the quickest to gather, and a float32 holds any code exactly.
    table = np.vstack([lines.starts, steps, lines.codes, pieces], dtype=np.float32).T.copy()
    counts = pieces.astype(np.intp)
    totals = np.cumsum(counts)
    cuts = totals.searchsorted(np.arange(_BLOCK, totals[-1] if len(totals) else 0, _BLOCK))
    for first, last in zip([0, *cuts], [*cuts, len(counts)], strict=True):
        owners, places = runs(counts[first:last])
        rows = table[first:last].take(owners, axis=0).T.copy()[:, None]
        points = rows[3:6] * ((places * _PIECE).astype(np.float32) + _ALONG)
        points += rows[:3]
        yield points, rows[6, 0].astype(np.uint32)
