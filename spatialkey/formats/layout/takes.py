"""Reading the takes and physics settings of a layout file."""

import os
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown
from spatialkey.base.files.reading import is_under, local_name
from spatialkey.base.typed_json import Fields, expect, numbers
from spatialkey.control.layout import Layout
from spatialkey.formats.layout.layers import read_layers
from spatialkey.formats.layout.rig.aside import Aside
from spatialkey.formats.layout.spaces import SWITCHES, SpaceReader, read_curve, read_switches
from spatialkey.formats.path_file import FARTHEST_TRAVEL
from spatialkey.formats.sound_file import fingerprint
from spatialkey.motion.path import MAX_SECONDS, CursorPath, Curve
from spatialkey.motion.settings import DIAL_RANGES, PhysicsSettings
from spatialkey.physics.scenery.description import Scenery
from spatialkey.stage.actor import Actor, require_near
from spatialkey.stage.performance import DialChange, Performance
from spatialkey.stage.take import BARE, SoundTrack, Take

_SWITCHES = ("hold_feet", "springs")
TAKE_KEYS = ("name", "sound", "trim", "loop")
PERFORMANCE_KEYS = ("cursors", "travel", "footing", "events", "layers")
_SOLO_TAKE_KEYS = (*TAKE_KEYS, *PERFORMANCE_KEYS, "physics", "spaces", *SWITCHES)


def read_physics(holder: Fields, reader: SpaceReader) -> PhysicsSettings:
    given = holder.raw("physics") if "physics" in holder else {}
    with located("physics"):
        dials = (*DIAL_RANGES, "follow_through")
        fields = Fields(
            {"mode": given} if isinstance(given, str) else given,
            ("mode", "lag", "parts", "chains", "life", "seed", *_SWITCHES, *dials),
        )
        fields.warn_of_misspellings(f"{reader.path}: physics")
        aside = Aside(fields, reader.refit)
        lags = aside.table("lag", "joint")
        with located("lag"):
            lag = {name: expect(value, float) for name, value in lags.items()}
        parts, chains = (aside.names(key, "joint") for key in ("parts", "chains"))
        values: dict[str, Any] = {dial: fields.get(dial, float) for dial in dials if dial in fields}
        values |= read_switches(fields, _SWITCHES)
        with located("life"):
            values["life"] = [
                expect(n, str).strip().casefold() for n in fields.get("life", list, [])
            ]
        values["seed"] = fields.get("seed", int, 0)
        mode = fields.get("mode", str, "off").strip().casefold()
        return PhysicsSettings(
            mode, **values, lag=lag, parts=parts, chains=chains, extra=aside.extra
        )


def read_take(item: object, number: int, reader: SpaceReader, current: Actor) -> Take:
    """Of a layout file. One with no spaces of its own is performed on the `current` ones."""
    with located(f"take {number}"):
        fields = Fields(item, _SOLO_TAKE_KEYS)
        name = fields.get("name", str)
    with located(place := f"take {quoted(name)}"):
        fields.warn_of_misspellings(f"{reader.path}: {place}")
        layout = current.layout
        if "spaces" in fields:
            spaces = reader.spaces(fields.get("spaces", list))
            layout = Layout(reader.character, spaces, **read_switches(fields))
        fields.raw("cursors")
        actor = replace(current, layout=layout, physics=read_physics(fields, reader))
        return take_of(fields, (read_performance(fields, reader, actor),), BARE, reader.path)


def take_of(
    fields: Fields, performances: tuple[Performance, ...], scenery: Scenery, path: Path
) -> Take:
    """From `TAKE_KEYS`, in the file at `path`."""
    with located("trim"):
        trim = tuple(numbers(fields.raw("trim"), 2).tolist()) if "trim" in fields else None
    sound = _sound(fields.raw("sound"), path) if "sound" in fields else None
    name, loop = fields.get("name", str), fields.get("loop", bool, False)
    return Take(name, performances, scenery, sound, trim, fields.extra, loop)


def read_performance(fields: Fields, reader: SpaceReader, actor: Actor) -> Performance:
    """From `PERFORMANCE_KEYS`."""
    cursors, names = {}, [space.name for space in actor.spaces]
    for space, rows in fields.get("cursors", dict, {}).items():
        if space not in names:
            raise unknown("space", space, names)
        with located(f"cursors: {quoted(space)}"):
            cursors[space] = read_curve(rows, 3)
    with located("travel"):
        travel = read_curve(fields.raw("travel"), 4) if "travel" in fields else None
        if travel and abs(travel.values).max() > FARTHEST_TRAVEL:
            raise SpatialkeyError("it goes past ten million")
    with located("footing"):
        footing = _footing(fields.get("footing", list)) if "footing" in fields else None
    with located("events"):
        dials = [_dial_change(event, reader) for event in fields.get("events", list, [])]
    layers = read_layers(fields, reader, actor)
    dials.sort(key=attrgetter("time"))
    return Performance(actor, CursorPath(cursors, travel, footing), layers, tuple(dials))


def _footing(rows: list[Any]) -> Curve:
    """Each row is a time, and x and z for each leg."""
    legs = (len(expect(rows[0], list)) - 1) // 2 if rows else 1
    require_near((footing := read_curve(rows, 2 * max(legs, 1))).values)
    return footing


def _dial_change(item: object, reader: SpaceReader) -> DialChange:
    fields = Fields(item, ("time", "physics"))
    physics = read_physics(fields, reader) if "physics" in fields else None
    return DialChange(fields.get("time", float), physics, fields.extra)


def _sound(item: object, layout: Path) -> SoundTrack:
    """A layout whose sound is missing still opens."""
    with located("sound"):
        fields = Fields(item, ("file", "start", "fingerprint"))
        if abs(start := fields.get("start", float, 0.0)) > MAX_SECONDS:
            raise SpatialkeyError(f"it must start within {MAX_SECONDS} seconds of the take")
        name = local_name(fields.get("file", str))
        folder = layout.resolve().parent
        file = folder / (name if os.path.exists(folder / name) else name.replace("\\", "/"))  # noqa: PTH110
        # A stranger can name any of your recordings, but cannot know what is in it.
        mark = fields.get("fingerprint", str, "")
        trusted = is_under(file, folder) or (bool(mark) and mark == fingerprint(file))
        return SoundTrack(file, start, fields.extra, None if trusted else mark)
