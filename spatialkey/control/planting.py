"""Keeping feet on the spots where the nearby targets have them, and out of the floor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spatialkey.base import arrays
from spatialkey.base.arrays import Bools, Floats, Ints, lengths
from spatialkey.base.compiled import compiled
from spatialkey.base.vectors import (
    ZERO,
    Quat,
    Vec,
    cross,
    dot,
    length,
    level,
    normalised,
    put,
    rotate,
    smoothstep,
    unit,
    vec,
)
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik.hinges import legs_of
from spatialkey.character.ik.legs import FootGoals, Legs, reach
from spatialkey.character.kinematics import Armature, carry, column, place
from spatialkey.character.pose import Pose
from spatialkey.character.skin import SkinPoints, skinned

_ON_THE_FLOOR = 0.015  # A share of the character's size.
# A foot is held fully, or not at all, if this share of the weight is on targets that plant it.
_HELD, _FREE = 0.9, 0.3
_STRIDE = 0.1  # A share of the size. A foot that goes this far round a cycle is stepping.
_SOLE_DIRECTIONS = arrays.unit(np.random.default_rng(0).normal(size=(400, 3)))


class _Feet(NamedTuple):
    """
    Attributes:
        soles: the same number of points for each foot, one foot after another.
        forwards: (legs, 3), in each ankle's frame.
        frames: (legs, targets, 4, 3), each ankle's three axes and its place, in the world.
        lows: (legs, targets), the height of each foot's lowest point.
        planted: (legs, targets).
        floor: its height.
    """

    soles: SkinPoints
    forwards: Floats
    frames: Floats
    lows: Floats
    planted: Bools
    floor: float


class Planting:
    """Fit once to a space's poses, then call with their blend. A target's own pose is unchanged.

    Args:
        movable: the joints that the space controls. Only legs wholly among them are moved.
        loops: the targets of each cycle. A foot that steps round one must glide, and is not held.
    """

    def __init__(
        self, character: Character, poses: Pose, movable: Ints, loops: Sequence[list[int]]
    ) -> None:
        own, anatomy = set(movable.tolist()), anatomy_of(character)
        legs = [leg for leg in legs_of(character) if {leg.upper, leg.lower, leg.end} <= own]
        joints = np.array([(leg.upper, leg.lower, leg.end) for leg in legs], np.int64)
        pelvis = -1 if anatomy.pelvis is None or anatomy.pelvis not in own else anatomy.pelvis
        self._legs = Legs(joints, np.array([leg.axis for leg in legs]), pelvis, character.size)
        if not legs:
            return
        ankles, mesh, skeleton = joints[:, 2], character.mesh, character.skeleton
        soles, world = soles_of(character, ankles), skeleton.world(poses)
        sole_mesh, morphs = mesh.subset(soles), character.rest.morphs
        heights = np.array([sole_mesh.heights(each, morphs) for each in world])
        standing = skeleton.world(character.stance)[ankles, :3, :3]
        lows = np.ascontiguousarray(heights.reshape(len(world), len(legs), -1).min(axis=2).T)
        planted = lows < character.floor + _ON_THE_FLOOR * character.size
        for loop in loops:
            strides = lengths(np.ptp(world[..., :3, 3][loop][:, ankles], axis=0))
            planted[:, loop] &= strides[:, None] <= _STRIDE * character.size
        self._feet = _Feet(
            SkinPoints.of(mesh, soles),
            np.linalg.pinv(standing) @ anatomy.forward,
            np.ascontiguousarray(world[:, ankles, :3].transpose(1, 0, 3, 2)),
            lows,
            planted,
            character.floor,
        )

    def __call__(self, armature: Armature, weights: Floats) -> None:
        if self._legs.joints.size:
            _plant(armature, self._legs, self._feet, weights)


def soles_of(character: Character, ankles: Ints) -> Ints:
    """The vertices that stick out farthest from each foot stand in for all of it."""
    skeleton, vertices = character.skeleton, character.vertices(character.stance)
    shares = character.mesh.joint_weights(len(skeleton)) @ skeleton.subtree[ankles].T
    directions, picks = np.vstack([_SOLE_DIRECTIONS * [1, 3, 1], [0, -1, 0]]), []
    for share, ankle in zip(shares.T, skeleton.positions(character.stance)[ankles], strict=True):
        foot = np.flatnonzero(share > 0.5)
        foot = foot if foot.size else np.argsort(lengths(vertices - ankle))[:1]
        picks.append(np.unique(foot[(vertices[foot] @ directions.T).argmax(axis=0)]))
    return np.concatenate([np.resize(each, max(map(len, picks))) for each in picks])


@compiled
def _plant(armature: Armature, legs: Legs, feet: _Feet, weights: Floats) -> None:
    count, world = len(legs.joints), armature.world
    rows = np.empty((count, 3)), np.empty((count, 4)), np.empty((count, 3))
    goals = FootGoals(rows[0], rows[1], rows[2], np.empty(count), np.empty(count))
    for leg in range(count):
        ankle = legs.joints[leg, 2]
        hold, spot, low, floor = _spot(feet, leg, weights)
        tilt = _tilt(world, ankle, spot, hold)
        below, toes = _extent(world, feet, leg, ankle, tilt)
        start, end = place(world, ankle), vec(spot, 3)
        goal = start + (Vec(end.x, low + below, end.z) - start) * hold
        height = max(goal.y, floor + below)
        put(goals.ankles, leg, Vec(goal.x, height, goal.z))
        put(goals.tilts, leg, tilt)
        put(goals.toes, leg, toes)
        goals.holds[leg], goals.clearances[leg] = hold, height - below - floor
    reach(armature, legs, goals)


@compiled
def _spot(feet: _Feet, leg: int, weights: Floats) -> tuple[float, Floats, float, float]:
    """How firmly a foot is held; its (4, 3) frame and its lowest height there; and its floor.

    A target whose foot is in the floor lowers the floor around it.
    """
    spot = np.zeros((4, 3))
    nearness = planting = total = low = floor = 0.0
    for target in range(len(weights)):
        near, height = max(weights[target], 0.0), feet.lows[leg, target]
        is_planted = feet.planted[leg, target]
        share = near * near * is_planted + 1e-30
        nearness += near
        planting += near * is_planted
        total += share
        low += share * height
        floor += near * min(height, feet.floor)
        for row in range(4):
            put(spot, row, vec(spot, row) + vec(feet.frames[leg, target], row) * share)
    for row in range(4):
        put(spot, row, vec(spot, row) / total)
    return smoothstep(planting / nearness, _FREE, _HELD), spot, low / total, floor / nearness


@compiled
def _tilt(world: Floats, ankle: int, spot: Floats, hold: float) -> Quat:
    """The turn from the foot's axes towards the spot's: (sin a axis, 1 + cos a), scaled."""
    axis, cosine = ZERO, 0.0
    for index in range(3):
        posed, wanted = unit(column(world, ankle, index)), vec(spot, index)
        axis += cross(posed, wanted) * hold
        cosine += dot(posed, wanted) + length(wanted) / 3
    return normalised(Quat(axis.x, axis.y, axis.z, max(cosine, 0.5)))


@compiled
def _extent(world: Floats, feet: _Feet, leg: int, ankle: int, tilt: Quat) -> tuple[float, Vec]:
    """How far the tilted foot reaches below its ankle, and the level way to its front."""
    forward = level(rotate(tilt, unit(carry(world, ankle, vec(feet.forwards, leg)))))
    count, below, ahead = (len(feet.soles.starts) - 1) // len(feet.lows), -np.inf, 0.0
    for index in range(leg * count, (leg + 1) * count):
        offset = rotate(tilt, skinned(feet.soles, world, index) - place(world, ankle))
        below, ahead = max(below, -offset.y), max(ahead, dot(offset, unit(forward)))
    return below, unit(forward) * ahead
