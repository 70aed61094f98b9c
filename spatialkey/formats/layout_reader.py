"""Reading a layout file."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.bundled import locate
from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown, warn
from spatialkey.base.files import read_text
from spatialkey.character.character import Character, Up
from spatialkey.character.pose import CHANNELS, Pose
from spatialkey.control.layout import Arrangement, Layout
from spatialkey.control.space import MAX_TARGETS, Space, Target, as_position
from spatialkey.formats import character_file
from spatialkey.formats.typed_json import Fields, expect, numbers, parse_typed
from spatialkey.motion.path import MAX_SECONDS, CursorPath, Curve
from spatialkey.motion.settings import DIAL_RANGES, PhysicsSettings
from spatialkey.motion.take import Event, Project, Take

FORMAT, VERSION = "spatialkey-layout", 1

_TOP_KEYS = (
    *("format", "version", "character", "unit_scale", "up", "physics"),
    *("spaces", "arrangement", "view", "arrangements", "takes"),
)
_LARGEST_POSE_VALUE = 1e9


def load_project(
    name: str | os.PathLike[str], unit_scale: float | None = None, up: Up | None = None
) -> Project:
    """The layout at a path, or a bundled one. `unit_scale` and `up` override what it says."""
    path = locate(name, "layouts")
    with located(path):
        if path.suffix.lower() in character_file.SUFFIXES:
            raise SpatialkeyError(
                "this is a character; make a layout from it with `spatialkey new`"
            )
        top = Fields(parse_typed(read_text(path)), _TOP_KEYS)
        if top.get("format", str, FORMAT).strip().casefold() != FORMAT:
            raise SpatialkeyError(f'"format" is not "{FORMAT}", so this is not a layout')
        if (version := top.get("version", float, VERSION)) != VERSION:
            raise SpatialkeyError(
                f"it is a version {version:g} layout, and this spatialkey reads version {VERSION}"
            )
        stored_scale = top.get("unit_scale", float) if "unit_scale" in top else None
        stored_up: Any = top.get("up", str).strip().casefold() if "up" in top else None
        spaces = top.get("spaces", list)
        with located("character"):
            file = _find_character(top.get("character", str), path)
            scale = stored_scale if unit_scale is None else unit_scale
            character = character_file.load_character(file, scale, up or stored_up)
        # Stored translations are metres at the stored scale, so they follow an override.
        stretch = character.unit_scale / stored_scale if stored_scale else 1.0
        reader = _Reader(path, character, stretch)
        current = top.get("arrangement", str, "original")
        listed = [_arrangement(item) for item in top.get("arrangements", list, [])]
        # The current arrangement is listed only to hold keys that this version does not know.
        own = [entry for entry in listed if entry.name == current and not entry.positions]
        layout = Layout(
            character,
            reader.spaces(spaces),
            current,
            _view(top),
            tuple(entry for entry in listed if entry not in own),
            own[0].extra if own else {},
        )
        takes = tuple(reader.take(item, layout) for item in top.get("takes", list, []))
        project = Project(layout, reader.physics(top), takes, top.extra)
    top.warn_of_misspellings(str(path))
    for space in layout.spaces:
        for message in space.coincidences():
            warn(f"{path}: {message}")
    return project


def _find_character(name: str, layout: Path) -> Path:
    """Layouts typed on Windows use backslashes."""
    folder = layout.resolve().parent if layout.is_symlink() else layout.parent
    exact = os.path.exists(folder / name)  # noqa: PTH110
    found = locate(name if exact else name.strip().replace("\\", "/"), "characters", beside=folder)
    if not found.is_file():
        raise SpatialkeyError(f"{found}: this is not an ordinary file")
    return found


class _Reader:
    def __init__(self, path: Path, character: Character, stretch: float) -> None:
        self._path, self._character, self._stretch = path, character, stretch

    def spaces(self, items: list[Any]) -> tuple[Space, ...]:
        return tuple(self._space(item, number) for number, item in enumerate(items, 1))

    def _space(self, item: object, number: int) -> Space:
        with located(f"space {number}"):
            fields = Fields(item, ("name", "joints", "morphs", "targets"))
            name = fields.get("name", str)
        with located(place := f"space {quoted(name)}"):
            joints, morphs = (
                tuple(expect(n, str) for n in fields.get(key, list)) if key in fields else None
                for key in ("joints", "morphs")
            )
            items = fields.get("targets", list)
            if len(items) > MAX_TARGETS:
                raise SpatialkeyError(f"{len(items)} targets; the limit is {MAX_TARGETS}")
            targets = tuple(self._target(item, n, place) for n, item in enumerate(items, 1))
            fields.warn_of_misspellings(f"{self._path}: {place}")
            return Space(name, targets, joints, morphs, fields.extra)

    def _target(self, item: object, number: int, space: str) -> Target:
        with located(f"target {number}"):
            fields = Fields(item, ("name", "position", "pose", "group"))
            name = fields.get("name", str)
        with located(place := f"target {quoted(name)}"):
            given = fields.raw("position")
            with located("position"):
                position = numbers(given, 2, 3)
            channels = Fields(fields.get("pose", dict, {}), CHANNELS)
            for checked in (fields, channels):
                checked.warn_of_misspellings(f"{self._path}: {space}: {place}")
            group = fields.get("group", str, "") or None
            return Target(name, position, self._pose(channels), group, fields.extra, channels.extra)

    def _pose(self, channels: Fields) -> Pose:
        character = self._character
        arrays = {channel: getattr(character.rest, channel).copy() for channel in CHANNELS}
        for channel, array in arrays.items():
            find = character.morph_index if channel == "morphs" else character.joint_index
            for name, value in channels.get(channel, dict, {}).items():
                with located(channel):
                    index = find(name)
                    with located(quoted(name)):
                        array[index] = self._channel_value(channel, value)
        return Pose(**arrays)

    def _channel_value(self, channel: str, value: object) -> Floats:
        if channel == "rotations":
            rotation = numbers(value, 4)
            if (length := float(lengths(rotation))) < 1e-9:
                raise SpatialkeyError(
                    "a quaternion of zeros is no rotation; at rest is [0, 0, 0, 1]"
                )
            return rotation if abs(length - 1) < 1e-12 else rotation / length
        values = np.array(expect(value, float)) if channel == "morphs" else numbers(value, 3)
        if np.abs(values).max() > _LARGEST_POSE_VALUE:
            raise SpatialkeyError(f"{np.abs(values).max():g} is too large")
        return values * self._stretch if channel == "translations" else values

    def physics(self, holder: Fields) -> PhysicsSettings:
        given = holder.raw("physics") if "physics" in holder else {}
        with located("physics"):
            fields = Fields(
                {"mode": given} if isinstance(given, str) else given, ("mode", *DIAL_RANGES)
            )
            fields.warn_of_misspellings(f"{self._path}: physics")
            dials = {dial: fields.get(dial, float) for dial in DIAL_RANGES if dial in fields}
            mode = fields.get("mode", str, "off").strip().casefold()
            return PhysicsSettings(mode, **dials, extra=fields.extra)

    def take(self, item: object, current: Layout) -> Take:
        with located("takes"):
            fields = Fields(item, ("name", "physics", "cursors", "travel", "events", "spaces"))
            name = fields.get("name", str)
        with located(f"take {quoted(name)}"):
            spaces = (
                self.spaces(fields.get("spaces", list)) if "spaces" in fields else current.spaces
            )
            layout = Layout(self._character, spaces)
            cursors = {}
            for space, rows in fields.get("cursors", dict).items():
                if space not in layout.space_names:
                    raise unknown("space", space, layout.space_names)
                with located(f"cursors: {quoted(space)}"):
                    cursors[space] = _curve(rows, 3)
            with located("travel"):
                travel = _curve(fields.raw("travel"), 4) if "travel" in fields else None
            with located("events"):
                events = [self._event(event) for event in fields.get("events", list, [])]
            events.sort(key=lambda event: event.time)
            path = CursorPath(cursors, travel)
            return Take(name, layout, path, self.physics(fields), tuple(events), fields.extra)

    def _event(self, item: object) -> Event:
        fields = Fields(item, ("time", "physics"))
        physics = self.physics(fields) if "physics" in fields else None
        return Event(fields.get("time", float), physics, fields.extra)


def _curve(rows: object, width: int) -> Curve:
    """Rows of a time and `width` values."""
    table = np.array([numbers(row, width + 1) for row in expect(rows, list)])
    if not len(table):
        raise SpatialkeyError("there are no rows")
    if backwards := np.flatnonzero(np.diff(table[:, 0]) < 0).tolist():
        raise SpatialkeyError(f"row {backwards[0] + 2}: time runs backwards")
    if table[0, 0] < 0 or table[-1, 0] > MAX_SECONDS:
        raise SpatialkeyError(f"times must be from 0 to {MAX_SECONDS} seconds")
    return Curve(table[:, 0].copy(), table[:, 1:])


def _view(holder: Fields) -> Floats | None:
    if "view" not in holder:
        return None
    with located("view"):
        if not (view := numbers(holder.raw("view"), 3)).any():
            raise SpatialkeyError("a direction cannot be all zeros")
    return view


def _arrangement(item: object) -> Arrangement:
    with located("arrangements"):
        fields = Fields(item, ("name", "view", "positions"))
        name = fields.get("name", str)
    with located(f"arrangement {quoted(name)}"):
        positions = {
            space: {
                target: as_position(numbers(p, 2, 3)) for target, p in expect(places, dict).items()
            }
            for space, places in fields.get("positions", dict).items()
        }
        return Arrangement(name, positions, _view(fields), fields.extra)
