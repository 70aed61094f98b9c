"""Keeping feet on the spots where the nearby targets have them, and out of the floor."""

from dataclasses import replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, Ints, lengths, unit
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik_hinges import Hinge, hinges_of
from spatialkey.character.ik_limb import TwoBones
from spatialkey.character.ik_posing import Posed
from spatialkey.character.pose import Pose

# Shares of the character's size.
_ON_THE_FLOOR = 0.015
_MOST_CROUCH = 0.15
# A foot is held fully, or not at all, if this share of the weight is on targets that plant it.
_HELD, _FREE = 0.85, 0.35
_SOLE_DIRECTIONS = unit(np.random.default_rng(0).normal(size=(400, 3)))


def legs_of(character: Character) -> list[Hinge]:
    """The legs that have a hip, a knee and an ankle."""
    hinges = hinges_of(character).items()
    return [hinge for limb, hinge in hinges if limb.kind == "leg" and hinge.end is not None]


class Planting:
    """Fit once to a space's poses, then call with their blend. A target's own pose is unchanged.

    Args:
        movable: the joints that the space controls. Only legs wholly among them are moved.
    """

    def __init__(self, character: Character, poses: Pose, movable: Ints) -> None:
        self._character, self._pelvis = character, anatomy_of(character).pelvis
        self._legs = [
            leg
            for leg in legs_of(character)
            if {leg.upper, leg.lower, leg.end} <= set(movable.tolist())
        ]
        if not self._legs:
            return
        self._may_crouch = self._pelvis in movable
        self._ankles = np.array([leg.end for leg in self._legs])
        self._choose_soles()
        world = character.skeleton.world(poses)
        self._places = world[..., :3, 3][:, self._ankles]
        self._upright = np.linalg.pinv(world[0, self._ankles, :3, :3])
        self._turns = self._foot_turns(world)
        self._lows = np.array([self._soles(frames)[..., 1].min(axis=1) for frames in world])
        self._planted = self._lows < character.floor + _ON_THE_FLOOR * character.size

    def __call__(self, pose: Pose, weights: Floats) -> Pose:
        if not self._legs:
            return pose
        posed = Posed(self._character.skeleton, pose)
        ankles, turns = posed.places[self._ankles], self._foot_turns(posed.world)
        near = np.maximum(weights, 0) / np.maximum(weights, 0).sum()
        hold = np.clip((near @ self._planted - _FREE) / (_HELD - _FREE), 0, 1)
        hold = hold * hold * (3 - 2 * hold)
        shares = near[:, None] ** 2 * self._planted + 1e-30
        shares /= shares.sum(axis=0)

        spots = np.einsum("tl,tli->li", shares, self._places)
        agreement = np.tanh(8 * np.einsum("tli,li->tl", self._turns, turns))
        flat = unit(np.einsum("tl,tli->li", shares * agreement, self._turns) + 1e-12 * turns)
        wanted = quaternions.slerp(turns, flat, hold)
        tilt = quaternions.to_matrix(quaternions.multiply(wanted, quaternions.inverse(turns)))
        below = ((self._soles(posed.world) - ankles[:, None]) @ tilt[:, 1, :, None]).min(
            axis=(1, 2)
        )
        goals = ankles + hold[:, None] * (spots - ankles)
        goals[:, 1] += hold * (np.sum(shares * self._lows, axis=0) - below - goals[:, 1])

        if (crouch := self._crouch(posed, goals, hold)) and self._pelvis is not None:
            posed = posed.shifted(self._pelvis, np.array([0, -crouch, 0]))
            goals[:, 1] -= (1 - hold) * crouch
        floor = near @ np.minimum(self._lows, self._character.floor)
        goals[:, 1] = np.maximum(goals[:, 1], floor - below)
        return self._reaching(posed, goals, wanted)

    def _crouch(self, posed: Posed, goals: Floats, hold: Floats) -> float:
        """How far the pelvis must sink for straight legs to reach their held feet."""
        hips, knees = (
            posed.places[[getattr(leg, j) for leg in self._legs]] for j in ("upper", "lower")
        )
        ankles = posed.places[self._ankles]
        span = np.maximum(
            0.998 * (lengths(knees - hips) + lengths(ankles - knees)), lengths(ankles - hips)
        )
        gaps = hips - goals
        excess = gaps[:, 1] - np.sqrt(np.maximum(span**2 - lengths(gaps[:, ::2]) ** 2, 0))
        return (
            float(np.clip((hold * excess).max(), 0, _MOST_CROUCH * self._character.size))
            * self._may_crouch
        )

    def _reaching(self, posed: Posed, goals: Floats, turns: Floats) -> Pose:
        rotations = posed.pose.rotations.copy()
        for leg, ankle, goal in zip(self._legs, posed.places[self._ankles], goals, strict=True):
            if lengths(goal - ankle) > 1e-9 * self._character.size:
                rows = [leg.upper, leg.lower]
                rotations[rows] = TwoBones(posed, leg, ankle).reaching(goal).pose.rotations[rows]
        bent = Posed(posed.skeleton, replace(posed.pose, rotations=rotations))
        tilt = quaternions.multiply(turns, quaternions.inverse(self._foot_turns(bent.world)))
        return bent.turned(self._ankles.tolist(), quaternions.to_rotvec(tilt)).pose

    def _foot_turns(self, world: Floats) -> Floats:
        """(..., legs, 4): each foot's turn in the world, from how it is in the first target."""
        return quaternions.from_matrix(world[..., self._ankles, :3, :3] @ self._upright)

    def _choose_soles(self) -> None:
        """The vertices that stick out farthest from each foot stand in for all of it."""
        character, mesh = self._character, self._character.mesh
        vertices = character.vertices(character.stance)
        shares = (
            mesh.joint_weights(len(character.skeleton)) @ character.skeleton.subtree[self._ankles].T
        )
        picks = []
        for share, ankle in zip(
            shares.T, character.joint_positions(character.stance)[self._ankles], strict=True
        ):
            foot = (
                np.flatnonzero(share > 0.5)
                if share.max() > 0.5
                else np.argsort(lengths(vertices - ankle))[:1]
            )
            directions = np.vstack([_SOLE_DIRECTIONS * [1, 3, 1], [0, -1, 0]])
            picks.append(foot[(vertices[foot] @ directions.T).argmax(axis=0)])
        self._sole_mesh = mesh.subset(np.concatenate(picks))

    def _soles(self, world: Floats) -> Floats:
        """(legs, n, 3), world."""
        points = self._sole_mesh.posed(world, self._character.rest.morphs)
        return points.reshape(len(self._legs), -1, 3)
