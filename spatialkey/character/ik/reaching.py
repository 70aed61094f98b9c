"""Bringing hands and feet exactly to their goals, as a step does for pins and walks."""

import math
from typing import Literal, NamedTuple

import numpy as np

from spatialkey.base.arrays import Bools, Floats, Ints
from spatialkey.base.compiled import compiled
from spatialkey.base.vectors import (
    UNTURNED,
    UP,
    ZERO,
    Quat,
    Vec,
    arc,
    clamp,
    cross,
    dot,
    from_rotvec,
    inverse,
    length,
    level,
    put,
    quat,
    rotate,
    slerp,
    unit,
    vec,
)
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character, once_for_each
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.character.ik.hinges import hinges_of
from spatialkey.character.ik.limb import bones_of, turns_to
from spatialkey.character.kinematics import (
    Armature,
    carry,
    column,
    place,
    point,
    shift,
    turn,
    update,
)

# Shares of a leg's length: how straight it is pulled, and how far the hips then sink for it.
_STRAIGHTEST, _DEEPEST = 0.995, 0.25


class Reachers(NamedTuple):
    """A row for each limb that has a wrist or an ankle.

    Attributes:
        joints: (3,), such as a hip, a knee and an ankle.
        hinges, middles: (3,), as `Hinge` has its `axis` and `middle`.
        loose: whether the end hangs from another joint than the limb's own, as in some game rigs.
        tips: (3,), where a loose end belongs, in the lower bone's frame.
        pelvis: the joint that sinks for a leg.
    """

    joints: Ints
    hinges: Floats
    middles: Floats
    loose: Bools
    tips: Floats
    pelvis: int

    @property
    def ends(self) -> Ints:
        return self.joints[:, 2]


def _reachers(character: Character, kind: Literal["arm", "leg"]) -> Reachers:
    bones, world = humanoid_bones(character), character.skeleton.world(character.stance)
    lower, end = ("LowerArm", "Hand") if kind == "arm" else ("LowerLeg", "Foot")
    named = {bones.get(side + lower): bones.get(side + end) for side in ("left", "right")}
    hinges = [hinge for limb, hinge in hinges_of(character).items() if limb.kind == kind]
    ends = [named.get(hinge.lower) if hinge.end is None else hinge.end for hinge in hinges]
    rows = [(hinge, end) for hinge, end in zip(hinges, ends, strict=True) if end is not None]
    joints = np.array([(h.upper, h.lower, end) for h, end in rows], np.int64).reshape(-1, 3)
    tips = np.linalg.pinv(world[joints[:, 1]]) @ world[joints[:, 2], :, 3:]
    return Reachers(
        joints,
        np.reshape([hinge.axis for hinge, _ in rows], (-1, 3)),
        np.reshape([hinge.middle for hinge, _ in rows], (-1, 3)),
        ~character.skeleton.subtree[joints[:, 1], joints[:, 2]],
        tips[:, :3, 0].copy(),
        int(anatomy_of(character).pelvis or 0),
    )


@once_for_each
def arms_that_reach(character: Character) -> Reachers:
    return _reachers(character, "arm")


@once_for_each
def legs_that_reach(character: Character) -> Reachers:
    return _reachers(character, "leg")


@compiled
def reach_to(armature: Armature, limbs: Reachers, row: int, goal: Vec, tilt: Quat) -> None:
    """The end goes as near to the goal as it can, turned by `tilt`. `update` must follow."""
    world, (upper, lower, end) = armature.world, limbs.joints[row]
    far = point(world, lower, vec(limbs.tips, row)) if limbs.loose[row] else place(world, end)
    middle = carry(armature.mounts, upper, vec(limbs.middles, row))
    if armature.parents[upper] >= 0:
        middle = carry(world, armature.parents[upper], middle)
    bones = bones_of(world, upper, lower, far, vec(limbs.hinges, row), unit(middle), far)
    swing, fold = turns_to(bones, goal)
    turn(armature, upper, swing)
    turn(armature, lower, fold)
    if limbs.loose[row]:
        reached = rotate(swing, bones.knee - bones.root + rotate(fold, far - bones.knee))
        turn(armature, end, tilt)
        shift(armature, end, bones.root + reached - place(world, end))
    else:
        turn(armature, end, inverse(swing * fold) * tilt)


@compiled
def stand_on(armature: Armature, legs: Reachers, goals: Floats, tilts: Floats) -> None:
    """Each ankle goes to its (3,) goal, turned by its (4,) tilt. The hips sink for a short leg."""
    world, sink = armature.world, 0.0
    for row, (hip, knee, ankle) in enumerate(legs.joints):
        far = point(world, knee, vec(legs.tips, row)) if legs.loose[row] else place(world, ankle)
        whole = length(place(world, knee) - place(world, hip)) + length(far - place(world, knee))
        longest = max(length(far - place(world, hip)), _STRAIGHTEST * whole)
        wanted = vec(goals, row) - place(world, hip)
        tallest = math.sqrt(max(longest**2 - length(level(wanted)) ** 2, 0.0))
        sink = max(sink, clamp(-wanted.y - tallest, 0.0, _DEEPEST * whole))
    if sink:
        shift(armature, legs.pelvis, UP * -sink)
        update(armature)
    for row in range(len(legs.joints)):
        reach_to(armature, legs, row, vec(goals, row), quat(tilts, row))
    update(armature)


@compiled
def stand_as(armature: Armature, legs: Reachers, world: Floats, shares: Floats) -> None:
    """Each foot goes that share of the way to how it lies in another pose's `world`."""
    goals, tilts = np.empty((len(shares), 3)), np.empty((len(shares), 4))
    for row, share in enumerate(shares):
        ankle = legs.joints[row, 2]
        own = place(armature.world, ankle)
        put(goals, row, own + (place(world, ankle) - own) * share)
        put(tilts, row, slerp(UNTURNED, turn_between(armature.world, world, ankle), share))
    stand_on(armature, legs, goals, tilts)


@compiled
def shift_feet(armature: Armature, legs: Reachers, shifts: Floats) -> None:
    """By a (3,) row for each, or for the first few."""
    count = len(legs.joints)
    goals, tilts = np.empty((count, 3)), np.empty((count, 4))
    for row in range(count):
        move = vec(shifts, row) if row < len(shifts) else ZERO
        put(goals, row, place(armature.world, legs.joints[row, 2]) + move)
        put(tilts, row, UNTURNED)
    stand_on(armature, legs, goals, tilts)


@compiled
def turn_between(start: Floats, end: Floats, joint: int) -> Quat:
    """The world turn that takes a joint from its frame in one `world` to that in another."""
    x, goal = unit(column(start, joint, 0)), unit(column(end, joint, 0))
    y = unit(column(start, joint, 1))
    # The shortest arc has no axis between opposites, so a wide turn begins with half a roll.
    first = from_rotvec(y * math.pi) if dot(x, goal) < 0 else UNTURNED
    swing = arc(rotate(first, x), goal) * first
    y, wanted = rotate(swing, y), unit(column(end, joint, 1))
    return from_rotvec(goal * math.atan2(dot(cross(y, wanted), goal), dot(y, wanted))) * swing
