"""A planar body that moves slowly on a level floor: how it lies, how safely, and with what effort.

Its joints decide its shape, and it rolls until its centre of mass is over what touches. Friction
cannot change that, since it acts along the floor. A posture is a rig's `angles`.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.compiled import compiled
from spatialkey.base.gravity import GRAVITY
from spatialkey.physics.planar.rig import PlanarRig, Points

STRIDE = math.radians(4)  # The most that a joint turns between two postures that are checked.
_MOST_ROLL = 2 * STRIDE  # In one stride. More is a topple.
_TILT = math.radians(3)  # Its margin is the lever that brings it back from this.
_LEAST_MARGIN, _GOOD_MARGIN = 0.015, 0.06  # Shares of the height of its centre of mass, standing.
_DARING = 0.5  # The share of its margin that its momentum may use up.
_EASY_SAG = 0.6  # Radians by which a joint gives under a load that doubles the cost.
_HALVINGS = 6


class Statics(NamedTuple):
    """A rig as the loops need it. `bones`, `centres` and `circles` lead from pivots.

    Attributes:
        owners: (circles,), links.
        bears: (links, links): the share of a force on the row's link that the column's joint
            feels, as twins share it.
    """

    parents: Ints
    bones: Points
    centres: Points
    weights: Floats
    circles: Points
    radii: Floats
    owners: Ints
    bears: Floats
    stiffness: Floats
    strength: Floats
    weight: float
    height: float


class Rest(NamedTuple):
    """
    Attributes:
        pitches: (n,), to which postures roll.
        links: (n, 2), on which they then lie, behind and ahead.
        shares: (n,), of the weight, on the first.
    """

    pitches: Floats
    links: Ints
    shares: Floats


class Leg(NamedTuple):
    """(n, links) postures, a stride apart, and (n,) times. If unsafe, its cost is infinite."""

    postures: Floats
    seconds: Floats
    cost: float


class _Shape(NamedTuple):
    """From the centre of mass, with the base upright."""

    pivots: Points
    centres: Points
    circles: Points


def statics_of(rig: PlanarRig, twins: Ints) -> Statics:
    """`twins` has, for each link, the other that moves as it does, or else itself."""
    owners = np.repeat(np.arange(len(rig)), [len(link.shape) for link in rig.links])
    x, y, radii = np.vstack([link.shape for link in rig.links]).T
    return Statics(
        rig.parents,
        rig.pivots - rig.pivots[np.maximum(rig.parents, 0)],
        rig.centres - rig.pivots,
        rig.masses * GRAVITY,
        x + 1j * y - rig.pivots[owners],
        radii.copy(),
        owners,
        (rig.above + rig.above[twins]) / 2,
        np.array([max(link.stiffness, 1e-9) for link in rig.links]),
        np.array([link.strength for link in rig.links]),
        float(rig.masses.sum() * GRAVITY),
        rig.centre.imag,
    )


@compiled
def resting(body: Statics, postures: Floats) -> Rest:
    count = len(postures)
    rest = Rest(np.empty(count), np.empty((count, 2), np.int64), np.empty(count))
    for i in range(count):
        circles = _shape(body, postures[i]).circles
        pitch, behind, ahead = _roll(circles, body.radii, postures[i, 0], math.tau)
        rest.pitches[i], rest.shares[i] = pitch, _share(circles, pitch, behind, ahead)
        rest.links[i, 0], rest.links[i, 1] = body.owners[behind], body.owners[ahead]
    return rest


@compiled
def travel(body: Statics, start: Floats, goal: Floats) -> Leg:
    """Turn the joints evenly to the goal's."""
    most = mean = 0.0
    for joint in range(1, len(start)):
        most = max(most, abs(goal[joint] - start[joint]))
        mean += abs(goal[joint] - start[joint]) / (len(start) - 1)
    count = max(math.ceil(most / STRIDE), 1)
    postures, seconds, cost = np.empty((count, len(start))), np.empty(count), 0.0
    beat = math.sqrt(body.height / GRAVITY)  # A joint takes at least this to turn a radian.
    pitch, shape = start[0], _shape(body, start)
    for i in range(count):
        for joint in range(len(start)):
            postures[i, joint] = start[joint] + (goal[joint] - start[joint]) * (i + 1) / count
        before, shape = shape, _shape(body, postures[i])
        rest, behind, ahead = _roll(shape.circles, body.radii, pitch, _MOST_ROLL)
        forth = _lowest(shape.circles, body.radii, rest - _TILT)[1]
        margin = min(forth, -_lowest(shape.circles, body.radii, rest + _TILT)[1]) / body.height
        if abs(rest - pitch) > _MOST_ROLL or margin < _LEAST_MARGIN:
            return Leg(postures[:i], seconds[:i], math.inf)
        bearing = behind if _share(shape.circles, rest, behind, ahead) > 0.5 else ahead
        lurch = _lurch(body, before, pitch, shape, rest, bearing) / body.height
        brisk = beat * math.hypot(most / count, 2 * (rest - pitch))
        seconds[i] = math.hypot(brisk, lurch / (_DARING * margin))
        strain = (_GOOD_MARGIN / margin) ** 2 + _effort(body, shape, rest, behind, ahead)
        cost += (seconds[i] + 2 * beat * mean / count + 1e-12) * (1 + strain)
        postures[i, 0] = pitch = rest
    return Leg(postures, seconds, cost)


