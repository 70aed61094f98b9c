"""A planar body's feet: where to put one down, and how hard an ankle presses.

Both come from an inverted pendulum as tall as the body (Coros, Beaudoin and van de Panne, 2010),
so they need no numbers for a particular build. They set only joints' targets.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.step import STEP
from spatialkey.behaviour import actions as do
from spatialkey.behaviour.interpreter import Footwork, Interpreter
from spatialkey.physics.planar.articulation import BASE
from spatialkey.physics.planar.rig import PlanarRig, Points
from spatialkey.physics.scenery.relief import Relief

_LONGEST_STEP, _STRAIGHTEST, _WIDEST_GAP = 0.62, 0.995, 0.6  # Shares of a leg's length.
_STRAIGHTENING, _SINKING = 0.2, 0.1  # Of the stance leg, in its lengths for each time of a fall.
_HEEL_FIRST = 0.4  # Of the roll with which the foot left.
_CLIMBING = 0.5  # A step up is shorter, by this share of its height.
_GAIN = 0.13  # The most that one step changes the speed, as a share of gravity's pull in that time.
_SOLE = 0.8  # The share of the foot over which an ankle may move the weight.
# Shares of the speed that is asked for: near an edge, and too slow to aim.
_PACE, _STALLED = 0.6, 0.25
_STRIKE = 0.95  # The share of its swing after which a foot is down.
_SLOWEST, _FASTEST = 0.7, 1.4  # Of a swing that is aimed.
_PULL = 0.08  # In legs: how far a foot goes towards its aim, from where balance would have it.
_HEEL_RISE, _CENTRING, _PACING = 0.9, 1.0, 1.0


class _Body(NamedTuple):
    """
    Attributes:
        pitches, spins, pivots: (links,), in the world.
        fall: seconds in which the pendulum's lean grows by a factor of e.
    """

    rig: PlanarRig
    pitches: Floats
    spins: Floats
    pivots: Points
    centre: complex
    speed: float
    fall: float
    gravity: float


def step_feet(
    interpreter: Interpreter, state: Floats, ground: Relief, gravity: float, time: float
) -> None:
    """`state` is as `PlanarArticulation` has it. An action ends once a later one has its joints."""
    rig, targets = interpreter.role.rig, interpreter.targets
    assert rig
    body = _body(rig, state, max(gravity, 0.1))
    for kind, work in list(interpreter.footwork.items()):
        action = work.action
        joints = (action.legs if isinstance(action, do.Footfall) else action.ankles)[work.side]
        if not targets.heeds(joints, work.ticket):
            del interpreter.footwork[kind]
            continue
        drive, gains = interpreter.drive, np.array([rig.links[j].stiffness for j in joints])
        gains = np.maximum(gains * drive.stiffness[joints], 1e-9)
        lags = np.array([rig.links[j].damping for j in joints]) * drive.damping[joints] / gains
        if isinstance(action, do.Footfall):
            stance = int(action.legs[1 - work.side, 2])
            if _pushes_off(body, action, work, stance):
                work.began, work.pushed = time, work.pushed + STEP
            elif work.began < time:
                work.began -= STEP * (_haste(body, action, work, stance, ground, time) - 1)
            age = time + STEP + min(lags[0], 0.1) - work.began
            angles, sink = _swing(body, action, work, stance, ground, age * (work.began < time))
            knee = action.legs[1 - work.side, 1:2]
            targets.move(knee, _support(body, action, work, sink), work.ticket)
            angles[0] -= lags[0] * body.spins[rig.parents[joints[0]]]
        else:
            angles = np.array(
                [
                    _press(body, action, j, ground, gain * len(joints), lag)
                    for j, gain, lag in zip(joints.tolist(), gains, lags, strict=True)
                ]
            )
        targets.move(joints, angles, work.ticket)


def _body(rig: PlanarRig, state: Floats, gravity: float) -> _Body:
    pitches, spins = rig.above @ state[0, BASE:], rig.above @ state[1, BASE:]
    pitches -= math.tau * round(pitches[0] / math.tau)
    turns, base = np.exp(1j * pitches), complex(*state[0, :BASE])
    centre = base + complex(rig.levers @ turns)
    speed = float(state[1, 0] - (rig.levers * turns).imag @ spins)
    fall = math.sqrt(rig.centre.imag / gravity)
    return _Body(rig, pitches, spins, base + rig.places(turns), centre, speed, fall, gravity)


def _sole(rig: PlanarRig, ankle: int) -> tuple[float, float]:
    """How far its heel and its toe are ahead of the ankle."""
    xs = rig.links[ankle].shape[:, 0] - rig.pivots[ankle].real
    return float(xs.min()), float(xs.max())


def _short_by(body: _Body, action: do.Footfall) -> float:
    """How far the capture point is past a foot as it lands, in a steady walk."""
    most = _GAIN * body.gravity * action.over
    speed = min(max(action.speed, body.speed - most), body.speed + most)
    return speed * action.over / math.expm1(min(action.over / body.fall, 20))


def _shortening(ground: Relief, start: float, end: float) -> float:
    """Of a step that goes up, from one x to another."""
    return _CLIMBING * max(ground.height(end) - ground.height(start), 0)


def _room(heel: float, toe: float, leg: float) -> tuple[float, float, float]:
    """The heel, the toe and the widest gap, by which `Relief` judges a place for a foot."""
    return min(heel, -0.05 * leg), toe, _WIDEST_GAP * leg


def _pushes_off(body: _Body, action: do.Footfall, work: Footwork, stance: int) -> bool:
    """A trailing foot stays down, for a while, until the body will get over the other one."""
    ankle = int(action.legs[work.side, 2])
    if work.start is None:
        work.start = complex(body.pivots[ankle])
        work.behind = body.centre.real - work.start.real
    elif work.pushed <= 0:
        return False
    past = body.centre.real + body.speed * body.fall - body.pivots[stance].real
    trails = work.behind > _sole(body.rig, ankle)[1]
    if (
        trails
        and action.speed > 0
        and past < _short_by(body, action) / 2
        and work.pushed < action.over
    ):
        return True
    work.pushed = -work.pushed
    return False


def _haste(
    body: _Body, action: do.Footfall, work: Footwork, stance: int, ground: Relief, time: float
) -> float:
    """Near an edge, the swing's pace is changed, so that the body is ready for a chosen place."""
    rig, (hip, _, ankle) = body.rig, action.legs[work.side].tolist()
    (heel, toe), leg = _sole(rig, stance), abs(rig.pivots[hip] - rig.pivots[ankle])
    pivot, stride = body.pivots[stance].real, _PACE * action.speed * action.over
    if stride <= 0 or body.speed < _STALLED * action.speed:
        work.aim = None
    else:
        work.aim = ground.aim(pivot, stride, *_room(heel, toe, leg))
    if work.aim is None:
        return 1.0
    lead = body.speed * body.fall - _short_by(body, action) - (heel + toe) / 4
    lead -= _shortening(ground, pivot, work.aim + toe)
    wanted = max((work.aim - lead - body.centre.real) / body.speed, STEP)
    left = _STRIKE * action.over - (time - work.began)
    return min(max(left / wanted, _SLOWEST), _FASTEST) if left > 0 else 1.0


