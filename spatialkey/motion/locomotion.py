"""Travel from poses on the spot: the planted foot carries the body, and a jump is ballistic."""

import math
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.compiled import compiled
from spatialkey.base.gravity import GRAVITY
from spatialkey.base.immutable import Immutable
from spatialkey.base.vectors import (
    UNTURNED,
    UP,
    ZERO,
    Vec,
    about_y,
    capped,
    length,
    level,
    put,
    rotate,
    vec,
    wrapped,
)
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik.hinges import legs_of
from spatialkey.character.ik.reaching import Reachers, legs_that_reach, reach_to
from spatialkey.character.kinematics import Armature, carried, carry, place
from spatialkey.character.pose import Pose
from spatialkey.motion.transitions.reel import feet_of

# Shares of the size: a foot this low is on the floor, and a pose this high has left it.
_CONTACT, _AIRBORNE = 0.008, 0.02
# Feet within this of the lowest share the work.
_LEVEL = 1e-4
# A foot that is held this far from where its pose has it is dragged along.
_MOST_HOLD = 0.08
# Metres a second: rising slower than the first is no jump, and none is faster than the second.
_SLOWEST, _FASTEST = 0.4, 5.0
# Half-lives in seconds: of a lifted foot's offset, and of the memory of the hips' velocity.
_RELEASE, _MEMORY = 0.04, 0.015


class Footing(NamedTuple):
    """What is read from a pose, without its travel.

    Attributes:
        heels, toes: (legs, 3). Each is at the floor's height when the character stands.
        yaws: (legs,), radians by which each foot is turned.
        lowest: the height of the lowest of them, above the floor.
    """

    heels: Floats
    toes: Floats
    yaws: Floats
    hips: Vec
    lowest: float


class Stride(NamedTuple):
    """All that locomotion remembers from one step to the next.

    Attributes:
        footing: the last pose's.
        slips: (legs, 3), world: how far each foot is held from where the pose has it.
        shift, heading: the travel: metres, and radians about Y.
        velocity: the pelvis's, over the floor and upwards.
    """

    footing: Footing
    slips: Floats
    shift: Vec
    heading: float = 0.0
    velocity: Vec = ZERO
    flying: bool = False


class _Walker(NamedTuple):
    """
    Attributes:
        joints: (legs, 4), each hip, knee, ankle and ball.
        heights: (legs, 2), of the ankle and the ball when it stands.
        lefts: (legs, 3), the way left in the ankle's frame.
    """

    joints: Ints
    heights: Floats
    lefts: Floats
    legs: Reachers
    pelvis: int
    size: float
    floor: float


class Locomotion(Immutable):
    """Steps that keep no state of their own, for a character with legs."""

    def __init__(self, character: Character) -> None:
        self._skeleton, legs, anatomy = (
            character.skeleton,
            legs_of(character),
            anatomy_of(character),
        )
        standing, feet = self._skeleton.world(character.stance), feet_of(character).T
        self._walker = _Walker(
            np.column_stack([[(leg.upper, leg.lower) for leg in legs], feet]).copy(),
            (standing[feet, 1, 3] - character.floor).copy(),
            np.linalg.pinv(standing[feet[:, 0], :3, :3]) @ anatomy.left,
            legs_that_reach(character),
            int(anatomy.pelvis or 0),
            float(character.size),
            float(character.floor),
        )

    def start(self, pose: Pose) -> Stride:
        footing = _footing(self._walker, Armature.of(self._skeleton, pose).world)
        return Stride(footing, np.zeros_like(footing.heels), Vec(0.0, -footing.lowest, 0.0))

    def step(self, last: Stride, pose: Pose, dt: float) -> Stride:
        footing = _footing(self._walker, Armature.of(self._skeleton, pose).world)
        rose = last.footing.lowest <= _AIRBORNE * self._walker.size < footing.lowest
        if last.flying or (rose and last.velocity.y > _SLOWEST):
            return _fly(last, footing, dt)
        return _walk(self._walker, last, footing, dt)

    def placed(self, stride: Stride, pose: Pose) -> Pose:
        """The pose that the stride was last given, in the world, with its feet held."""
        armature = Armature.of(self._skeleton, pose)
        _hold_feet(armature, self._walker, stride)
        return carried(self._skeleton, armature.pose(pose.morphs), stride.heading, stride.shift)


