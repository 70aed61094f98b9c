"""Lighting the cells that lines pass through.

Every line is sampled at most a pixel apart, and each sample lights the one cell nearest to it. So
a line has no gaps whichever way it runs, and costs its length rather than the number of slices.
"""

import math
from functools import cache

import numpy as np

from spatialkey.base.arrays import Bools, Floats, Ints
from spatialkey.volumetric.colour import Codes
from spatialkey.volumetric.display import Display, Swept
from spatialkey.volumetric.fit import Fit
from spatialkey.volumetric.lines import Lines, samples, within
from spatialkey.volumetric.volume import Cells, Volume

# Near the axis, slices are far less than a pixel apart. Pixels on this much arc are one light.
_SAME_PLACE = 0.75
_RIM = 0.01  # Of a cell: it keeps float32 rounding from stepping over the edge.
_MOST_KEYS = 1 << 23  # Samples that are held before their repeats are dropped.


def rasterise(lines: Lines, display: Display, fit: Fit) -> Volume:
    half, bits = display.half - _RIM, display.colour_bits
    inside = _inside(lines.starts, display) & _inside(lines.ends, display)
    clipped = 0.0 if inside.all() else 1 - float(inside.mean())
    # A sample's cell and colour sort as one number.
    kind = np.uint32 if int(np.prod(display.shape)) << bits <= 1 << 32 else np.uint64
    blocks, held = [], 0
    for points, codes in samples(within(lines, half) if clipped else lines):
        kept = _inside(points, display, _RIM / 2) if clipped else ...
        cells = _polar(points, display) if isinstance(display, Swept) else _boxed(points, display)
        keys: Ints = cells.astype(kind, copy=False)
        keys <<= bits
        keys |= codes
        blocks.append(keys[kept].ravel())
        if (held := held + keys.size) > _MOST_KEYS:
            blocks, held = [_distinct(np.concatenate(blocks), bits)], 0
    keys = _distinct(np.concatenate(blocks), bits)
    if isinstance(display, Swept):
        keys = keys.compress(_uncrowded((keys >> bits).astype(np.uint32, copy=False), display))
    cells, codes = (a.astype(np.uint32, copy=False) for a in (keys >> bits, keys & (1 << bits) - 1))
    if isinstance(display, Swept) and display.sweep == 360:
        cells, codes = _full_turn(cells, codes, display)
    return Volume(display, fit, cells, codes, clipped)


def _inside(points: Floats, display: Display, rim: float = _RIM) -> Bools:
    (x, y, z), (wide, high, deep) = np.abs(points), (display.half - rim).tolist()
    if isinstance(display, Swept):
        return (x * x + z * z <= wide * wide) & (y <= high)
    return (x <= wide) & (y <= high) & (z <= deep)


def _polar(points: Floats, display: Swept) -> Cells:
    """The cell nearest each point, among planes that span a half turn. It overwrites `points`."""
    (x, y, z), planes, size = points, display.planes, display.size
    # Steps of angle from +X, turned back by half a step so that each plane is its step's middle.
    cos, sin = math.cos(math.pi / (2 * planes)), math.sin(math.pi / (2 * planes))
    turn = np.arctan2(x * sin - z * cos, x * cos + z * sin)
    x *= x
    z *= z
    x += z
    np.sqrt(x, out=x)
    np.copysign(x, turn, out=x)  # Negative angles are on the planes' left halves.
    x += size / 2
    turn *= planes / math.pi
    turn += np.signbit(turn) * np.float32(planes)
    cells = np.minimum(turn, planes - 0.5, out=turn).astype(np.int32).view(np.uint32)
    for place in (np.subtract(size / 2, y, out=y), x):
        cells *= size
        cells += place.astype(np.int32).view(np.uint32)
    return cells


def _boxed(points: Floats, display: Display) -> Cells:
    _, rows, columns = display.shape
    x, y, z = (points + display.half.astype(np.float32)[:, None, None]).astype(np.int32)
    return ((y * rows + z) * columns + x).view(np.uint32)


def _distinct(keys: Ints, bits: int) -> Ints:
    """Sorted, with one key for each value above the low `bits`: the one that is highest in them."""
    keys.sort()
    last = np.ones(len(keys), dtype=bool)
    np.greater_equal(keys[1:] ^ keys[:-1], 1 << bits, out=last[:-1])
    return keys.compress(last)


def _uncrowded(cells: Cells, display: Swept) -> Bools:
    """Which cells to keep, so that no place near the axis is lit by many slices at once."""
    size = display.size
    places, first = _places(display.planes, size)
    width = places.shape[1]
    lines = cells // size
    columns = cells - lines * size - first  # Unsigned, so those before the first are huge.
    keep = columns >= width
    near = np.flatnonzero(~keep)
    lines, columns = lines.take(near), columns.take(near)
    planes = lines // size
    spots = places.take(planes * width + columns) + (lines - planes * size)
    keep[_distinct(spots.astype(np.int64) << 31 | near, 31) & (1 << 31) - 1] = True
    return keep


@cache
def _places(planes: int, size: int) -> tuple[Cells, int]:
    """For each plane and crowded column, the top cell of its place; and the first such column."""
    radii = np.abs(np.arange(size) + 0.5 - size / 2)
    groups = np.ceil(np.pi * radii / _SAME_PLACE).clip(min=1).astype(int)
    crowded = np.flatnonzero(groups < planes)
    places = (np.arange(planes)[:, None] * groups[crowded] // planes * size + crowded) * size
    return places.astype(np.uint32), (size - len(crowded)) // 2


def _full_turn(cells: Cells, codes: Codes, display: Swept) -> tuple[Cells, Codes]:
    """The planes' cells as slices of a full turn. Past a half turn, a plane is seen from behind."""
    size, planes = display.size, display.planes
    plane, pixel = np.divmod(cells.astype(np.int64), size * size)
    steps = np.concatenate([plane, plane + planes])
    pixels = np.concatenate([pixel, pixel + size - 1 - 2 * (pixel % size)])
    slices, between = np.divmod(steps, 2 * planes // display.slices)
    turned = (slices * size * size + pixels)[between == 0]
    order = turned.argsort()
    return turned[order].astype(np.uint32), np.tile(codes, 2)[between == 0][order]
