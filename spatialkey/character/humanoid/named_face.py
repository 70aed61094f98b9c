"""A face as VRM Animation has it: the weights of named expressions, and a line of sight."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, frozen
from spatialkey.character.character import Character
from spatialkey.character.expressions import expression_weights, tabulated
from spatialkey.character.face.movements import LOOKS, Movement, face_of
from spatialkey.character.face.namesakes import namesakes_of
from spatialkey.character.overrides import GROUPS
from spatialkey.character.pose import Pose

_MOODS = ("happy", "angry", "sad", "relaxed", "surprised")
PRESETS = (*GROUPS["Mouth"], *GROUPS["Blink"], *_MOODS, "neutral")
# Among named weights, each of `LOOKS` is 1 for a line of sight this many degrees that way.
FULL_LOOK = 90.0
_WINKS = {"blinkLeft": "eyeBlinkLeft", "blinkRight": "eyeBlinkRight"}


def has_names_only(character: Character) -> bool:
    """Whether its morphs move nothing, and only carry such weights, as a VRM Animation's do."""
    moves = character.expressions or character.mesh.morph_positions.nnz
    return bool(character.morph_names) and not moves


class NamedFace:
    """Its names are VRM's presets, `LOOKS`, the character's own expressions, and its morphs."""

    def __init__(self, character: Character) -> None:
        self._character, self._face = character, face_of(character)
        eyes, rest = self._face.eyes, character.rest.morphs
        ranges = eyes.outer, eyes.outer, eyes.up, eyes.down
        self._most = {
            n: max(each.most, 1e-3) / FULL_LOOK for n, each in zip(LOOKS, ranges, strict=True)
        }
        own = (name for name in character.expressions if name not in character.presets.values())
        found = {name: each for name in (*PRESETS, *LOOKS, *own) if (each := self.movement(name))}
        self._turning = {n: each for n, each in found.items() if n in LOOKS and each.turns.any()}
        shapes = {name: each.morphs for name, each in found.items() if name not in self._turning}
        self._shaped, self._table = tabulated(shapes)
        taken = {*PRESETS, *LOOKS, *found}
        groups = namesakes_of(character).items()
        self._morphs = {n: int(g[0]) for n, g in groups if n not in taken and rest[g[0]] < 1}

    def movement(self, name: str) -> Movement | None:
        """What it does for a name, at full strength."""
        character, rest = self._character, self._character.rest
        still = np.zeros_like(rest.translations)
        if name in (*PRESETS, *LOOKS):
            return self._face.get(name) or self._face.get(_WINKS.get(name, name))
        if name in character.expressions:
            return Movement(character.expressions[name] - rest.morphs, still)
        if (morphs := namesakes_of(character).get(name)) is not None:
            return Movement(np.isin(np.arange(len(rest.morphs)), morphs) * (1 - rest.morphs), still)
        return self._face.get("".join(name.split()) or "_")

    def weights(self, poses: Pose) -> dict[str, Floats]:
        """(frames,) for each of its names. A morph has only what no expression accounts for."""
        if has_names_only(self._character):
            return dict(zip(self._character.morph_names, poses.morphs.T, strict=True))
        rest, morphs, found = self._character.rest, poses.morphs.copy(), dict[str, Floats]()
        for name, (lids, turns) in self._turning.items():
            eyes = turns.any(axis=1)
            undo = quaternions.inverse(rest.rotations[eyes])
            turned = quaternions.to_rotvec(quaternions.multiply(undo, poses.rotations[:, eyes]))
            found[name] = ((turned * turns[eyes]).sum(axis=(1, 2)) / np.sum(turns**2)).clip(0, 1)
            morphs -= np.outer(found[name], lids)
        rows = [expression_weights(self._table, rest.morphs, frozen(row, "C")) for row in morphs]
        shares = np.array(rows).clip(0, 1)
        found |= zip(self._shaped, shares.T, strict=True)
        morphs[:, self._table.morphs] -= shares @ self._table.offsets
        for name, morph in self._morphs.items():
            was = rest.morphs[morph]
            found[name] = ((morphs[:, morph] - was) / (1 - was)).clip(0, 1)
        return {name: weights * self._most.get(name, 1) for name, weights in found.items()}

    def showing(self, poses: Pose, weights: Mapping[str, Floats]) -> Pose:
        """The poses with these (frames,) weights added, where it has something for the name."""
        morphs, turns = poses.morphs.copy(), np.zeros_like(poses.translations)
        opposites = dict(zip(LOOKS, (LOOKS[n] for n in (1, 0, 3, 2)), strict=True))
        for name, weight in weights.items():
            if name in LOOKS:
                weight = (weight - weights.get(opposites[name], 0)) / self._most[name]
            if (share := weight.clip(0, 1)).any() and (movement := self.movement(name)):
                morphs += np.outer(share, movement.morphs)
                turns += share[:, None, None] * movement.turns
        turned = quaternions.multiply(poses.rotations, quaternions.from_rotvec(turns))
        return replace(poses, rotations=turned, morphs=morphs)
