"""A floor with things on it, as one walker meets them. Points are z + ix."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from spatialkey.base.arrays import Bools, Floats
from spatialkey.motion.transitions.reel import Places
from spatialkey.motion.travel.physique import Physique

_HIGHEST_STEP = 0.35  # Of a leg's length. What is taller is walked round.
_OVERHANG = 0.55  # The share of a sole's length that must be on a stone.
_CELLS, _FINEST = 220, 0.12  # Of the map: along its longer side, and in steps.
_BLOCKED = 40.0  # How many times as long a way counts, where no one can walk.
_MOVES = ((0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1))


class Blocks(NamedTuple):
    """Upright boxes, a row for each.

    Attributes:
        centres, halves: of the outline: its middle, and half of each side.
        firm: whether a foot may stand on it.
    """

    centres: Places
    halves: Places
    bottoms: Floats
    tops: Floats
    firm: Bools

    def among(self, kept: Bools) -> "Blocks":
        return Blocks._make(each[kept] for each in self)

    def gaps(self, points: Places) -> Floats:
        """(..., blocks): the distance to each outline; negative inside it."""
        off = points[..., None] - self.centres
        z, x = np.abs(off.real) - self.halves.real, np.abs(off.imag) - self.halves.imag
        return np.hypot(z.clip(0), x.clip(0)) + np.maximum(z, x).clip(None, 0)


class FloorPlan:
    """
    Args:
        ends: all the places at which anyone starts or stops.
    """

    def __init__(self, blocks: Blocks, physique: Physique, ends: Places) -> None:
        self._physique, self._ends = physique, ends
        low, under = blocks.tops <= _HIGHEST_STEP * physique.leg, blocks.bottoms < physique.height
        self.walls, self.low = blocks.among(under & ~low), blocks.among(low)
        self.stones = self.low.among(self.low.firm)
        self._half = max((foot.half for foot in physique.feet), key=abs)

    def room(self, centres: Places) -> Floats:
        """How far a body there is from touching a wall."""
        return self.walls.gaps(centres).min(axis=-1, initial=np.inf) - self._physique.radius

    def footing(self, soles: Places, headings: Floats) -> Floats:
        """The height at which each foot would stand; NaN where it cannot."""
        low, half, ways = self.low, self._half, np.exp(1j * headings) * self._half.real
        bearing = np.maximum(*(low.gaps(soles + k * _OVERHANG * ways) for k in (-1, 1)))
        on = low.firm & (bearing < -0.3 * half.imag)
        heights = np.where(on, low.tops, 0).max(axis=-1, initial=0)
        nearest = np.minimum.reduce([low.gaps(soles + k * ways) for k in (-1, 0, 1)])
        clash = (low.tops > heights[..., None] + 1e-6) & (nearest < 1.2 * half.imag)
        return np.where(clash.any(axis=-1), np.nan, heights)

    def onto_stones(self, soles: Places) -> Places:
        """The nearest place for each that is well on a stone."""
        stones = self.stones
        row = stones.gaps(soles).argmin(axis=-1)
        off, halves, inset = soles - stones.centres[row], stones.halves[row], self._half.real
        z, x = ((each - inset).clip(0) for each in (halves.real, halves.imag))
        return stones.centres[row] + off.real.clip(-z, z) + 1j * off.imag.clip(-x, x)

    def crossed(self, starts: Places, ends: Places) -> Floats:
        """The height of the tallest thing that each foot passes over."""
        points = starts[:, None] + (ends - starts)[:, None] * np.linspace(0, 1, 9)
        over = self.low.gaps(points).min(axis=1) < self._half.imag
        return np.where(over, self.low.tops, 0).max(axis=-1, initial=0)

    def distances_to(self, goal: complex) -> "Distances":
        if not (len(self.walls.tops) or (~self.low.firm).any()):
            return Distances(goal, 0j, 1.0, None)
        grid, links = self._map
        corner, cell = complex(grid[0, 0]), float((grid[1, 0] - grid[0, 0]).real)
        nearest = int(np.abs(grid - goal).argmin())
        walked = scipy.sparse.csgraph.dijkstra(links, directed=False, indices=nearest)
        # What the moves of the grid would add on a bare floor is taken out again.
        off = grid - grid.flat[nearest]
        short, long = np.sort(np.abs([off.real, off.imag]), axis=0)
        knights = np.minimum(short, long - short)
        bare = knights * 5**0.5 + (short - knights) * 2**0.5 + (long - short - knights)
        return Distances(goal, corner, cell, walked.reshape(grid.shape) - bare)

    @cached_property
    def _map(self) -> tuple[Places, "scipy.sparse.csr_array"]:
        physique, things = self._physique, (self.walls, self.low)
        points = np.concatenate(
            [self._ends, *(e.centres + k * e.halves for e in things for k in (-1, 1))]
        )
        # What is far beyond anyone's way does not coarsen the map.
        reach = 2 * (np.ptp(self._ends.real) + np.ptp(self._ends.imag)) + 20 * physique.step
        spans = [
            (part(points).clip(part(self._ends).min() - reach, part(self._ends).max() + reach))
            for part in (np.real, np.imag)
        ]
        margin = 4 * physique.radius + physique.step
        cell = max(_FINEST * physique.step, (max(map(np.ptp, spans)) + 2 * margin) / _CELLS)
        z, x = (np.arange(each.min() - margin, each.max() + margin, cell) for each in spans)
        grid = np.add.outer(z, 1j * x)
        wet = (self.low.among(~self.low.firm).gaps(grid) < -0.35 * physique.step).any(axis=-1)
        wet &= self.stones.gaps(grid).min(axis=-1, initial=np.inf) > 0.45 * physique.step
        slowness = np.where(wet | (self.room(grid) < 0), _BLOCKED, 1.0)
        numbers = np.pad(np.arange(grid.size).reshape(grid.shape), 2, constant_values=-1)
        here, rows = numbers[2:-2, 2:-2].ravel(), []
        for down, across in _MOVES:
            there = np.roll(numbers, (-down, -across), (0, 1))[2:-2, 2:-2].ravel()
            length = (
                cell * np.hypot(down, across) * (slowness.flat[here] + slowness.flat[there]) / 2
            )
            rows.append(np.array([length, here, there])[:, there >= 0])
        lengths, *pairs = np.hstack(rows)
        shape = grid.size, grid.size
        return grid, scipy.sparse.csr_array((lengths, np.array(pairs, np.int32)), shape=shape)


class Distances(NamedTuple):
    """How far it is to a goal. `detours` is a grid of what things in the way add."""

    goal: complex
    corner: complex
    cell: float
    detours: Floats | None

    def __call__(self, places: Places) -> Floats:
        straight = np.abs(places - self.goal)
        if self.detours is None:
            return straight
        at = (places - self.corner) / self.cell
        return straight + scipy.ndimage.map_coordinates(
            self.detours, [at.real, at.imag], order=1, mode="nearest"
        )

    def downhill(self, places: Places, span: float) -> Floats:
        """The heading at which it falls fastest."""
        if self.detours is None:
            return np.angle(self.goal - places)
        z, x = (self(places - way) - self(places + way) for way in (span, 1j * span))
        return np.arctan2(x, z)