def _landing(
    body: _Body,
    action: do.Footfall,
    work: Footwork,
    stance: int,
    ground: Relief,
    along: float,
    leg: float,
) -> float:
    """The x of the ankle."""
    if work.foothold is not None:
        return work.foothold
    (heel, toe), pivot = _sole(body.rig, stance), body.pivots[stance].real
    left, lead = max(1 - along, 0) * action.over, body.centre.real - pivot
    pivot += min(max(lead + body.speed * body.fall, heel / 2), 0.8 * toe)
    caught = pivot + (body.centre.real + body.speed * body.fall - pivot) * math.exp(
        min(left / body.fall, 0.8)
    )
    hips = body.pivots[0].real + body.speed * left
    x = caught - _short_by(body, action) - (heel + toe) / 4
    x -= _shortening(ground, body.pivots[stance].real, x + toe)
    if work.aim is not None:
        x += min(max(work.aim - x, -_PULL * leg), _PULL * leg)
    x = min(max(x, hips - _LONGEST_STEP * leg), hips + _LONGEST_STEP * leg)
    safe = ground.foothold(x, body.pivots[stance].real, *_room(heel, toe, leg))
    work.foothold = safe if safe != x and along > 0.6 else None
    return safe


def _swing(
    body: _Body, action: do.Footfall, work: Footwork, stance: int, ground: Relief, age: float
) -> tuple[Floats, float]:
    rig, (hip, knee, ankle), start = body.rig, action.legs[work.side].tolist(), work.start or 0j
    thigh, shin = (complex(rig.pivots[b] - rig.pivots[a]) for a, b in ((hip, knee), (knee, ankle)))
    leg, (heel, toe), stands = abs(thigh) + abs(shin), _sole(rig, ankle), rig.pivots[ankle].imag
    along = age / action.over
    goal = _landing(body, action, work, stance, ground, along, leg)

    # A toe that is not behind the body would push it back.
    trailing, leading = (
        min(max(each / (0.25 * leg), 0), 1)
        for each in (work.behind - toe / 2, goal - body.centre.real)
    )
    push = min(abs(work.pushed) / (0.3 * action.over), 1)
    pitches = np.array([-0.7 * trailing - push, -trailing - push / 2, _HEEL_FIRST * leading])
    pitch = action.roll * float(np.interp(along, [0, 0.25, 0.8], pitches))
    x = start.real + (goal - start.real) * _eased((along - 0.05) / 0.8)
    landing = ground.highest(goal + heel, goal + toe) + stands
    clear = ground.highest(x + heel, goal + toe) + stands
    over = (
        max(clear, start.imag - stands * _eased(2 * along))
        + action.lift
        + toe * max(-math.sin(pitch), 0)
    )
    sinking = landing - 0.5 * leg * max(along - 0.92, 0)
    y = start.imag + (over - start.imag) * _eased(along / 0.3)
    y += (sinking - y) * _eased((along - 0.55) / 0.45)

    span = complex(x, y) - complex(body.pivots[hip])
    length = min(max(abs(span), abs(abs(thigh) - abs(shin)) + 1e-6), _STRAIGHTEST * leg)
    cosine = (abs(thigh) ** 2 + length**2 - abs(shin) ** 2) / (2 * abs(thigh) * length)
    # How far the hip must come down, for the foot to reach the ground.
    tallest = math.sqrt(max((_STRAIGHTEST * leg) ** 2 - span.real**2, 0))
    sink = (body.pivots[hip].imag - sinking - tallest) * _eased((along - 0.5) / 0.4)
    new_thigh = abs(thigh) * cmath.exp(
        1j * (cmath.phase(span) + math.acos(min(max(cosine, -1), 1)))
    )
    upper = cmath.phase(new_thigh / thigh)
    lower = cmath.phase((span / abs(span) * length - new_thigh) / shin)
    angles = np.array(
        [upper - body.pitches[rig.parents[hip]], lower - upper, pitch - body.pitches[knee]]
    )
    return angles, float(sink)


