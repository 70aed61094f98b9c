"""Spaces, poses and curves as a layout file holds them."""

import hashlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from spatialkey.character.character import Character
from spatialkey.character.face.namesakes import followers_of
from spatialkey.character.pose import CHANNELS, Pose
from spatialkey.control.layout import Layout
from spatialkey.control.space import Extra, Target
from spatialkey.formats.layout.variations import stored_variation
from spatialkey.motion.path import Curve

Json = dict[str, Any]


@dataclass(frozen=True, eq=False)
class TargetPose:
    """It stands in a document for a target's pose, until it is known which are shared."""

    character: Character
    pose: Pose
    extra: Extra

    @property
    def key(self) -> object:
        """The same for all that are written alike."""
        digest = hashlib.sha256(repr(self.extra).encode())
        for channel in CHANNELS:
            digest.update(getattr(self.pose, channel).tobytes())
        return self.character, digest.digest()

    def to_json(self) -> Json:
        return pose_json(self.character, self.pose) | dict(self.extra)


def json_object(extra: Extra, **known: object) -> Json:
    return {key: value for key, value in known.items() if value is not None} | dict(extra)


def switched_on(switches: Json) -> Json:
    return {name: on for name, on in switches.items() if on}


def spaces_json(layout: Layout) -> list[Json]:
    return [
        json_object(
            space.extra,
            name=space.name,
            joints=None if space.joints is None else list(space.joints),
            morphs=None if space.morphs is None else list(space.morphs),
            limit_morphs=space.limit_morphs or None,
            additive=space.additive or None,
            cycles=list(space.cycles) or None,
            targets=[_target(layout.character, target) for target in space.targets],
            variations=[
                stored_variation(v, partial(pose_json, layout.character)) for v in space.variations
            ]
            or None,
        )
        for space in layout.spaces
    ]


def pose_json(character: Character, pose: Pose) -> Json:
    """Only what differs from the rest pose is written, or from a namesake that is written."""
    channels = {}
    for channel in CHANNELS:
        values = getattr(pose, channel)
        differs = values != getattr(character.rest, channel)
        if channel == "morphs":
            for leader, others in followers_of(character).items():
                if differs[leader]:
                    differs[others] = values[others] != values[leader]
        names = character.morph_names if channel == "morphs" else character.joint_names
        rows = np.flatnonzero(differs if channel == "morphs" else differs.any(axis=1))
        channels[channel] = {names[row]: values[row].tolist() for row in rows} or None
    return json_object({}, **channels)


def _target(character: Character, target: Target) -> Json:
    return json_object(
        target.extra,
        name=target.name,
        position=target.position.tolist(),
        group=target.group,
        pose=TargetPose(character, target.pose, target.pose_extra),
    )


def curve_rows(curve: Curve) -> list[list[float]]:
    return np.column_stack([curve.times, curve.values]).tolist()
