"""A hand's fingers, and which way its palm faces."""

from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character, once_for_each
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.character.humanoid.fingers import FINGERS

_PARTS = ("Metacarpal", "Proximal", "Intermediate", "Distal")


class Hand(NamedTuple):
    """
    Attributes:
        fingers: the joints of each that moves any mesh, from the palm, by its name in lower case.
        axes: (3, 3) in the wrist's frame: along the fingers, to the thumb's side, out of the palm.
    """

    wrist: int
    fingers: dict[str, list[int]]
    axes: Floats

    @property
    def can_close(self) -> bool:
        """Whether it has a finger besides its thumb."""
        return bool(self.fingers.keys() - {"thumb"})

    def axes_in(self, world: Floats) -> Floats:
        return unit(self.axes @ world[self.wrist, :3, :3].T)


@once_for_each
def hands_of(character: Character) -> dict[str, Hand]:
    """By side, `left` or `right`."""
    bones = humanoid_bones(character)
    sides = (s for s in ("left", "right") if {s + "Hand", s + "LowerArm"} <= bones.keys())
    return {side: _hand(character, bones, side) for side in sides}


def _hand(character: Character, bones: dict[str, int], side: str) -> Hand:
    anatomy, world = anatomy_of(character), character.skeleton.world(character.stance)
    places, wrist = world[:, :3, 3], bones[side + "Hand"]
    fingers = {}
    for finger in FINGERS:
        joints = [bones[name] for part in _PARTS if (name := side + finger + part) in bones]
        if joints := [joint for joint in joints if anatomy.carried[joint] > 0]:
            fingers[finger.lower()] = joints
    knuckles = places[[joints[0] for name, joints in fingers.items() if name != "thumb"]]
    along = places[wrist] - places[bones[side + "LowerArm"]]
    along = unit(knuckles.mean(axis=0) - places[wrist] if len(knuckles) else along)
    across = anatomy.forward  # As in a T-pose, and with the arms hanging.
    if len(knuckles) > 1:
        across = knuckles[0] - knuckles[-1]
    elif "thumb" in fingers:
        across = places[fingers["thumb"][-1]] - places[wrist]
    palm = np.cross(along, across) * (1 if side == "left" else -1)
    palm = unit(palm) if lengths(palm) > 1e-9 else np.array([0, -1.0, 0])
    across = np.cross(palm, along) * (1 if side == "left" else -1)
    to_wrist = np.linalg.pinv(world[wrist, :3, :3])
    return Hand(wrist, fingers, np.array([along, across, palm]) @ to_wrist.T)
