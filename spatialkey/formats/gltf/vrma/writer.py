"""Writing a humanoid's clips as VRM Animation, which any VRM avatar can play."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.base.names import unique_names, unused_name
from spatialkey.character.character import Character
from spatialkey.character.face.movements import LOOKS
from spatialkey.character.humanoid.named_face import FULL_LOOK, PRESETS, NamedFace
from spatialkey.character.humanoid.normalised import Normalised
from spatialkey.character.pose import Pose, pick
from spatialkey.formats.gltf.animation import AnimationWriter, WrittenClip
from spatialkey.formats.gltf.builder import Builder
from spatialkey.formats.gltf.container import Json
from spatialkey.formats.gltf.vrma import EXTENSION
from spatialkey.formats.keys.baked import BakedClip, Channel
from spatialkey.formats.keys.tracks import linear_tracks, needed

_STEEPEST = 89.0  # Degrees of pitch. At 90, the yaw would be lost.
_TRACE = 5  # Decimal places of a weight. Past them is only what recovering it leaves.


def write_vrma(
    path: Path, character: Character, joints: Mapping[str, int], clips: Sequence[BakedClip]
) -> list[WrittenClip]:
    """`joints` are the character's, by humanoid bone."""
    figure = _Rows(character, joints)
    with ExitStack() as stack:
        clips = [
            stack.enter_context(closing(clip.like(figure.rest))).filled(map(figure.poses, clip))
            for clip in clips
        ]
        rotations = [Channel.of("rotations", row) for row in range(figure.gaze + 1)]
        weights = [Channel.of("translations", row) for row in figure.expressions]
        channels = [Channel.of("translations", 0), *needed([*rotations, *weights], clips)]
        builder, written = Builder({"asset": {"version": "2.0", "generator": "spatialkey"}}), []
        nodes = figure.add_nodes(builder, [channel.indices.start for channel in channels])
        for clip, name in zip(clips, unique_names(clip.name for clip in clips), strict=True):
            animation = AnimationWriter(builder, name)
            for channel, track in linear_tracks(clip, channels):
                animation.add(nodes[channel.indices.start], track)
            written.append(WrittenClip(name, animation.keys))
    builder.write(path)
    return written


class _Rows:
    """The file's nodes, as the rows of a pose: the bones, the `gaze`, and the `expressions`."""

    def __init__(self, character: Character, joints: Mapping[str, int]) -> None:
        self._body, self._face = Normalised(character, joints), NamedFace(character)
        at_rest = self._face.weights(pick(character.rest, None))
        names, self.gaze = [name for name in at_rest if name not in LOOKS], len(self._body.bones)
        self.expressions = dict(enumerate(names, self.gaze + 1))
        offsets = np.pad(self._body.offsets, ((0, 1 + len(names)), (0, 0)))
        unturned = np.tile(quaternions.IDENTITY, (len(offsets), 1))
        self.rest = Pose(unturned, offsets, np.ones_like(offsets), np.zeros(0))

    def poses(self, poses: Pose) -> Pose:
        rest = pick(pick(self.rest, None), np.zeros(len(poses.morphs), int))
        rotations, translations = rest.rotations.copy(), rest.translations.copy()
        rotations[:, : self.gaze], translations[:, 0] = self._body.motion(poses)
        weights = {name: each.round(_TRACE) for name, each in self._face.weights(poses).items()}
        for row, name in self.expressions.items():
            translations[:, row, 0] = weights[name].clip(0, 1)
        none = np.zeros(len(rotations))
        left, right, up, down = (FULL_LOOK * weights.get(look, none) for look in LOOKS)
        rotations[:, self.gaze] = quaternions.multiply(
            _about(1, left - right), _about(0, (down - up).clip(-_STEEPEST, _STEEPEST))
        )
        return Pose(rotations, translations, rest.scales, rest.morphs)

    def add_nodes(self, builder: Builder, keyed: Sequence[int]) -> dict[int, int]:
        """All the bones, and what is keyed of the face. Returns the node of each row."""
        body, nodes = self._body, {row: row for row in range(self.gaze)}
        for row, bone in enumerate(body.bones):
            node: Json = {"name": bone, "translation": body.offsets[row].tolist()}
            children = [child for child, parent in enumerate(body.parents) if parent == row]
            builder.append("nodes", node | {"children": children} if children else node)
        bones = {bone: {"node": row} for row, bone in enumerate(body.bones)}
        table: Json = {"specVersion": "1.0", "humanoid": {"humanBones": bones}}
        for row in (row for row in keyed if row >= self.gaze):
            taken = [node["name"] for node in builder.json["nodes"]]
            name = self.expressions.get(row, "lookAt")
            nodes[row] = builder.append("nodes", {"name": unused_name(name, taken)})
            if row == self.gaze:
                table["lookAt"] = {"node": nodes[row], "offsetFromHeadBone": body.eyes.tolist()}
            else:
                kind = "preset" if name in PRESETS else "custom"
                table.setdefault("expressions", {}).setdefault(kind, {})[name] = {
                    "node": nodes[row]
                }
        tops = [0, *range(self.gaze, len(builder.json["nodes"]))]
        builder.json |= {"scene": 0, "scenes": [{"nodes": tops}]}
        builder.json |= {"extensionsUsed": [EXTENSION], "extensions": {EXTENSION: table}}
        return nodes


def _about(axis: int, degrees: Floats) -> Floats:
    return quaternions.from_rotvec(np.outer(np.radians(degrees), np.eye(3)[axis]))
