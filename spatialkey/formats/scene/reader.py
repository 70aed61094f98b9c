"""Reading a scene file, with the one that it includes."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.bundled import locate, locate_named
from spatialkey.base.errors import located
from spatialkey.base.limits import at_most
from spatialkey.base.toml_text import parse_toml, read_toml_text
from spatialkey.behaviour.holds import holding_on
from spatialkey.behaviour.scene import Role, Scene
from spatialkey.formats.scene import roles
from spatialkey.formats.scene.bindings import read_binding
from spatialkey.formats.scene.joints import Joints
from spatialkey.formats.scene.nodes import Node, TomlSource, TomlTable
from spatialkey.formats.scene.programs import Programs
from spatialkey.formats.scenery import SCENERY_KEYS, read_scenery
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.similarity import Similarity

FORMAT, VERSION = "spatialkey-scene", 1
_FIELDS = (
    *("format", "version", "include", "title", "about", "seed"),
    *("checkpoint_every", "characters", "poses", "sequences", "machines", "bind", "demos"),
    *SCENERY_KEYS,
)
# How many levels of each table an including file merges into, where others are replaced whole.
_MERGED = {"characters": 4, "poses": 1, "sequences": 1, "machines": 1}
_MOST_LETTERS = 250_000
_MOST_CHARACTERS, _MOST_BINDINGS, _MOST_INCLUDES = 8, 500, 8


def load_scene(name: str | os.PathLike[str]) -> Scene:
    """The scene at a path, or a bundled one."""
    path = locate(name, "scenes")
    with located(path):
        text = read_toml_text(path)
    return parse_scene(text, path)


def parse_scene(text: str, path: Path, included: Sequence[str] = ()) -> Scene:
    """`path` is where the text is taken to be, for errors and for the files that it names.

    `included` has the texts of the scenes that it includes, in place of their files' own.
    """
    return _Reader(TomlSource(path, text), included).scene()


class _Reader:
    def __init__(self, source: TomlSource, included: Sequence[str]) -> None:
        self._files, self._texts, self._included = [source.path], list[str](), iter(included)
        self._fields = self._with_included(source)

    def scene(self) -> Scene:
        fields = self._fields
        self._scenery, nodes = read_scenery(fields), fields.each("bind", _MOST_BINDINGS)
        controls = tuple(dict.fromkeys(name for node in nodes for name in _controls(node)))
        if not 0 < len(cast := fields["characters"].named()) <= _MOST_CHARACTERS:
            raise fields["characters"].error(f"a scene has 1 to {_MOST_CHARACTERS} characters")
        pairs = [self._role(name, node, controls, len(cast) == 1) for name, node in cast.items()]
        players, programs = zip(*pairs, strict=True)
        bindings = tuple(read_binding(node, players, programs) for node in nodes)
        if len(programs) == 1:
            programs[0].read_all()
        players = tuple(replace(role, machines=reader.machines()) for role, reader in pairs)
        demos = {name: self._find(node) for name, node in fields.named("demos").items()}
        return Scene(
            title=fields.text("title", self._files[0].stem),
            about=fields.text("about"),
            files=tuple(dict.fromkeys(self._files)),
            texts=tuple(self._texts),
            roles=players,
            scenery=self._scenery,
            bindings=bindings,
            controls=controls,
            checkpoint_every=fields.number("checkpoint_every", 0, 0, 3600),
            seed=int(fields.number("seed", 0, 0)),
            demos=demos,
        )

    def _find(self, node: Node, *kinds: str) -> Path:
        with node.blamed():
            return locate_named(node.text(), node.source.path, *kinds)

    def _use(self, node: Node, *kinds: str) -> Path:
        self._files.append(path := self._find(node, *kinds))
        return path

    def _with_included(self, source: TomlSource) -> TomlTable:
        self._texts.append(source.text)
        with located(source.path):
            at_most(len(source.text), _MOST_LETTERS, "letters")
            values = parse_toml(source.text)
        node = Node.of(values, source)
        stated = {key.lower(): item for key, item in node.named().items()}
        if "format" in stated and stated["format"].text() != FORMAT:
            raise stated["format"].error(f'a scene\'s format is "{FORMAT}"')
        if "version" in stated and stated["version"].number(1) > VERSION:
            raise stated["version"].error("this scene is from a later spatialkey; please upgrade")
        if "include" not in (fields := node.table(*_FIELDS)):
            return fields
        if len(self._files) > _MOST_INCLUDES:
            raise fields["include"].error(
                f"scenes include each other more than {_MOST_INCLUDES} deep"
            )
        path = self._use(fields["include"], "scenes")
        with fields["include"].blamed(), located(path):
            text = next(self._included, None) or read_toml_text(path)
        base = self._with_included(TomlSource(path, text))
        for key in set(base) - {"title", "bind"}:
            fields[key] = _merged(base[key], fields.get(key), _MERGED.get(key, 0))
        own = fields.each("bind")
        taken = {use for node in own for use in _uses(node)}
        kept = [node for node in base.each("bind") if not taken & _uses(node)]
        fields["bind"] = Node(kept + own, source, ("bind",))
        return fields

    def _role(
        self, name: str, node: Node, controls: tuple[str, ...], alone: bool
    ) -> tuple[Role, Programs]:
        """If it is `alone`, the scenery takes the size of whoever plays it."""
        fields = node.table(*roles.FIELDS)
        character, own = roles.read_character(fields, self._use)
        rig = roles.read_rig(fields["links"], character) if "links" in fields else None
        for key in ("heading", "mass", "clip") if rig else ("pitch",):
            if key in fields:
                raise fields[key].error(f"this is for a body with{'out' * bool(rig)} links")
        like, template = Similarity(), rig
        if "played_by" in fields:
            rig, like = roles.read_player(fields, rig, self._use)
            character = rig.character
            self._scenery = like.scenery(self._scenery) if alone else self._scenery
        programs = Programs(self._fields, Joints(character, rig), controls, self._use, like)
        angles = np.zeros(programs.joints.channels)
        if "pose" in fields:
            pose = programs.pose(fields["pose"])
            angles[pose.channels[0]] = pose.values
        default = Node("free" if rig else "supported", node.source)
        mode = programs.mode(fields.get("mode", default), fields.get("parts"))
        place: Floats = np.zeros(3)
        if "at" in fields:
            at = fields["at"]
            place = at.point() if isinstance(at.value, list) else np.array([at.number(), 0, 0])
        place *= like.length if alone else 1
        place[1] = max(place[1], self._scenery.ground(place[0], place[2]))
        clip = None
        if "clip" in fields:
            with fields["clip"].blamed():
                clip = character.clip(fields["clip"].text())
        secondary = ("follow_through", "lag", "hold_feet", "springs", "chains") if own else ()
        kept = {key: getattr(own and own.physics, key) for key in secondary}
        role = Role(
            name=name,
            character=character,
            rig=rig,
            place=place,
            pitch=np.radians(fields.number("pitch", 0, -360, 360)),
            heading=fields.number("heading", 0, -360, 360),
            angles=angles,
            physics=PhysicsSettings(mode.mode, parts=mode.parts, **kept),
            layout=own.layout if own else None,
            clip=clip,
            mass=fields["mass"].number(0.01, 1e4) if "mass" in fields else None,
            start=programs.program(fields.get("start")),
            scale=like.length,
        )
        if template and rig is not template:
            role, self._scenery = holding_on(role, template, self._scenery)
        return role, programs


def _field(node: Node, name: str) -> Node | None:
    return next((item for key, item in node.named().items() if key.strip().lower() == name), None)


def _controls(binding: Node) -> list[str]:
    node = _field(binding, "controls")
    return [item.text() for item in node.each()] if node else []


def _uses(binding: Node) -> set[tuple[str, str]]:
    """A binding replaces the included ones with which it shares an input and a set of controls."""
    inputs = _field(binding, "input")
    names = [item.text().strip().casefold() for item in inputs.each()] if inputs else []
    return {(name, controls) for name in names for controls in _controls(binding) or [""]}


def _merged(base: Node, own: Node | None, depth: int) -> Node:
    if own is None:
        return base
    if not (depth and isinstance(base.value, dict) and isinstance(own.value, dict)):
        return own
    shared = {key: _merged(item, own.value.get(key), depth - 1) for key, item in base.value.items()}
    return replace(own, value=shared | {k: v for k, v in own.value.items() if k not in shared})
