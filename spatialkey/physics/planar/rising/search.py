"""Finding a safe way along a guide.

A tree grows from each end, and mostly from cells that it has seldom tried, as in KPIECE (Sucan and
Kavraki, 2008). The cheapest way in which they meet is then smoothed. The dice are seeded.
"""

from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.step import STEP
from spatialkey.physics.planar.rig import PlanarRig
from spatialkey.physics.planar.rising.guide import PoseGuide
from spatialkey.physics.planar.rising.statics import resting, travel

Dice = np.random.Generator

_ROUNDS, _ROUNDS_MORE, _SHOOTS, _ROOTS, _MEETINGS = 80, 10, 200, 5, 40
_LEEWAY, _MORE_LEEWAY = 0.6, 0.02  # How far it may stray; and further, in each round.
_PASSES, _RIVALS, _BEND = 300, 6, 0.25
_NEAR, _SHOOT, _NUDGE, _SHORT = 0.12, 0.3, 0.15, 0.4  # Radians.
_EASE = 0.07  # Seconds over which corners are rounded, for a body whose centre is a metre high.


def way_through(rig: PlanarRig, keys: Floats, seed: int) -> Floats:
    """A posture for each step, by way of the (n, links) keys; or none, if it finds no way."""
    guide, dice = PoseGuide(rig, keys), np.random.default_rng(seed)
    if (way := _connected(guide, dice)) is None:
        return keys[:0]
    for parity in np.arange(_PASSES) % 2:
        way = _improved(guide, way, np.arange(1 + parity, len(way) - 1, 2), dice)
    legs = [travel(guide.body, *ends) for ends in pairwise(way)]
    postures = np.vstack([way[0], *(leg.postures for leg in legs)])
    times = np.concatenate([[0], *(leg.seconds for leg in legs)]).cumsum()
    ease = _EASE * np.sqrt(guide.body.height)
    steps = np.arange(-ease, times[-1] + 3 * ease, STEP)
    sharp = np.column_stack([np.interp(steps, times, angles) for angles in postures.T])
    smooth: Floats = gaussian_filter1d(sharp, ease / STEP, axis=0, mode="nearest")
    return smooth


class _Tree:
    """Its roots are the steadiest postures near to one end of the guide.

    Attributes:
        best: the cheapest node in each cell.
    """

    def __init__(self, guide: PoseGuide, end: Floats, dice: Dice) -> None:
        near = guide.allowed(end + _noise(dice, _NEAR, (2 * _SHOOTS, len(end))))
        near[:, 0] = end[0]
        near[:, 0] = resting(guide.body, near).pitches
        twitch = guide.towards(near, near + 0.01 * np.eye(len(end))[-1])[0]
        strays = np.square((near - end) * guide.scales).sum(axis=1)
        costs = np.where(strays < _LEEWAY, 100 * twitch + 20 * strays, np.inf)
        roots = np.argsort(costs)[:_ROOTS]
        self.postures, self.costs, self.cells = near[roots], costs[roots], guide.cells(near[roots])
        self.best, self._parents = np.arange(_ROOTS), np.full(_ROOTS, -1)
        self._guide, self._dice, self._tried = guide, dice, np.zeros(_ROOTS)

    def grow(self, direction: int, leeway: float) -> None:
        guide, dice, odds = self._guide, self._dice, (1 + self._tried[self.best]) ** -2
        parents = dice.choice(self.best, _SHOOTS, p=odds / odds.sum())
        np.add.at(self._tried, parents, 1)
        starts = self.postures[parents]
        stages = guide.nearest(starts)[0]
        aims = guide.stages.take(
            stages + direction * dice.integers(3, size=_SHOOTS), 0, mode="clip"
        )
        along, back = dice.random((2, _SHOOTS, 1))
        goals = starts + (aims - guide.stages[stages]) * along
        goals += (aims - goals) * 0.6 * back**3 + _noise(dice, _SHOOT, goals.shape)
        costs, ends = guide.towards(starts, guide.allowed(goals))
        kept = np.isfinite(costs) & (guide.nearest(ends)[1] < leeway)
        if direction < 0:  # The body will come the other way.
            costs[kept] = guide.between(ends[kept], starts[kept])
            kept &= np.isfinite(costs)
        self._add(parents[kept], ends[kept], self.costs[parents[kept]] + costs[kept])

    def to_root(self, node: int) -> Floats:
        nodes = [node]
        while self._parents[nodes[-1]] >= 0:
            nodes.append(self._parents[nodes[-1]])
        return self.postures[nodes]

    def _add(self, parents: Ints, postures: Floats, costs: Floats) -> None:
        nodes = np.append(self.best, len(self.costs) + np.arange(len(costs)))
        self.postures, self.costs = (
            np.vstack([self.postures, postures]),
            np.append(self.costs, costs),
        )
        self.cells = np.append(self.cells, self._guide.cells(postures))
        self._parents, tried = (
            np.append(self._parents, parents),
            np.pad(self._tried, (0, len(costs))),
        )
        nodes = nodes[np.argsort(self.costs[nodes], kind="stable")]
        _, firsts, cells = np.unique(self.cells[nodes], return_index=True, return_inverse=True)
        self.best, self._tried = nodes[firsts], tried
        # A node that takes over a cell is not as fresh as one that opens a new one.
        np.maximum.at(tried, self.best[cells], tried[nodes] / 2)


