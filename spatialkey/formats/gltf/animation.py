"""Adding a clip's tracks to a glTF document."""

from hashlib import blake2b
from typing import NamedTuple

from spatialkey.base.arrays import Floats
from spatialkey.character.clip import Track
from spatialkey.formats.gltf.builder import Builder
from spatialkey.formats.gltf.clips import PATHS
from spatialkey.formats.gltf.container import Json
from spatialkey.formats.gltf.nodes import node_transform

_PATH_OF = {channel: path for path, channel in PATHS.items()}


class WrittenClip(NamedTuple):
    """Its name is the one that was asked for, unless the file already had such a clip."""

    name: str
    keys: int


class AnimationWriter:
    """Attributes:
    keys: the most that any of its channels has.
    """

    def __init__(self, builder: Builder, name: str) -> None:
        self._builder, self.keys = builder, 0
        self._inputs: dict[bytes, int] = {}
        self._clip: Json = {"name": name, "channels": [], "samplers": []}
        builder.append("animations", self._clip)

    def add(self, node: int, track: Track, unit: float = 1.0) -> None:
        """The track's values are `unit` times the file's."""
        is_morphs, samplers = track.channel == "morphs", self._clip["samplers"]
        if not is_morphs:
            _drop_matrix(self._builder.json["nodes"][node])
        values = track.values.reshape(-1, track.values.shape[-1]) / unit
        sampler: Json = {
            "input": self._input(track.times),
            "output": self._builder.accessor(values),
        }
        if track.interpolation != "LINEAR":
            sampler["interpolation"] = track.interpolation
        target = {"node": node, "path": _PATH_OF[track.channel]}
        self._clip["channels"].append({"sampler": len(samplers), "target": target})
        samplers.append(sampler)
        self.keys = max(self.keys, len(track.times))

    def _input(self, times: Floats) -> int:
        if (key := blake2b(times.tobytes()).digest()) not in self._inputs:
            self._inputs[key] = self._builder.accessor(times[:, None], ranged=True)
        return self._inputs[key]


def _drop_matrix(node: Json) -> None:
    """glTF forbids a matrix on a node that is animated."""
    if "matrix" in node:
        parts = (part.tolist() for part in node_transform(node))
        node.update(zip(("translation", "rotation", "scale"), parts, strict=True))
        del node["matrix"]
