"""Reading glTF animations as clips."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np

from spatialkey.base.arrays import unit
from spatialkey.base.errors import SpatialkeyError, unknown
from spatialkey.base.limits import at_most
from spatialkey.base.names import unique_names
from spatialkey.character.clip import Clip, Interpolation, Track
from spatialkey.formats.gltf.container import Container, Json, reading
from spatialkey.formats.gltf.nodes import Nodes

PATHS = {
    "rotation": "rotations",
    "translation": "translations",
    "scale": "scales",
    "weights": "morphs",
}
_MAX_CLIPS = 10_000


def clip_names(animations: list[Json]) -> tuple[str, ...]:
    return unique_names(str(a.get("name") or f"clip_{i}") for i, a in enumerate(animations))


def read_clips(file: Container, nodes: Nodes) -> tuple[Clip, ...]:
    animations = file.all("animations")
    at_most(len(animations), _MAX_CLIPS, "clips")
    clips = []
    for index, (name, animation) in enumerate(zip(clip_names(animations), animations, strict=True)):
        with reading(f"animations[{index}]"):
            tracks = _tracks(file, nodes, animation)
        duration = max((float(track.times[-1]) for track in tracks), default=0.0)
        clips.append(Clip(name, duration, tracks, nodes.rest))
    return tuple(clips)


def _tracks(file: Container, nodes: Nodes, animation: Json) -> tuple[Track, ...]:
    """Channels that share their key times become one track, to be sampled as one array."""
    groups: dict[tuple[str, Interpolation, bytes], list[Track]] = {}
    for entry in animation["channels"]:
        for track in _channel_tracks(file, nodes, animation, entry):
            key = track.channel, track.interpolation, track.times.tobytes()
            groups.setdefault(key, []).append(track)
    return tuple(
        replace(
            same[0],
            indices=np.concatenate([track.indices for track in same]),
            values=np.concatenate([track.values for track in same], axis=-2),
        )
        for same in groups.values()
    )


def _channel_tracks(file: Container, nodes: Nodes, animation: Json, entry: Json) -> list[Track]:
    node, channel = entry["target"].get("node"), PATHS.get(entry["target"]["path"])
    if channel == "morphs" and node in nodes.morph_slots:
        return [_track(file, animation, entry, channel, nodes.morph_slots[node])]
    if channel is None or channel == "morphs":
        return []
    if (joint := nodes.joint_of.get(node)) is not None:
        track = _track(file, animation, entry, channel, [joint])
        units = {"translations": nodes.translation_units, "scales": nodes.scale_units}.get(channel)
        return [track if units is None else replace(track, values=track.values * units[joint])]
    if node not in nodes.face.nodes:
        return []
    track = _track(file, animation, entry, channel, [0])
    return nodes.face.tracks(node, track, nodes.first_of_face, file.budget)


def _track(
    file: Container, animation: Json, entry: Json, channel: str, indices: Sequence[int]
) -> Track:
    sampler = animation["samplers"][entry["sampler"]]
    if (interpolation := sampler.get("interpolation", "LINEAR")) not in get_args(Interpolation):
        raise unknown("interpolation", interpolation, get_args(Interpolation))
    times, cubic = file.floats(sampler["input"], 1)[:, 0], interpolation == "CUBICSPLINE"
    width = {"rotations": 4, "morphs": 1}.get(channel, 3)
    count = len(times) * (3 if cubic else 1) * len(indices)
    file.budget.spend(len(times) + count * width)
    values = file.floats(sampler["output"], width, count=count)
    values = values.reshape(len(times), *[3] * cubic, len(indices), width)
    if not len(times) or np.any(np.diff(times) < 0):
        raise SpatialkeyError("its key times are empty or run backwards")
    if channel == "rotations":
        if not (values[:, 1] if cubic else values).any(axis=-1).all():
            raise SpatialkeyError("a rotation key is all zeros")
        values = values if cubic else unit(values)
    return Track(channel, np.array(indices), times, values, interpolation)
