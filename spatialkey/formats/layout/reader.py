"""Reading a layout file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spatialkey.base.arrays import Floats
from spatialkey.base.bundled import locate, locate_named
from spatialkey.base.errors import SpatialkeyError, located, quoted, warn
from spatialkey.base.files.reading import read_text
from spatialkey.base.limits import Budget
from spatialkey.base.typed_json import Fields, expect, numbers, parse_typed
from spatialkey.character.character import Character, Up
from spatialkey.control.layout import Arrangement, Layout
from spatialkey.control.space import as_position
from spatialkey.formats import character_file
from spatialkey.formats.layout.cameras import read_cameras
from spatialkey.formats.layout.rig.record import read_record
from spatialkey.formats.layout.rig.refit import RECORD, Refit, warn_of_changes
from spatialkey.formats.layout.shared_poses import MOST_SHARED, SHARED
from spatialkey.formats.layout.spaces import SWITCHES, SpaceReader, read_switches
from spatialkey.formats.layout.takes import read_physics, read_take
from spatialkey.stage.project import Project

FORMAT, VERSION = "spatialkey-layout", 2
MAX_TAKES = _MAX_ARRANGEMENTS = 1000
LAYOUT_KEYS = (
    *("character", "unit_scale", "up", RECORD, *SWITCHES),
    *("spaces", "arrangement", "view", "arrangements"),
)
_TOP_KEYS = ("format", "version", "physics", "hide", "cameras", "takes", SHARED, *LAYOUT_KEYS)
CharacterLoader = Callable[[Path, float | None, Up | None], Character]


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
        top = Fields(parse_typed(text := read_text(path)), _TOP_KEYS)
        top.check_header(FORMAT, VERSION)
        shared = top.items(SHARED, MOST_SHARED, [])
        layout, reader = read_layout(top, path, Budget(len(text)), shared, unit_scale, up)
        actor = replace(Project.of(layout, path.stem.strip()).lead, hidden=read_hidden(top))
        takes = tuple(
            read_take(item, number, reader, actor)
            for number, item in enumerate(top.items("takes", MAX_TAKES, []), 1)
        )
        actor = replace(actor, physics=read_physics(top, reader))
        project = Project((actor,), takes=takes, extra=top.extra, cameras=read_cameras(top))
    top.warn_of_misspellings(str(path))
    warn_of_changes(path, [reader.refit])
    for space in layout.spaces:
        for message in space.coincidences():
            warn(f"{path}: {message}")
    return project


def read_layout(
    fields: Fields,
    path: Path,
    budget: Budget,
    shared: Sequence[object],
    unit_scale: float | None = None,
    up: Up | None = None,
    load: CharacterLoader = character_file.load_character,
) -> tuple[Layout, SpaceReader]:
    """From `LAYOUT_KEYS`, in the file at `path`; and a reader of more spaces for its character."""
    stored_scale = fields.get("unit_scale", float) if "unit_scale" in fields else None
    stored_up: Any = fields.get("up", str).strip().casefold() if "up" in fields else None
    spaces = fields.get("spaces", list)
    with located("character"):
        file = locate_named(fields.get("character", str), path, "characters")
        character = load(file, stored_scale if unit_scale is None else unit_scale, up or stored_up)
    # Stored translations are metres at the stored scale, so they follow an override.
    stretch = character.unit_scale / stored_scale if stored_scale else 1.0
    with located(RECORD):
        record = read_record(fields.raw(RECORD), stretch) if RECORD in fields else None
    stored = {
        key: fields.raw(key) for key in ("spaces", "physics", "takes", SHARED) if key in fields
    }
    refit = Refit(character, record, stored, stretch, typed=not (stored_scale and stored_up))
    reader = SpaceReader(path, character, stretch, budget, refit, shared)
    current = fields.get("arrangement", str, "original")
    listed = [_arrangement(item) for item in fields.items("arrangements", _MAX_ARRANGEMENTS, [])]
    # The current arrangement is listed only to hold keys that this version does not know.
    own = [entry for entry in listed if entry.name == current and not entry.positions]
    layout = Layout(
        character,
        reader.spaces(spaces),
        current,
        _view(fields),
        tuple(entry for entry in listed if entry not in own),
        own[0].extra if own else {},
        **read_switches(fields),
    )
    return layout, reader


def read_hidden(fields: Fields) -> frozenset[str]:
    with located("hide"):
        return frozenset(expect(item, str) for item in fields.get("hide", list, []))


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
