"""Planning footsteps to a goal, by a beam search that goes forward one step in time at once."""

from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats, Ints
from spatialkey.motion.planning.floor import Distances, FloorPlan
from spatialkey.motion.transitions.reel import Places
from spatialkey.motion.travel.gait import BEHIND
from spatialkey.motion.travel.physique import Physique
from spatialkey.motion.travel.walk import RATE

_MOST_TURN = np.radians(40)
# A step's choices: its length ahead, in usual steps; outwards; and its turn. NaN is the best way.
_CHOICES = np.array(
    [
        *((ahead, 0, turn) for ahead in (1, 0.65, 0.3) for turn in (np.nan, 0, -0.4, 0.4, -1, 1)),
        *((0, 0, turn) for turn in (np.nan, 0, -1, 1)),
        *((ahead, 0.35, 0) for ahead in (0, 0.5)),
        (-0.35, 0, 0),
    ]
).T
_LONGEST, _CELL, _WAYS = 1.35, 0.4, 6  # In steps; and how many headings a cell tells apart.
_MARGIN, _PERSONAL = 0.2, 1.2  # In radii: kept from other bodies always, and by choice.
# What a step costs. A step's length that is still to go costs `_HASTE`.
_HASTE, _WAITING, _MOVING, _TURNING, _CHANGE, _ODD, _CROWDING = 1.6, 0.04, 0.3, 0.7, 0.5, 0.5, 0.5
_TRESPASS = 0.03  # Where another started or will end. If waiting cost less, it would never pass.


class Walker(NamedTuple):
    """`start` is the second at which it sets out, and `frames` the length of its steps."""

    physique: Physique
    place: complex
    heading: float
    goal: complex
    start: float
    frames: int


class Others(NamedTuple):
    """Bodies to keep clear of.

    Attributes:
        tracks: (bodies, frames), from the take's start. Each stays at its last place.
        until: (bodies,), the second after which one only counts as a place better not gone to.
    """

    tracks: Places
    radii: Floats
    until: Floats

    def at(self, times: Floats) -> Places:
        """(times, bodies)."""
        frames = np.round(times * RATE).astype(int).clip(0, self.tracks.shape[1] - 1)
        return self.tracks[:, frames].T


class Steps(NamedTuple):
    """A row for each step of a plan; or for each plan in the beam, its latest step.

    Attributes:
        centres: where the body is when it passes that foot.
        heights: of the foot.
    """

    centres: Places
    headings: Floats
    sides: Floats
    heights: Floats
    lengths: Floats
    costs: Floats
    parents: Ints

    def among(self, rows: Ints) -> "Steps":
        return Steps._make(each[rows] for each in self)


def planned_steps(walker: Walker, floor: FloorPlan, others: Others, width: int) -> Steps | None:
    """The plan that arrives first, and can then stay. None if a beam of this width finds none."""
    physique, period = walker.physique, walker.frames / RATE
    distances, both = floor.distances_to(walker.goal), np.ones(2)
    beam = Steps(walker.place * both, walker.heading * both, np.array([1.0, -1]), *np.zeros((4, 2)))
    near = np.abs(others.tracks - walker.goal) < _apart(physique, others)[:, None]
    passed = np.flatnonzero(near[np.isinf(others.until)].any(axis=0))
    free = (passed[-1] + 1) / RATE if passed.size else 0.0
    far = min(
        float(distances(beam.centres[:1])[0]),
        8 * abs(walker.goal - walker.place) + 20 * physique.leg,
    )
    layers = [beam]
    for step in range(int(3 * far / physique.step + others.tracks.shape[1] / walker.frames) + 20):
        time = walker.start + (step + 0.5 + BEHIND) * period
        beam = _advanced(beam, walker, floor, distances, others, time, width)
        layers.append(beam)
        there = np.flatnonzero((beam.centres == walker.goal) & (beam.heights == 0))
        if there.size and time + period >= free:
            return _traced_back(layers, int(there[beam.costs[there].argmin()]))
        if not len(beam.costs):
            break
    return None


def _apart(physique: Physique, others: Others) -> Floats:
    return (1 + _MARGIN) * (others.radii + physique.radius)


