"""Reading a stage file."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from spatialkey.base.bundled import locate_named
from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown
from spatialkey.base.files.reading import local_name, read_text
from spatialkey.base.limits import Budget
from spatialkey.base.typed_json import Fields, expect, numbers, parse_typed
from spatialkey.behaviour.scene import Behaviour, Scene
from spatialkey.control.layout import Layout
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.cameras import read_cameras
from spatialkey.formats.layout.reader import (
    LAYOUT_KEYS,
    MAX_TAKES,
    load_project,
    read_hidden,
    read_layout,
)
from spatialkey.formats.layout.rig.refit import Refit, warn_of_changes
from spatialkey.formats.layout.shared_poses import MOST_SHARED, SHARED
from spatialkey.formats.layout.spaces import SpaceReader
from spatialkey.formats.layout.takes import (
    PERFORMANCE_KEYS,
    TAKE_KEYS,
    read_performance,
    read_physics,
    take_of,
)
from spatialkey.formats.scene.reader import load_scene, parse_scene
from spatialkey.formats.scenery import scenery_in
from spatialkey.formats.transition_file import Opener, load_repertoire, read_repertoire
from spatialkey.motion.transitions.repertoire import Repertoire
from spatialkey.physics.scenery.description import Scenery
from spatialkey.stage.actor import MOST_ACTORS, Actor, scene_actor
from spatialkey.stage.project import Project
from spatialkey.stage.take import BARE, Take

FORMAT, VERSION = "spatialkey-stage", 2
# A scene for a bare character is named after that character's file, or its layout's.
SCENE_KINDS = ("scenes", "layouts", "characters")
_TOP_KEYS = (
    "format",
    "version",
    "actors",
    "scenery",
    "takes",
    "layouts",
    "transitions",
    "scenes",
    "cameras",
    SHARED,
)
_ACTOR_KEYS = (
    "name",
    "layout",
    "transitions",
    "scene",
    "character",
    "at",
    "heading",
    "physics",
    "hide",
)
_MOST_SHARED = 2000
T = TypeVar("T")


def load_stage(path: Path, opener: Opener) -> Project:
    with located(path):
        top = Fields(parse_typed(text := read_text(path)), _TOP_KEYS)
        top.check_header(FORMAT, VERSION)
        top.warn_of_misspellings(str(path))
        return _Reader(top, path, cache(opener), Budget(len(text))).project()


class _Reader:
    """An actor names a file, or gives a number in one of the file's lists."""

    def __init__(self, top: Fields, path: Path, opener: Opener, budget: Budget) -> None:
        self._top, self._path, self._opener, self._budget = top, path, opener, budget
        self._load, self._poses = cache(load_character), top.items(SHARED, MOST_SHARED, [])
        self._read: dict[tuple[str, object], Any] = {}
        self._refits: dict[object, Refit] = {}  # By the layout that is written here, or the fields.

    def project(self) -> Project:
        top, actors, takes = self._top, [], []
        for number, item in enumerate(top.items("actors", MOST_ACTORS), 1):
            with located(f"actor {number}"):
                actors.append(self._actor(Fields(item, _ACTOR_KEYS)))
        # Unless it says otherwise, it has the scenery of its first scene.
        scenes = [actor.scene.scenery for actor in actors if actor.scene]
        scenery = scenery_in(top, self._path, (*scenes, BARE)[0])
        for number, item in enumerate(top.items("takes", MAX_TAKES, []), 1):
            with located(f"take {number}"):
                takes.append(self._take(Fields(item, (*TAKE_KEYS, "actors", "scenery")), scenery))
        warn_of_changes(self._path, self._refits.values())
        return Project(tuple(actors), scenery, tuple(takes), top.extra, read_cameras(top))

    def _take(self, fields: Fields, scenery: Scenery) -> Take:
        performances = []
        for number, item in enumerate(fields.items("actors", MOST_ACTORS), 1):
            with located(f"actor {number}"):
                own = Fields(item, (*_ACTOR_KEYS, *PERFORMANCE_KEYS, "until"))
                actor, until = self._actor(own), own.get("until", float) if "until" in own else None
                performance = read_performance(own, self._spaces(actor, own), actor)
                performances.append(replace(performance, until=until))
        return take_of(
            fields, tuple(performances), scenery_in(fields, self._path, scenery), self._path
        )

    def _actor(self, fields: Fields) -> Actor:
        name = fields.get("name", str).strip()
        fields.warn_of_misspellings(f"{self._path}: actor {quoted(name)}")
        layout = self._shared(fields, "layout", "layouts", self._layout)
        repertoire = self._shared(fields, "transitions", "transitions", self._repertoire)
        if scene := self._shared(fields, "scene", "scenes", self._scene):
            names = [role.name for role in scene.roles]
            if (role := fields.get("character", str, names[0])) not in names:
                raise unknown("character", role, names)
            actor = scene_actor(Behaviour(scene, names.index(role)))
            if layout and layout.character.joint_names != actor.character.joint_names:
                raise SpatialkeyError("its layout and its scene are for different characters")
            actor = replace(actor, name=name, layout=layout or actor.layout, repertoire=repertoire)
        else:
            actor = Actor(name, layout, repertoire=repertoire)
        with located("at"):
            place = numbers(fields.raw("at"), 2, 3) if "at" in fields else actor.place
        return replace(
            actor,
            physics=read_physics(fields, self._spaces(actor, fields))
            if "physics" in fields
            else actor.physics,
            place=place if len(place) == 3 else np.insert(place, 1, 0),
            heading=fields.get("heading", float, actor.heading),
            hidden=read_hidden(fields),
            extra=fields.extra,
        )

    def _spaces(self, actor: Actor, fields: Fields) -> SpaceReader:
        if (owner := actor.layout if actor.layout in self._refits else fields) not in self._refits:
            stored = {
                key: fields.raw(key) for key in ("physics", "events", "layers") if key in fields
            }
            drivers = (fields.raw(key) for key in ("transitions", "scene") if key in fields)
            typed = not any(isinstance(driver, int) for driver in drivers)
            self._refits[owner] = Refit(actor.character, None, stored, typed=typed)
        return SpaceReader(
            self._path, actor.character, 1.0, self._budget, self._refits[owner], self._poses
        )

    def _shared(
        self, fields: Fields, key: str, listed: str, read: Callable[[object], T]
    ) -> T | None:
        if key not in fields:
            return None
        items, given = self._top.items(listed, _MOST_SHARED, []), fields.raw(key)
        with located(key):
            if isinstance(given, str):
                return read(
                    locate_named(
                        given, self._path, *{"transitions": ("stages",)}.get(key, (listed,))
                    )
                )
            if type(given) is not int or not 0 <= given < len(items):
                raise SpatialkeyError(
                    f'expected a file, or one of the {len(items)} "{listed}" from 0'
                )
        if (key, given) not in self._read:
            with located(f"{listed}: {given}"):
                self._read[key, given] = read(expect(items[given], dict))
        return self._read[key, given]

    def _layout(self, item: object) -> Layout:
        if isinstance(item, Path):
            return load_project(item).layout
        fields = Fields(item, LAYOUT_KEYS)
        layout, reader = read_layout(fields, self._path, self._budget, self._poses, load=self._load)
        self._refits[layout] = reader.refit
        return layout

    def _repertoire(self, item: object) -> Repertoire:
        if isinstance(item, Path):
            return load_repertoire(item, self._opener)
        return read_repertoire(item, self._path, self._opener, self._load)

    def _scene(self, item: object) -> Scene:
        if isinstance(item, Path):
            return load_scene(item)
        fields = Fields(item, ("file", "texts"))
        texts = [expect(text, str) for text in fields.get("texts", list)]
        # It is needed only as the place from which the text names other files.
        name = local_name(fields.get("file", str))
        try:
            file = locate_named(name, self._path, *SCENE_KINDS)
        except SpatialkeyError:
            file = self._path.parent / name
        return parse_scene((*texts, "")[0], file, texts[1:])
