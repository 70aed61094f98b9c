"""Terrain, props, bars and ropes, as a scene file and a stage file have them."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.gravity import GRAVITY
from spatialkey.base.names import unique_names
from spatialkey.base.typed_json import Fields
from spatialkey.formats.scene.nodes import Node, TomlSource, TomlTable
from spatialkey.formats.scene.programs import MOST_FRICTION, MOST_GRAVITY
from spatialkey.physics.scenery.description import (
    MOST_PROPS,
    USUAL_COLOURS,
    Bars,
    Prop,
    PropKind,
    Rope,
    Scenery,
    Terrain,
    usual_mass,
)

SCENERY_KEYS = ("gravity", "friction", "terrain", "props", "bars", "ropes")
_MOST_POINTS, _MOST_ROPES = 1000, 10


def read_scenery(scene: TomlTable) -> Scenery:
    terrain = tuple(map(_terrain, scene.each("terrain", _MOST_POINTS)))
    props = tuple(prop for node in scene.each("props", MOST_PROPS) for prop in _props(node))
    bars = tuple(map(_bars, scene.each("bars", _MOST_POINTS)))
    for key, count, most in (
        ("terrain", sum(len(each.top) for each in terrain), _MOST_POINTS),
        ("bars", sum(len(each.places) for each in bars), _MOST_POINTS),
        ("props", len(props), MOST_PROPS),
    ):
        if count > most:
            raise scene[key].error(f"there are {count:,} in all; the limit is {most:,}")
    names = unique_names(prop.name for prop in props)
    return Scenery(
        terrain,
        tuple(replace(prop, name=name) for prop, name in zip(props, names, strict=True)),
        bars,
        tuple(map(_rope, scene.each("ropes", _MOST_ROPES))),
        scene.number("gravity", GRAVITY, 0, MOST_GRAVITY),
        scene.number("friction", 1, 0, MOST_FRICTION),
    )


def scenery_in(fields: Fields, path: Path, default: Scenery) -> Scenery:
    """The `scenery` of an object in a JSON file."""
    if "scenery" not in fields:
        return default
    node = Node.of(fields.raw("scenery"), TomlSource(path, ""), ("scenery",))
    return read_scenery(node.table(*SCENERY_KEYS))


def scenery_json(scenery: Scenery) -> dict[str, object]:
    """What `read_scenery` reads."""

    def entry(thing: Terrain | Prop | Bars | Rope, **values: Any) -> dict[str, object]:
        plain = {key: np.asarray(value).tolist() for key, value in values.items()}
        return plain | {"colour": f"#{bytes(thing.colour).hex()}"}

    def prop(each: Prop) -> dict[str, object]:
        shape = {"ball": each.size[0]} if each.is_ball else {"box": each.size}
        more: dict[str, object] = {"hidden": True} if each.hidden else {}
        more |= {} if each.kind == "loose" else {"kind": each.kind}
        return {"name": each.name} | entry(each, **shape, at=each.place, mass=each.mass) | more

    things = {
        "terrain": [
            entry(t, top=t.top, width=t.width, friction=t.friction) for t in scenery.terrain
        ],
        "props": list(map(prop, scenery.props)),
        "bars": [entry(b, at=b.places, width=b.width) for b in scenery.bars],
        "ropes": [entry(r, top=r.top, length=r.length, mass=r.mass) for r in scenery.ropes],
    }
    conditions = {"gravity": scenery.gravity, "friction": scenery.friction}
    return {**conditions, **{key: listed for key, listed in things.items() if listed}}


def _line(node: Node) -> Floats:
    return np.array([row.numbers(2, low=-1e4, high=1e4) for row in node.rows(_MOST_POINTS)])


def _terrain(node: Node) -> Terrain:
    fields = node.table("top", "width", "friction", "colour")
    top = _line(fields["top"])
    if not np.ptp(top[:, 0]) or (np.diff(top[:, 0]) < 0).any() or top[:, 1].min() < 0:
        raise fields["top"].error("give two or more points from left to right, none below y = 0")
    friction = fields.number("friction", 1, 0, MOST_FRICTION)
    return Terrain(top, fields.number("width", 1, 0.01, 1000), friction, fields.colour("#66708c"))


def _props(node: Node) -> list[Prop]:
    fields = node.table("box", "ball", "at", "mass", "colour", "name", "hidden", "kind")
    if (is_ball := "ball" in fields) == ("box" in fields):
        raise node.error("a prop has either box = [x, y, z] or ball = diameter")
    sides = fields["ball" if is_ball else "box"]
    size = np.full(3, sides.number(0.01, 100)) if is_ball else sides.numbers(3, low=0.01, high=100)
    mass = fields.number("mass", usual_mass(size, is_ball), 1e-3, 1e4)
    places = [row.point() for row in fields["at"].rows(MOST_PROPS)]
    name, hidden = fields.text("name") or ("ball" if is_ball else "box"), fields.flag("hidden")
    kind: Any = fields["kind"].choice("kind", get_args(PropKind)) if "kind" in fields else "loose"
    colour = fields.colour(f"#{bytes(USUAL_COLOURS[kind]).hex()}")
    return [Prop(is_ball, size, at, mass, colour, name, hidden, kind) for at in places]


def _bars(node: Node) -> Bars:
    fields = node.table("at", "width", "colour")
    return Bars(
        _line(fields["at"]), fields.number("width", 0.6, 0.01, 100), fields.colour("#d8b070")
    )


def _rope(node: Node) -> Rope:
    fields = node.table("top", "length", "mass", "colour")
    length = fields["length"].number(0.1, 50)
    mass = fields.number("mass", length, 0.01, 1000)
    return Rope(fields["top"].point(), length, mass, fields.colour("#d8c8a0"))