@compiled
def costs_of(body: Statics, starts: Floats, goals: Floats) -> tuple[Floats, Floats]:
    """For each move, its cost and the pitch at which it ends."""
    costs, pitches = np.empty(len(starts)), np.empty(len(starts))
    for i in range(len(starts)):
        leg = travel(body, starts[i], goals[i])
        costs[i], pitches[i] = leg.cost, leg.postures[-1, 0] if len(leg.seconds) else starts[i, 0]
    return costs, pitches


@compiled
def _shape(body: Statics, posture: Floats) -> _Shape:
    shape = _Shape(body.bones.copy(), body.centres.copy(), body.circles.copy())
    turns, middle = body.bones.copy(), body.weights[0] * body.centres[0]
    turns[0] = 1
    for link in range(1, len(turns)):
        parent = body.parents[link]
        turns[link] = turns[parent] * cmath.rect(1.0, posture[link])
        shape.pivots[link] = shape.pivots[parent] + turns[parent] * body.bones[link]
        shape.centres[link] = shape.pivots[link] + turns[link] * body.centres[link]
        middle += body.weights[link] * shape.centres[link]
    for link in range(len(turns)):
        shape.pivots[link] -= middle / body.weight
        shape.centres[link] -= middle / body.weight
    for i, link in enumerate(body.owners):
        shape.circles[i] = shape.pivots[link] + turns[link] * body.circles[i]
    return shape


@compiled
def _lowest(circles: Points, radii: Floats, pitch: float) -> tuple[int, float]:
    """The circle that touches at this pitch, and how far ahead of the centre of mass it does."""
    turn, lowest, least = cmath.rect(1.0, pitch), 0, math.inf
    for i in range(len(circles)):
        bottom = (turn * circles[i]).imag - radii[i]
        if bottom < least:
            lowest, least = i, bottom
    return lowest, (turn * circles[lowest]).real


@compiled
def _roll(circles: Points, radii: Floats, pitch: float, most: float) -> tuple[float, int, int]:
    """The pitch to which it rolls, unless that is further than `most`, and the circles that touch,
    behind and ahead."""
    first, ahead = _lowest(circles, radii, pitch)
    step, second, start = math.copysign(STRIDE / 2, ahead), first, pitch
    while abs(pitch - start) <= most:
        second, beyond = _lowest(circles, radii, pitch + step)
        if beyond * step <= 0:
            break
        pitch, first = pitch + step, second
    for _ in range(_HALVINGS):
        step /= 2
        touching, beyond = _lowest(circles, radii, pitch + step)
        if beyond * step > 0:
            pitch, first = pitch + step, touching
        else:
            second = touching
    return (pitch, second, first) if step > 0 else (pitch, first, second)


@compiled
def _share(circles: Points, pitch: float, behind: int, ahead: int) -> float:
    """Of its weight, on the circle behind."""
    turn = cmath.rect(1.0, pitch)
    span = (turn * (circles[ahead] - circles[behind])).real
    return min(max((turn * circles[ahead]).real / max(span, 1e-9), 0.0), 1.0)


@compiled
def _lurch(body: Statics, old: _Shape, was: float, new: _Shape, now: float, circle: int) -> float:
    """How far its momentum about a circle would carry it, if the change took a second."""
    before, after, up = cmath.rect(1.0, was), cmath.rect(1.0, now), 1j * body.radii[circle]
    swept = 0.0
    for link, weight in enumerate(body.weights):
        start = before * (old.centres[link] - old.circles[circle]) + up
        end = after * (new.centres[link] - new.circles[circle]) + up
        swept += weight * (start.conjugate() * end).imag
    height = (up - after * new.circles[circle]).imag
    return float(abs(swept) / body.weight / math.sqrt(GRAVITY * height))


@compiled
def _effort(body: Statics, shape: _Shape, pitch: float, a: int, b: int) -> float:
    """How far its joints give, while circles `a` and `b` slide; infinite if one is too weak."""
    turn, weight, effort = cmath.rect(1.0, pitch), body.weight, 0.0
    at_a, at_b = turn * shape.circles[a], turn * shape.circles[b]
    on_a = weight * _share(shape.circles, pitch, a, b)
    on_b, floor = weight - on_a, at_a.imag - body.radii[a]
    for joint in range(1, len(shape.pivots)):
        pivot = turn * shape.pivots[joint]
        from_a, from_b = body.bears[body.owners[a], joint], body.bears[body.owners[b], joint]
        torque = from_a * on_a * (at_a - pivot).real + from_b * on_b * (at_b - pivot).real
        for link in range(1, len(shape.pivots)):
            lever = (turn * shape.centres[link] - pivot).real
            torque -= body.bears[link, joint] * body.weights[link] * lever
        torque = abs(torque) + abs(from_a - from_b) * min(on_a, on_b) * (pivot.imag - floor)
        if torque > body.strength[joint]:
            return math.inf
        effort += (torque / body.stiffness[joint] / _EASY_SAG) ** 2
    return effort