@compiled
def _footing(walker: _Walker, world: Floats) -> Footing:
    legs, lowest = len(walker.joints), np.inf
    heels, toes, yaws = np.empty((legs, 3)), np.empty((legs, 3)), np.empty(legs)
    for leg in range(legs):
        ankle, ball = walker.joints[leg, 2], walker.joints[leg, 3]
        put(heels, leg, place(world, ankle) - UP * walker.heights[leg, 0])
        put(toes, leg, place(world, ball) - UP * walker.heights[leg, 1])
        left = carry(world, ankle, vec(walker.lefts, leg))
        yaws[leg], lowest = math.atan2(-left.z, left.x), min(lowest, heels[leg, 1], toes[leg, 1])
    return Footing(heels, toes, yaws, place(world, walker.pelvis), lowest - walker.floor)


@compiled
def _fly(last: Stride, now: Footing, dt: float) -> Stride:
    fall, slips = UP * (GRAVITY * dt), last.slips * 0.5 ** (dt / _RELEASE)
    shift = last.shift + rotate(about_y(last.heading), last.footing.hips - now.hips)
    shift, velocity = shift + (last.velocity - fall / 2.0) * dt, last.velocity - fall
    if shift.y + now.lowest > 0 or velocity.y > 0:
        return Stride(now, slips, shift, last.heading, velocity, True)
    return Stride(now, slips, level(shift) - UP * now.lowest, last.heading, ZERO, False)


@compiled
def _walk(walker: _Walker, last: Stride, now: Footing, dt: float) -> Stride:
    """Each foot is followed by its lowest point, and the lowest foot carries the body."""
    before, legs, contact = last.footing, len(now.yaws), _CONTACT * walker.size
    heights, twist, grip = np.empty(legs), 0.0, 0.0
    for leg in range(legs):
        heights[leg] = min(now.heels[leg, 1], now.toes[leg, 1]) - walker.floor - now.lowest
        share = max(contact - heights[leg], 0.0) ** 2
        twist, grip = twist + share * wrapped(now.yaws[leg] - before.yaws[leg]), grip + share
    heading = last.heading - twist / grip
    facing, faced = about_y(heading), about_y(last.heading)

    drifts, total, bearing = np.empty((legs, 3)), ZERO, 0.0
    for leg in range(legs):
        on_heel = now.heels[leg, 1] <= now.toes[leg, 1]
        was, spot = (before.heels, now.heels) if on_heel else (before.toes, now.toes)
        put(drifts, leg, rotate(faced, vec(was, leg)) + last.shift - rotate(facing, vec(spot, leg)))
        if heights[leg] < _LEVEL * walker.size:
            total, bearing = total + vec(drifts, leg), bearing + 1
    shift, slips = level(total / bearing) - UP * now.lowest, np.empty((legs, 3))
    for leg in range(legs):
        slip = vec(last.slips, leg) * 0.5 ** (dt / _RELEASE)
        if heights[leg] < contact:
            slip = vec(last.slips, leg) + level(vec(drifts, leg) - shift)
        put(slips, leg, capped(slip, _MOST_HOLD * walker.size))

    moved = level(rotate(facing, now.hips) + shift - rotate(faced, before.hips) - last.shift)
    velocity = capped((moved + UP * (now.hips.y - before.hips.y)) / dt, _FASTEST)
    velocity += (last.velocity - velocity) * 0.5 ** (dt / _MEMORY)
    return Stride(now, slips, shift, heading, velocity, False)


@compiled
def _hold_feet(armature: Armature, walker: _Walker, stride: Stride) -> None:
    """Each keeps its tilt. `world` is left as it was."""
    for leg, (_, _, ankle, _) in enumerate(walker.joints):
        slip = rotate(about_y(-stride.heading), vec(stride.slips, leg))
        if length(slip) > 1e-4 * walker.size:
            reach_to(armature, walker.legs, leg, place(armature.world, ankle) + slip, UNTURNED)
