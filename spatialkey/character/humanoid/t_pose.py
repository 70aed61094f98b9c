"""The humanoid's bones, and any humanoid brought to the same T-pose."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik.hinges import sample_poses
from spatialkey.character.ik.posed import Posed
from spatialkey.character.pose import Pose
from spatialkey.character.skeleton import moved
from spatialkey.character.standing import sole_height

_SIDES = {"left": 1.0, "right": -1.0}
_FINGERS = ("Index", "Middle", "Ring", "Little")
_KNUCKLES = ("Proximal", "Intermediate", "Distal")
_ARM, _LEG = ("UpperArm", "LowerArm", "Hand"), ("UpperLeg", "LowerLeg", "Foot")
BACK = ("spine", "chest", "upperChest")
_UP, _FORWARD = np.array([0.0, 1, 0]), np.array([0.0, 0, 1])
# A limb bent by more than this shows which way its hinge faces.
_TELLING_BEND = np.sin(np.radians(20))


def _hierarchy() -> dict[str, str]:
    chains = [["", "hips", "spine", "chest", "upperChest", "neck", "head", "jaw"]]
    for side in _SIDES:
        chains += [
            ["hips", *(side + part for part in (*_LEG, "Toes"))],
            ["upperChest", *(side + part for part in ("Shoulder", *_ARM))],
            ["head", side + "Eye"],
            [side + "Hand", *(f"{side}Thumb{k}" for k in ("Metacarpal", "Proximal", "Distal"))],
            *([side + "Hand", *(side + finger + k for k in _KNUCKLES)] for finger in _FINGERS),
        ]
    return {bone: chain[index] for chain in chains for index, bone in enumerate(chain[1:])}


# VRM's bones and their parents, parents first.
BONES = _hierarchy()
REQUIRED = ("hips", *(side + part for side in _SIDES for part in (*_LEG[:2], *_ARM[:2])))


def parent_bone(bone: str, present: Collection[str]) -> str:
    """The nearest bone above this one that is present."""
    while (bone := BONES[bone]) not in present:
        pass
    return bone


def is_vrm_animation(character: Character) -> bool:
    """It declares its bones, and has only a mannequin for a body."""
    return bool(character.humanoid) and not character.mesh.objects


def _tip(character: Character, upper: int, lower: int) -> Floats:
    """(3,), in the lower bone's frame: where a limb with no hand or foot ends."""
    world, flesh = character.skeleton.world(character.stance), anatomy_of(character).middles[lower]
    onward = np.linalg.pinv(world[lower, :3, :3]) @ (world[lower, :3, 3] - world[upper, :3, 3])
    # Flesh shows only a clear bend: a thumb or a shoe puts it a little off the bone.
    bent = lengths(flesh) > 0.25 * lengths(onward) and unit(flesh) @ unit(onward) < 0.9
    return unit(flesh) * lengths(onward) if bent else onward