def _noise(dice: Dice, most: float, shape: tuple[int, ...]) -> Floats:
    """Each row has a spread of its own."""
    return dice.normal(0, most, shape) * dice.random((*shape[:-1], 1))


def _connected(guide: PoseGuide, dice: Dice) -> Floats | None:
    first, last = (_Tree(guide, guide.stages[end], dice) for end in (0, -1))
    least, way, final = np.inf, None, _ROUNDS
    for number in range(_ROUNDS):
        first.grow(1, leeway := _LEEWAY + number * _MORE_LEEWAY)
        last.grow(-1, leeway)
        _, ours, theirs = np.intersect1d(
            first.cells[first.best], last.cells[last.best], return_indices=True
        )
        ours, theirs = first.best[ours], last.best[theirs]
        known = first.costs[ours] + last.costs[theirs]
        ours, theirs, known = (a[np.argsort(known)[:_MEETINGS]] for a in (ours, theirs, known))
        costs = known + guide.between(first.postures[ours], last.postures[theirs])
        if costs.min(initial=np.inf) < least:
            least, best, final = costs.min(), costs.argmin(), min(final, number + _ROUNDS_MORE)
            way = np.vstack([first.to_root(ours[best])[::-1], last.to_root(theirs[best])])
        if number >= final:
            break
    return way


def _improved(guide: PoseGuide, way: Floats, rows: Ints, dice: Dice) -> Floats:
    """Each of these keys, no two of them neighbours, is moved or dropped if that is cheaper."""
    before, after = way[rows - 1], way[rows + 1]
    middle, shape = (before + after) / 2, (_RIVALS, *before.shape)
    moves = _noise(dice, _NUDGE, shape) + (middle - way[rows]) * dice.random((*shape[:-1], 1))
    moves *= dice.random(shape) < 0.5
    moves[0], moves[1] = 0, middle - way[rows]
    rivals = guide.allowed(np.concatenate(way[rows] + moves))
    costs, rivals = guide.towards(np.tile(before, (_RIVALS, 1)), rivals)
    costs += guide.between(rivals, np.tile(after, (_RIVALS, 1)))
    rivals = rivals.reshape(shape)
    costs = costs.reshape(shape[:-1]) + _BEND * np.square(rivals - middle).sum(axis=2)
    way = way.copy()
    way[rows] = rivals[costs.argmin(axis=0), np.arange(len(rows))]
    short = np.abs(after - before).max(axis=1) < _SHORT
    return np.delete(way, rows[short & (guide.between(before, after) < 1.02 * costs.min(0))], 0)
