"""A scene that starts as another, and changes some of it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from spatialkey.base.bundled import name_from
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.toml_text import parse_toml
from spatialkey.behaviour.scene import Scene
from spatialkey.character.character import Character
from spatialkey.formats.scene.reader import FORMAT, VERSION

Table = dict[str, Any]


def overlay_of(scene: Scene, folder: Path, player: Character | None = None) -> Table:
    """What a file in `folder` says, to be this scene; or to be it with another `player`."""
    folder, role = folder.resolve(), scene.roles[0]
    source = next((file for file in scene.files if file.suffix.lower() == ".toml"), None)
    if source is None or (player and role.rig is None):
        raise SpatialkeyError("that is for a scene with a planar body, such as biped or climber")
    table: Table = {"format": FORMAT, "version": VERSION, "title": scene.title}
    table["include"] = name_from(folder, source.resolve(), "scenes")
    if player := player or (role.character if source != scene.files[0] else None):
        model = name_from(folder, player.file, "characters")
        given = {"model": model, "unit_scale": float(player.unit_scale), "up": player.up}
        table["characters"] = {role.name: {"played_by": given}}
    return table


def overlay_text(table: Mapping[str, Any]) -> str:
    return tomli_w.dumps(table)


def merged_tables(scene: Scene, kind: str) -> Table:
    """Its "poses", "sequences" or "machines", as they are written."""
    tables: Table = {}
    for text in reversed(scene.texts):
        tables |= next((v for k, v in parse_toml(text).items() if k.strip().lower() == kind), {})
    return tables