class TPose:
    """Facing +Z with straight legs, flat feet, and arms out level with the elbows bending forward.

    Attributes:
        world: (joints, 4, 4) in `pose`.
        ankle_height: where the ankles are when it stands on its floor.
    """

    def __init__(
        self, character: Character, bones: Mapping[str, int], *, as_given: bool = False
    ) -> None:
        """With `as_given`, its rest pose is believed to be one, and is only turned to the front."""
        self._bones, skeleton = bones, character.skeleton
        self._tips = {
            side + end: _tip(character, bones[side + upper], bones[side + lower])
            for side in _SIDES
            for upper, lower, end in (_ARM, _LEG)
            if side + end not in bones
        }
        self._posed = Posed(skeleton, self._facing_front(character, self._neutral(character)))
        if character.bind is None and not as_given:  # A capture's mean pose may be twisted.
            self._square("hips", "UpperLeg")
            self._square(next((b for b in BONES if b in BACK and b in bones), "hips"), "UpperArm")
        for side, sign in () if as_given else _SIDES.items():
            self._straighten([side + part for part in _ARM], np.array([sign, 0, 0]), _FORWARD)
            self._flatten_hand(side, np.array([sign, 0, 0]))
            bent = self._posed.world
            self._straighten([side + part for part in _LEG], -_UP, None)
            if (foot := bones.get(side + "Foot")) is not None:
                self._level(side, bent[foot, :3, :3])
        self.pose, self.world = self._posed.pose, self._posed.world
        ankles = (self.at("leftFoot") + self.at("rightFoot")) / 2
        self.leg_length = float(lengths(self.pelvis(self.world) - ankles))
        self.ankle_height = float(ankles[1] - sole_height(character, self.pose) + character.floor)
        if (as_given or is_vrm_animation(character)) and ankles[1] >= 0:
            self.ankle_height = float(ankles[1])  # VRM's T-pose stands on y = 0.

    def pelvis(self, world: Floats) -> Floats:
        """(..., 3): the point between the hip joints."""
        hips = [self._bones[side + "UpperLeg"] for side in _SIDES]
        return world[..., :3, 3].take(hips, axis=-2).mean(axis=-2)

    def _neutral(self, character: Character) -> Pose:
        """The bind pose; the rest pose; or, if that is no body, as in some BVHs, the mean pose."""
        if character.bind is not None:
            return character.bind
        self._posed = Posed(character.skeleton, character.rest)
        shoulders, hips, feet = (
            self.at("left" + part) + self.at("right" + part)
            for part in ("UpperArm", "UpperLeg", "Foot")
        )
        if character.stance is character.rest or unit(shoulders - hips) @ unit(hips - feet) > 0.9:
            return character.rest
        rotations = sample_poses(character).rotations.swapaxes(0, 1)
        return replace(
            character.stance, rotations=np.linalg.eigh(rotations.mT @ rotations)[1][..., -1]
        )

    def _facing_front(self, character: Character, pose: Pose) -> Pose:
        self._posed = Posed(character.skeleton, pose)
        across = unit(
            sum(self.at("left" + p) - self.at("right" + p) for p in ("UpperLeg", "UpperArm"))
            + 0 * _UP
        )
        rise = unit(
            sum(self.at(side + "UpperArm") - self.at(side + "Foot") for side in _SIDES) + 0 * _UP
        )
        rise = _UP if rise[1] > 0.95 else rise  # A body that stands keeps its own lean.
        forward = unit(np.cross(across, rise))
        turn = quaternions.from_matrix(np.array([np.cross(rise, forward), rise, forward]))
        return moved(character.skeleton, pose, turn, np.zeros(3))

    def at(self, bone: str) -> Floats:
        """Its place. A hand or a foot has one even if it has no joint."""
        if bone in self._tips:
            return self._posed.point(self._bones[BONES[bone]], self._tips[bone])
        return self._posed.places[self._bones[bone]]

    def _turn(self, bone: str, turn: Floats) -> None:
        self._posed = self._posed.turned([self._bones[bone]], quaternions.to_rotvec(turn))

    def _aim(self, bone: str, child: str, direction: Floats) -> None:
        self._turn(bone, quaternions.shortest_arc(self.at(child) - self.at(bone), direction))

    def _square(self, bone: str, pair: str) -> None:
        across = self.at("left" + pair) - self.at("right" + pair)
        self._turn(bone, quaternions.shortest_arc(across, np.array([1.0, 0, 0])))

    def _straighten(self, limb: list[str], direction: Floats, bends_to: Floats | None) -> None:
        upper, lower, end = limb
        self._aim(upper, lower, direction)
        shin = unit(self.at(end) - self.at(lower))
        aside = shin - (shin @ direction) * direction
        if bends_to is not None and lengths(aside) > _TELLING_BEND:
            roll = np.arctan2(np.cross(aside, bends_to) @ direction, aside @ bends_to)
            self._turn(upper, quaternions.from_rotvec(roll * direction))
        self._aim(lower, end, direction)

    def _flatten_hand(self, side: str, outwards: Floats) -> None:
        if {side + "Hand", side + "MiddleProximal"} <= self._bones.keys():
            self._aim(side + "Hand", side + "MiddleProximal", outwards)
        for finger in _FINGERS:
            chain = [side + finger + k for k in _KNUCKLES if side + finger + k in self._bones]
            for bone, child in zip(chain, chain[1:], strict=False):  # noqa: RUF007
                self._aim(bone, child, outwards)

    def _level(self, side: str, standing: Floats) -> None:
        """Put a foot flat again, if it stood flat before the leg was straightened; toes ahead."""
        foot = side + "Foot"
        change = standing @ np.linalg.pinv(self._posed.world[self._bones[foot], :3, :3])
        turn = quaternions.to_rotvec(quaternions.from_matrix(change))
        self._turn(foot, quaternions.from_rotvec(turn * [1, 1, 0]))  # Splayed legs tilt their feet.
        if side + "Toes" in self._bones:
            x, _, z = self.at(side + "Toes") - self.at(foot)
            self._turn(foot, quaternions.from_rotvec(-np.arctan2(x, z) * _UP * (z > 0)))
