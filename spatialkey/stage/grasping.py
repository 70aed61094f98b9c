"""How a hand takes hold of a prop: where its palm goes, and how far each finger closes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.humanoid.hand import Hand, hands_of
from spatialkey.character.pose import Pose
from spatialkey.control.ready.hands import hand_pose
from spatialkey.physics.scenery.description import Prop
from spatialkey.stage.pinning import Anchor

_PALM, _FINGER = 0.012, 0.004  # Half of each one's thickness, as a share of the size.
_ROLLS = np.linspace(0, 2 * np.pi, 12, endpoint=False)  # Of the hand, about the way its palm faces.
_TWIST_COST, _BEND_COST = 0.25, 1.0  # Of a radian, beside a move of the arm's length.
_CLOSINGS = 30


class Grasps(NamedTuple):
    """On the stage, the most comfortable first.

    Attributes:
        wrists: (n, 3).
        turns: (n, 4), from how the hand lies when the character stands.
    """

    wrists: Floats
    turns: Floats


def grasps_of(
    character: Character, pose: Pose, arm: list[int], prop: Prop, lying: Anchor
) -> Grasps:
    """With the palm flat on it, and never from below. `arm` is from the shoulder to the wrist."""
    world, size = character.skeleton.world(pose), character.size
    shoulder, elbow, wrist = world[arm, :3, 3]
    hand = _hand_at(character, arm)
    outwards, points = _sides(prop, lying, wrist)
    level = np.where(np.abs(outwards[:, 1:2]) < 0.9, np.eye(3)[1], np.eye(3)[0])
    first = unit(np.cross(outwards, level))[:, None]
    second = np.cross(outwards[:, None], first)
    alongs = np.concatenate(first * np.cos(_ROLLS)[:, None] + second * np.sin(_ROLLS)[:, None])
    palms, points = (np.repeat(each, len(_ROLLS), axis=0) for each in (-outwards, points))

    flesh = lengths(world[arm[2], :3, :3] @ anatomy_of(character).middles[arm[2]])
    wrists = points - _PALM * size * palms - np.clip(flesh, 0.04 * size, 0.06 * size) * alongs
    wanted, performed = _facing(alongs, palms), _facing(*hand.axes_in(world)[::2])
    twists = quaternions.to_rotvec(quaternions.multiply(wanted, quaternions.inverse(performed)))
    # The elbow is taken to stay about where it is.
    bends = np.arccos(np.vecdot(alongs, unit(wrists - elbow)).clip(-1, 1))
    moves = lengths(wrists - wrist) / (lengths(elbow - shoulder) + lengths(wrist - elbow))
    order = np.argsort(moves + _TWIST_COST * lengths(twists) + _BEND_COST * bends**2)
    standing = _facing(*hand.axes_in(character.skeleton.world(character.stance))[::2])
    return Grasps(wrists[order], quaternions.multiply(wanted[order], quaternions.inverse(standing)))


def closed_on(character: Character, pose: Pose, arm: list[int], prop: Prop, lying: Anchor) -> Pose:
    """From open, each knuckle closes until a bone beyond it touches. With no fingers, the pose."""
    hand, skeleton = _hand_at(character, arm), character.skeleton
    if not hand.can_close:
        return pose
    joints = np.concatenate([*hand.fingers.values()])
    spread, fist = (hand_pose(character, hand, name).rotations[joints] for name in ("open", "fist"))
    flesh = anatomy_of(character).middles[joints] * np.array([1, 1.7])[:, None, None]

    def closed(shares: Floats) -> Pose:
        rotations = pose.rotations.copy()
        rotations[joints] = quaternions.slerp(spread, fist, shares)
        return replace(pose, rotations=rotations)

    shares, closing = np.zeros(len(joints)), np.ones(len(joints), bool)
    for _ in range(_CLOSINGS):
        world = skeleton.world(closed(shares + closing / _CLOSINGS))[joints]
        points = (world[:, :3, :3] @ flesh[..., None])[..., 0] + world[:, :3, 3]
        touching = (_gaps(prop, lying.within(points)) < _FINGER * character.size).any(axis=0)
        closing &= ~skeleton.subtree[np.ix_(joints, joints[touching])].any(axis=1)
        shares += closing / _CLOSINGS
    return closed(shares)


def _hand_at(character: Character, arm: list[int]) -> Hand:
    """A limb that is no humanoid's goes on as its forearm does, and has its palm downwards."""
    for hand in hands_of(character).values():
        if hand.wrist == arm[2]:
            return hand
    elbow, wrist = character.skeleton.world(character.stance)[arm[1:]]
    along = unit(wrist[:3, 3] - elbow[:3, 3])
    across = unit(np.cross(along, [0, 1, 0.01]))
    axes = np.array([along, across, np.cross(along, across)])
    return Hand(arm[2], {}, axes @ np.linalg.pinv(wrist[:3, :3]).T)


def _facing(along: Floats, palm: Floats) -> Floats:
    return quaternions.from_matrix(np.stack([along, palm, np.cross(along, palm)], axis=-1))


def _sides(prop: Prop, lying: Anchor, near: Floats) -> tuple[Floats, Floats]:
    """(n, 3) each: ways out of it that are not downwards, and the point on it for each."""
    half, ways = prop.size / 2, np.mgrid[-1:2, -1:2, -1:2].reshape(3, -1).T
    if prop.is_ball:
        outwards = unit(ways[ways.any(axis=1)].astype(float))
        points = lying.place + half[0] * outwards
    else:
        ways = ways[np.abs(ways).sum(axis=1) == 1]
        middling = lying.within(near).clip(-half / 3, half / 3)
        outwards = quaternions.rotate(lying.rotation, ways.astype(float))
        points = lying.on_stage(np.where(ways, ways * half, middling))
    return outwards[outwards[:, 1] > -0.3], points[outwards[:, 1] > -0.3]


def _gaps(prop: Prop, points: Floats) -> Floats:
    """From points in its own frame. 0 or less is inside."""
    if prop.is_ball:
        return lengths(points) - float(prop.size[0] / 2)
    return lengths((np.abs(points) - prop.size / 2).clip(0))
