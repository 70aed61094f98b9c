"""The pose and morphs as VMC protocol: Unity's humanoid bones, left-handed, facing +Z."""

import numpy as np

from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.tracking.osc.packets import Template
from spatialkey.tracking.streams.avatar import Avatar, avatar_of, own_front, reference_of
from spatialkey.tracking.streams.bones import BoneEncoder
from spatialkey.tracking.streams.names import unity_name
from spatialkey.tracking.streams.shapes import ShapeEncoder


class VmcEncoder:
    """Args:
    avatar: what the receiver shows, if that is not this character.
    normalised: whether a VRM's own bones go as turns from a T-pose, as any other rig's do.
    """

    def __init__(
        self, character: Character, avatar: Avatar | None = None, *, normalised: bool = False
    ) -> None:
        self.character, own = character, avatar_of(character, normalised=normalised)
        body = avatar if avatar and reference_of(character).legs else own
        self._bones = BoneEncoder(character, body, is_own=body is own)
        self._shapes = ShapeEncoder(character, avatar or own, is_own=avatar is None)
        self._template = Template(
            [
                ("/VMC/Ext/OK", (1,), 0),
                ("/VMC/Ext/T", (), 1),
                ("/VMC/Ext/Root/Pos", ("root",), 7),
                *(("/VMC/Ext/Bone/Pos", (unity_name(bone),), 7) for bone in body.bones),
                *(("/VMC/Ext/Blend/Val", (name,), 1) for name in self._shapes.names),
                ("/VMC/Ext/Blend/Apply", (), 0),
            ]
        )
        self._front = own_front(character)
        self._bones.face(self._front)

    def face_as(self, home: Pose | None) -> None:
        """The audience is at +Z, unless a layout's `home` pose faces as the file was made."""
        front = 0.0
        if home and self._front:
            heading = anatomy_of(self.character).heading(self.character.skeleton.world(home))
            front = self._front * bool(np.cos(heading - self._front) > np.cos(heading))
        self._bones.face(front)

    def datagrams(self, pose: Pose, time: float, *, on_root: bool = True) -> list[memoryview]:
        """`on_root` moves the root, and not the hips, as it travels, crouches and leaps."""
        bones, shapes = self._bones.values(pose, on_root), self._shapes.values(pose.morphs)
        return self._template.filled(np.concatenate([np.array([time]), bones.ravel(), shapes]))
