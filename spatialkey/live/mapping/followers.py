"""From what a device sends to the values of one character's face, joints and mouth."""

from collections.abc import Mapping

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, unit
from spatialkey.base.step import STEP
from spatialkey.character.character import Character
from spatialkey.character.face.head import head_in
from spatialkey.character.face.looking import face_axes
from spatialkey.character.face.movements import LOOKS, face_of, moved_by
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.character.humanoid.named_face import NamedFace
from spatialkey.character.humanoid.shapes import shape_movement
from spatialkey.control.space import Space
from spatialkey.live.mapping.model import HEAD
from spatialkey.motion.layers.direct import DirectPart
from spatialkey.motion.speech.mouths import Mouths
from spatialkey.motion.speech.visemes import REST

_NECK = 0.4  # Its share of the head's turn.
_MOUTH_EASE = 1 - 0.5 ** (STEP / 0.012)
_MOST_NAMES = 2048


class FaceFollower:
    """Named shapes, as the morphs and the bones of the jaw and the eyes."""

    def __init__(self, character: Character, name: str) -> None:
        self._character, self._named, face = character, NamedFace(character), face_of(character)
        movements = [each for each in map(face.get, ("jawOpen", *LOOKS)) if each]
        joints = moved_by(movements)[0] if movements else np.zeros(0, np.int64)
        self.part = DirectPart(name, np.arange(len(character.morph_names)), joints)
        self._rows: dict[str, Floats] = {}
        self._names: tuple[str, ...] = ()
        self._matrix = np.zeros((0, len(self.part.morphs) + 3 * len(joints)))

    def has(self, name: str) -> bool:
        return bool(self._row(name).any())

    def values(self, weights: Mapping[str, float]) -> Floats:
        if (names := tuple(weights)) != self._names:
            rows = np.array(list(map(self._row, names)))
            self._names, self._matrix = names, rows.reshape(len(names), self._matrix.shape[1])
        total = np.fromiter(weights.values(), float).clip(0, 1) @ self._matrix
        morphs, turns = np.split(total, [len(self.part.morphs)])
        turned = quaternions.from_rotvec(turns.reshape(-1, 3))
        return np.concatenate([[1.0], morphs.clip(-1, 1), turned.ravel()])

    def _row(self, name: str) -> Floats:
        """A flood of names gets no more looked up."""
        row = self._rows.get(name, np.zeros(self._matrix.shape[1]))
        if name not in self._rows and len(self._rows) < _MOST_NAMES:
            if found := shape_movement(self._character, self._named, name):
                row = np.append(found.morphs, found.turns[self.part.turned])
            self._rows[name] = row
        return row


class JointFollower:
    """A turn about the character's own left, up and forward, for the joint as it stands."""

    def __init__(self, character: Character, name: str) -> None:
        head, neck = head_in(character).joint, humanoid_bones(character).get("neck")
        shares = {character.joint_index(name): 1.0} if name != HEAD or head < 0 else {head: 1.0}
        if name == HEAD and neck is not None and neck != head:
            shares = {neck: _NECK, head: 1 - _NECK}
        self.part = DirectPart(name, turned=np.array(list(shares), np.int64))
        world = character.skeleton.world(character.stance)
        frames = unit(world[self.part.turned, :3, :3].mT)
        scales = np.sign(np.linalg.det(frames)) * list(shares.values())
        self._to_local = scales[:, None, None] * frames @ face_axes(character, world).T

    def values(self, rotvec: Floats) -> Floats:
        return np.append(1.0, quaternions.from_rotvec(self._to_local @ rotvec))


class MouthFollower:
    """The cursor hops between targets, so that none that lies on the way is shown."""

    def __init__(self, character: Character, space: Space) -> None:
        self._mouths = Mouths(character, space)
        self._mix = self._rest = self._mouths.mixes[REST]
        self._place = space.positions[self._rest.argmax()]

    def step(self, viseme: str, strength: float) -> Floats:
        goal = self._rest + strength * (self._mouths.mixes[viseme] - self._rest)
        if (gap := np.abs(goal - self._mix).max()) > 0:
            self._mix = goal if gap < 0.02 else self._mix + _MOUTH_EASE * (goal - self._mix)
            self._place = self._mouths.places(self._mix[None].argmax(axis=1), self._mix[None])[0]
        return self._place
