"""Reading the face of a VRM Animation, as morphs that move nothing and have its names."""

from dataclasses import replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Ints, unit
from spatialkey.base.limits import Budget, at_most
from spatialkey.character.character import MAX_MORPHS
from spatialkey.character.clip import Track
from spatialkey.character.face.movements import LOOKS
from spatialkey.character.humanoid.named_face import FULL_LOOK
from spatialkey.character.humanoid.t_pose import parent_bone
from spatialkey.formats.gltf.container import Container, Json
from spatialkey.formats.gltf.vrma import EXTENSION

_BETWEEN = 8  # Steps from one key of the gaze to the next, since its angles are not linear.
# For a file that has a face alone: each bone's offset from its parent.
_MIDDLE: dict[str, tuple[float, float, float]] = {
    "hips": (0, 0.9, 0),
    "spine": (0, 0.1, 0),
    "head": (0, 0.5, 0),
}
_LEFT = {
    "UpperLeg": (0.09, -0.04, 0),
    "LowerLeg": (0, -0.4, 0),
    "Foot": (0, -0.4, 0),
    "UpperArm": (0.17, 0.36, 0),
    "LowerArm": (0.27, 0, 0),
    "Hand": (0.25, 0, 0),
}


class FaceNodes:
    """Any other kind of file has none.

    Attributes:
        names: of the morphs.
        nodes: those that carry the face, and so are no joints.
    """

    def __init__(self, file: Container) -> None:
        table = file.json.get("extensions", {}).get(EXTENSION, {})
        kinds = table.get("expressions", {})
        given = {
            name: entry["node"]
            for kind in ("custom", "preset")
            for name, entry in kinds.get(kind, {}).items()
            if name not in LOOKS
        }
        at_most(len(given) + len(LOOKS), MAX_MORPHS, "expressions")
        self._gaze, self._expressions = table.get("lookAt", {}).get("node"), [*given.values()]
        self.names = (*given, *LOOKS * (self._gaze is not None))
        self.nodes = {*self._expressions, self._gaze} - {None}
        for node in self.nodes:
            file.item("nodes", node)
        if self.names and not table.get("humanoid"):
            _add_body(file.json, table)

    def tracks(self, node: int, track: Track, first: int, budget: Budget) -> list[Track]:
        """What one node's track means. `first` is the index of the first of its morphs."""
        if track.channel == "translations":
            morphs = [first + n for n, each in enumerate(self._expressions) if each == node]
            budget.spend(len(morphs) * len(track.times))
            weights = replace(track, channel="morphs", values=track.values[..., :1])
            return [replace(weights, indices=np.array([morph])) for morph in morphs]
        if track.channel == "rotations" and node == self._gaze:
            budget.spend(_BETWEEN * len(track.times))
            return [_looks(track, first + len(self._expressions) + np.arange(len(LOOKS)))]
        return []


def _looks(track: Track, morphs: Ints) -> Track:
    times, steps = track.times, track.interpolation == "STEP"
    if not steps:
        between = np.arange(_BETWEEN * (len(times) - 1) + 1) / _BETWEEN
        times = np.interp(between, np.arange(len(times)), times)
    x, y, z = quaternions.rotate(unit(track.sample(times)[:, 0]), np.array([0, 0, 1.0])).T
    left, up = np.degrees([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))]) / FULL_LOOK
    weights = np.column_stack([left, -left, up, -up]).clip(min=0)
    return Track("morphs", morphs, times, weights[..., None], "STEP" if steps else "LINEAR")


def _add_body(document: Json, table: Json) -> None:
    offsets = dict(_MIDDLE)
    for side, sign in (("left", 1), ("right", -1)):
        offsets |= {side + part: (sign * x, y, z) for part, (x, y, z) in _LEFT.items()}
    nodes = document["nodes"]
    index = {bone: len(nodes) + n for n, bone in enumerate(offsets)}
    for bone, offset in offsets.items():
        nodes.append({"name": bone, "translation": list(offset)})
        if bone != "hips":
            nodes[index[parent_bone(bone, index)]].setdefault("children", []).append(index[bone])
    for scene in document.get("scenes", ()):
        scene.setdefault("nodes", []).append(index["hips"])
    table["humanoid"] = {"humanBones": {bone: {"node": node} for bone, node in index.items()}}
