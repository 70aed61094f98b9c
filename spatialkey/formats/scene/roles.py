"""Reading a scene's characters, and their bodies."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import cast, get_args

import numpy as np

from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.character import Character, Up
from spatialkey.control.ready.sampled import sampled_layout
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.scene.joints import matching
from spatialkey.formats.scene.nodes import Node, TomlTable
from spatialkey.physics.fitted.solo import unavailable
from spatialkey.physics.planar.humanoid import Measure, fitted_rig
from spatialkey.physics.planar.rig import Link, PlanarRig
from spatialkey.physics.similarity import Similarity
from spatialkey.stage.actor import Actor

FIELDS = (
    *("model", "layout", "unit_scale", "up", "clip", "links", "mass", "at", "pitch", "heading"),
    *("pose", "mode", "parts", "start", "played_by", "scale_by"),
)
_LINK = ("mass", "shape", "limits", "stiffness", "damping", "strength")
_MOST_CIRCLES = 8
_UNLIMITED = 1e7  # Degrees.
# A joint that is given no damping has its stiffness times this, in seconds.
_DAMPING = 0.06


def read_character(
    fields: TomlTable, named_file: Callable[[Node, str], Path]
) -> tuple[Character, Actor | None]:
    """The character, and its layout as an actor. `layout = true` asks for a ready one."""
    given = "layout" in fields and not isinstance(fields["layout"].value, bool)
    if given and "model" in fields:
        raise fields["model"].error("a layout names its own character, so leave the model out")
    node, kind = (fields["layout"], "layouts") if given else (fields["model"], "characters")
    path = named_file(node, kind)
    with node.blamed():
        version = _version(path, fields)
        actor = _layout(*version, given) if given or fields.flag("layout") else None
        character = actor.character if actor else _character(*version)
        if reason := unavailable(character):
            raise SpatialkeyError(f"no physics: {reason}")
    return character, actor


def read_player(
    fields: TomlTable, rig: PlanarRig | None, named_file: Callable[[Node, str], Path]
) -> tuple[PlanarRig, Similarity]:
    """The body of the humanoid that it is `played_by`, and how much larger that is."""
    node = fields["played_by"]
    if rig is None:
        raise node.error("this is for a body with links")
    by = fields["scale_by"].choice("measure", get_args(Measure)) if "scale_by" in fields else "legs"
    given = node.table("model", "unit_scale", "up") if isinstance(node.value, dict) else None
    path = named_file(given["model"] if given else node, "characters")
    with node.blamed():
        return fitted_rig(
            rig, _character(*_version(path, given or TomlTable(node))), cast(Measure, by)
        )


def _version(path: Path, fields: TomlTable) -> tuple[Path, object, float | None, Up | None]:
    scale = fields["unit_scale"].number(1e-12, 1e12) if "unit_scale" in fields else None
    up = cast(Up, fields["up"].choice("up axis", ("y", "z"))) if "up" in fields else None
    status = path.stat()
    return path, (status.st_mtime_ns, status.st_size), scale, up


def read_rig(node: Node, character: Character) -> PlanarRig:
    settings: dict[int, TomlTable] = {}
    for pattern, item in node.named().items():
        fields = item.table(*_LINK)
        for joint in matching(character.joint_names, pattern, item):
            settings.setdefault(joint, TomlTable(item)).update(fields)
    links = {joint: _link(each, base=joint == min(settings)) for joint, each in settings.items()}
    with node.blamed():
        return PlanarRig(character, links)


def _link(fields: TomlTable, *, base: bool) -> Link:
    shape = np.array(
        [row.numbers(3, low=-100, high=100) for row in fields["shape"].rows(_MOST_CIRCLES)]
    )
    if shape[:, 2].min() < 0.001:
        raise fields["shape"].error("each circle is x, y and a radius of at least 0.001")
    low, high = fields["limits"].span() if "limits" in fields else (-np.inf, np.inf)
    low, high = np.radians(np.clip([low, high], -_UNLIMITED, _UNLIMITED)).tolist()
    stiffness = 0.0 if base else fields["stiffness"].number(0, 1e5)
    damping = fields.number("damping", _DAMPING * stiffness, 0, 1e4)
    strength = fields.number("strength", np.inf, 0, 1e6)
    return Link(fields["mass"].number(0.001, 1e4), shape, (low, high), stiffness, damping, strength)


# A reload reads again only the files that have changed.
@lru_cache(maxsize=8)
def _character(path: Path, stamp: object, scale: float | None, up: Up | None) -> Character:
    return load_character(path, scale, up)


@lru_cache(maxsize=8)
def _layout(path: Path, stamp: object, scale: float | None, up: Up | None, saved: bool) -> Actor:
    if saved:
        return load_project(path, scale, up).lead
    # A scene is tuned to its bodies, so it gets nothing that it did not ask for.
    return Actor("actor", sampled_layout(_character(path, stamp, scale, up)))
