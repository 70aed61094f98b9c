"""A space for each hand that has fingers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.character.character import Character
from spatialkey.character.humanoid.hand import Hand, hands_of
from spatialkey.character.ik.posed import arc
from spatialkey.character.pose import Pose
from spatialkey.control.ready.poser import Poser
from spatialkey.control.space import Space, Target

Triple = tuple[float, float, float]


class _Shape(NamedTuple):
    """
    Attributes:
        spot: its place for the left hand, which is on the right.
        first, others: degrees by which each joint curls. The little finger curls `more`.
        spread: degrees between the first finger and the last.
        thumb: its bones' directions: along the fingers, away from them, and out of the palm.
    """

    spot: tuple[float, float]
    first: Triple
    others: Triple
    more: float
    spread: float
    thumb: tuple[Triple, Triple, Triple]


_CLENCHED = 82, 92, 50
_TUCKED = (0.65, 0.45, 0.6), (0.7, -0.1, 0.7), (0.45, -0.8, 0.35)
_SHAPES = {
    "relaxed": _Shape(
        (0, 0),
        (14, 20, 10),
        (18, 26, 12),
        8,
        8,
        ((0.7, 0.55, 0.45), (0.85, 0.3, 0.4), (0.9, 0.1, 0.4)),
    ),
    "open": _Shape(
        (0, 1),
        (-4, 0, 0),
        (-4, 0, 0),
        0,
        34,
        ((0.6, 0.8, 0.15), (0.55, 0.85, 0.05), (0.45, 0.9, 0)),
    ),
    "point": _Shape((1, 0), (0, 0, 0), _CLENCHED, 0, 0, _TUCKED),
    "fist": _Shape((0, -1), _CLENCHED, _CLENCHED, 0, -4, _TUCKED),
    "pinch": _Shape(
        (-1, 0),
        (42, 48, 25),
        (20, 26, 12),
        -10,
        16,
        ((0.65, 0.35, 0.7), (0.8, 0.05, 0.6), (0.9, -0.1, 0.35)),
    ),
}
_PINCH_ROUNDS = 6


def hand_spaces(character: Character) -> Iterator[Space]:
    for side, hand in hands_of(character).items():
        if hand.can_close:
            mirror = np.array([1 if side == "left" else -1, 1])
            targets = (
                Target(name, mirror * shape.spot, hand_pose(character, hand, name))
                for name, shape in _SHAPES.items()
            )
            joints = sorted(joint for finger in hand.fingers.values() for joint in finger)
            names = tuple(character.joint_names[joint] for joint in joints)
            yield Space(f"{side} hand", tuple(targets), names, ())


def hand_pose(character: Character, hand: Hand, name: str) -> Pose:
    """At rest, but for the fingers."""
    poser, shape = Poser(character, character.stance), _SHAPES[name]
    along, across, palm = axes = hand.axes_in(poser.posed.world)
    fingers = [joints for finger, joints in hand.fingers.items() if finger != "thumb"]
    for rank, joints in zip(np.linspace(0, 1, len(fingers)), fingers, strict=True):
        fan = np.radians(shape.spread) * (0.5 - rank) * (len(fingers) > 1)
        straight = along * np.cos(fan) + across * np.sin(fan)
        curls = np.add(shape.others, shape.more * rank) if rank else np.array(shape.first)
        angles = np.radians(np.cumsum(curls))[: len(joints), None]
        _lay(
            poser,
            joints,
            straight * np.cos(angles) + palm * np.sin(angles),
            np.cross(straight, palm),
        )
    if thumb := hand.fingers.get("thumb"):
        _lay(poser, thumb, np.array(shape.thumb[-len(thumb) :]) @ axes, None)
        if name == "pinch":
            _meet(poser, thumb, fingers[0])
    moved = np.isin(np.arange(len(character.skeleton)), np.concatenate([*hand.fingers.values()]))
    rotations = np.where(moved[:, None], poser.pose.rotations, character.rest.rotations)
    return replace(character.rest, rotations=rotations)


def _lay(poser: Poser, joints: list[int], directions: Floats, hinge: Floats | None) -> None:
    """Point each bone. A finger turns about its `hinge` first, so that it does not twist."""
    for joint, child, direction in zip(joints, [*joints[1:], None], directions, strict=False):
        if hinge is not None:
            poser.roll(joint, hinge, poser.bone(joint, child), direction)
        if child is not None or hinge is None or len(joints) == 1:
            poser.swing(joint, poser.bone(joint, child), direction)


def _tip(poser: Poser, joints: list[int]) -> Floats:
    last = poser.bone(joints[-1], None)
    length = 0.8 * lengths(poser.bone(*joints[-2:])) if len(joints) > 1 else 2 * lengths(last)
    return np.asarray(poser.posed.places[joints[-1]] + unit(last) * length)


def _meet(poser: Poser, thumb: list[int], index: list[int]) -> None:
    """Turn each joint a little at a time, until the two tips touch."""
    for _ in range(_PINCH_ROUNDS):
        for own, other in ((thumb, index), (index, thumb)):
            for joint in own[:2]:
                pivot = poser.posed.places[joint]
                poser.turn([joint], 0.3 * arc(_tip(poser, own) - pivot, _tip(poser, other) - pivot))