def _support(body: _Body, action: do.Footfall, work: Footwork, sink: float) -> Floats:
    """(1,), the stance knee's target. It straightens, but not against the body's way."""
    rig, (hip, knee, ankle) = body.rig, action.legs[1 - work.side].tolist()
    thigh, shin = (complex(rig.pivots[b] - rig.pivots[a]) for a, b in ((hip, knee), (knee, ankle)))
    leg, span = abs(thigh) + abs(shin), complex(body.pivots[hip] - body.pivots[ankle])
    work.length = work.length or min(abs(span), _STRAIGHTEST * leg)
    ahead = (body.centre.real - body.pivots[ankle].real) * math.copysign(
        1, action.speed or body.speed
    )
    rate = (
        _STRAIGHTENING * _eased(1 + ahead / (0.25 * leg))
        if sink <= 0
        else -_SINKING * min(sink / (0.04 * leg), 1)
    )
    work.length = min(
        max(work.length + rate * leg * STEP / body.fall, 0.7 * leg), _STRAIGHTEST * leg
    )
    cosine = (work.length**2 - abs(thigh) ** 2 - abs(shin) ** 2) / (2 * abs(thigh) * abs(shin))
    return np.array([-math.acos(min(cosine, 1)) - cmath.phase(shin / thigh)])


def _press(
    body: _Body, action: do.Steady, ankle: int, ground: Relief, stiffness: float, lag: float
) -> float:
    """The ankle's target: the foot flat, and then as much more as gives the torque."""
    rig, place = body.rig, complex(body.pivots[ankle])
    (heel, toe), shin = _sole(rig, ankle), rig.parents[ankle]
    middle, lead = (heel + toe) / 2, body.centre.real - place.real
    flat = math.atan2(
        ground.height(place.real + toe) - ground.height(place.real + heel), toe - heel
    )
    flat = flat if abs(flat) < 0.35 else 0.0
    if action.speed is None:
        caught = lead + body.speed * body.fall
        weight = caught + _CENTRING * (caught - 0.7 * middle)
    else:
        weight = (
            _PACING * (body.speed - action.speed) * body.fall
            + min(max(lead, 0), toe)
            + 0.3 * middle
        )
        flat -= (
            _HEEL_RISE * max(lead - 0.8 * toe, 0) / rig.centre.imag * math.pi * (action.speed > 0)
        )
    weight = middle + min(max(weight - middle, _SOLE * (heel - middle)), _SOLE * (toe - middle))
    torque = -rig.masses.sum() * body.gravity * weight
    return float(flat - body.pitches[shin] - lag * body.spins[shin] + torque / stiffness)


def _eased(along: float) -> float:
    along = min(max(along, 0), 1)
    return along * along * (3 - 2 * along)
