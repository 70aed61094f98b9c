"""Saved cameras, in a layout or a stage file. Angles are in degrees there."""

import math
from collections.abc import Sequence

from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.typed_json import Fields, numbers
from spatialkey.control.editing import checked_name
from spatialkey.formats.layout.space_writer import Json, json_object
from spatialkey.stage.cameras import MOST_CAMERAS, SavedCamera

_KEYS = ("name", "centre", "distance", "yaw", "pitch", "follows")


def read_cameras(top: Fields) -> tuple[SavedCamera, ...]:
    cameras = []
    for number, item in enumerate(top.items("cameras", MOST_CAMERAS, []), 1):
        with located(f"camera {number}"):
            cameras.append(_camera(Fields(item, _KEYS)))
    return tuple(cameras)


def _camera(fields: Fields) -> SavedCamera:
    name, centre = checked_name(fields.get("name", str)), fields.raw("centre")
    with located("centre"):
        centre = numbers(centre, 3)
    yaw, pitch = (fields.get(key, float, 0.0) for key in ("yaw", "pitch"))
    if abs(pitch) > 90:
        raise SpatialkeyError(f"pitch must be from -90 to 90 degrees, not {pitch:g}")
    distance, follows = fields.get("distance", float), fields.get("follows", str, "") or None
    return SavedCamera(
        name, centre, distance, math.radians(yaw), math.radians(pitch), follows, fields.extra
    )


def cameras_json(cameras: Sequence[SavedCamera]) -> list[Json] | None:
    return [
        json_object(
            camera.extra,
            name=camera.name,
            centre=camera.centre.tolist(),
            distance=camera.distance,
            yaw=round(math.degrees(camera.yaw), 9),
            pitch=round(math.degrees(camera.pitch), 9),
            follows=camera.follows,
        )
        for camera in cameras
    ] or None