def _advanced(
    beam: Steps,
    walker: Walker,
    floor: FloorPlan,
    distances: Distances,
    others: Others,
    time: float,
    width: int,
) -> Steps:
    """The cheapest next steps, no two of them alike."""
    physique = walker.physique
    new = _successors(beam, walker, floor, distances)
    left = distances(new.centres) / physique.step
    new = new._replace(costs=new.costs + _WAITING * np.minimum(left, 10))
    order = np.argsort(new.costs + _HASTE * left, kind="stable")[: 12 * width]
    new, left = new.among(order), left[order]

    crowding = _crowding(beam.centres[new.parents], new.centres, walker, others, time)
    new = new._replace(costs=new.costs + crowding)
    order = np.argsort(new.costs + _HASTE * left, kind="stable")[: np.isfinite(crowding).sum()]
    new = new.among(order)
    cells = (new.centres - walker.goal) / (_CELL * physique.step)
    ways = np.round(new.headings / (2 * np.pi) * _WAYS) % _WAYS
    keys = (np.round(cells.real) * 4096 + np.round(cells.imag)) * _WAYS + ways
    keys = 4 * keys + (new.sides > 0) + 2 * (new.centres == walker.goal)
    return new.among(np.sort(np.unique(keys, return_index=True)[1])[:width])


def _successors(beam: Steps, walker: Walker, floor: FloorPlan, distances: Distances) -> Steps:
    physique, (ahead, outwards, turns) = walker.physique, _CHOICES
    best = np.angle(
        np.exp(1j * (distances.downhill(beam.centres, 0.3 * physique.step) - beam.headings))
    )
    best = (best * (beam.centres != walker.goal) / _MOST_TURN).clip(-1, 1)
    parents = np.repeat(np.arange(len(best)), len(ahead))
    turns = np.where(np.isnan(turns), best[:, None], turns).ravel()
    old, ahead, outwards = (
        beam.among(parents),
        np.resize(ahead, len(turns)),
        np.resize(outwards, len(turns)),
    )
    sides, headings = -old.sides, old.headings + turns * _MOST_TURN
    facing = np.exp(1j * headings)
    centres = old.centres + physique.step * (ahead + 1j * sides * outwards) * facing
    # A step that would end near the goal ends on it.
    arrives = (ahead > 0) & (np.abs(centres - walker.goal) < 0.25 * physique.step)
    arrives |= (outwards > 0) & (np.abs(old.centres - walker.goal) < 0.4 * physique.step)
    centres[arrives] = walker.goal

    beside = np.add(*physique.by_side(sides)) * facing
    heights = floor.footing(centres + beside, headings)
    if len(floor.stones.tops) and (lost := np.isnan(heights) & ~arrives).any():
        centres[lost] = floor.onto_stones((centres + beside)[lost]) - beside[lost]
        heights[lost] = floor.footing((centres + beside)[lost], headings[lost])

    moves = (centres - old.centres) / facing / physique.step
    lengths, crossing = (
        np.abs(moves),
        moves.imag * sides * physique.step + 2 * np.abs((beside / facing).imag),
    )
    possible = (lengths <= _LONGEST) & (crossing > 0) & (moves.real > -0.5) & ~np.isnan(heights)
    possible &= (floor.room(centres) > 0) & (floor.room((centres + old.centres) / 2) > 0)
    costs = (
        old.costs
        + _MOVING * ((lengths > 0) | (turns != 0))
        + _TURNING * turns**2 * (0.3 + lengths)
        + _CHANGE * (lengths - old.lengths) ** 2
        + _ODD * ((moves.real < 0) + 3 * np.abs(moves.imag) + 8 * (lengths - 1).clip(0))
        + np.abs(heights - old.heights) / physique.leg
    )
    steps = Steps(centres, headings, sides, heights, lengths, costs, parents)
    return steps.among(np.flatnonzero(possible))


def _crowding(starts: Places, ends: Places, walker: Walker, others: Others, time: float) -> Floats:
    """What each move costs for passing close to others; infinity, if too close."""
    physique, along = walker.physique, np.array([0.25, 0.5, 0.75, 1])
    places, apart = others.at(time + along * walker.frames / RATE), _apart(physique, others)
    reach = apart + _PERSONAL * physique.radius + _LONGEST * physique.step
    # Those far from the whole beam are dropped first, or a crowd would cost its square.
    spread = np.abs(ends - ends[:1]).max(initial=0)
    near = np.abs(ends[:1].sum() - places[-1]) < spread + reach + physique.step
    near[near] = (np.abs(ends[:, None] - places[-1, near]) < reach[near] + physique.step).any(0)
    ours = starts + (ends - starts) * along[:, None]
    gaps = np.abs(ours[:, :, None] - places[:, None, near]).min(axis=0) - apart[near]
    there = others.until[near] > time
    closeness = np.square((1 - gaps / (_PERSONAL * physique.radius)).clip(0, 1))
    costs = closeness @ np.where(there, _CROWDING, _TRESPASS)
    return np.where((gaps[:, there] < 0).any(axis=1), np.inf, costs)


def _traced_back(layers: list[Steps], row: int) -> Steps:
    rows = []
    for layer in reversed(layers[1:]):
        rows.append([each[row] for each in layer])
        row = int(layer.parents[row])
    return Steps(*map(np.array, zip(*reversed(rows), strict=True)))
