"""A scene on the stage, and its file: noticing changes, saving a copy, and adding gestures."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from spatialkey.base.bundled import bundled_name, name_from
from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.files.former import keeping_former
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.names import unused_name
from spatialkey.base.toml_text import read_toml_text
from spatialkey.behaviour.scene import Behaviour, Scene
from spatialkey.character.character import Character, Up
from spatialkey.control.ready.sampled import sampled_layout
from spatialkey.formats.character_file import load_character
from spatialkey.formats.kinds import kind_of
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.scene.inputs import write_inputs
from spatialkey.formats.scene.nodes import Mistake
from spatialkey.formats.scene.overlay import overlay_of, overlay_text
from spatialkey.formats.scene.reader import FORMAT, VERSION, load_scene, parse_scene
from spatialkey.formats.scene.sandbox import sandbox_text, toml_string
from spatialkey.motion.inputs import InputLog
from spatialkey.physics.fitted.solo import unavailable
from spatialkey.stage.actor import scene_actor
from spatialkey.stage.project import Project

_WATCH_SECONDS = 0.3


def scene_project(scene: Scene) -> Project:
    actors = (scene_actor(Behaviour(scene, number)) for number in range(len(scene.roles)))
    return Project(tuple(actors), scene.scenery)


def sandbox(path: Path, unit_scale: float | None = None, up: Up | None = None) -> Scene:
    """A character or a layout among props, with keys that push it and make it limp."""
    return parse_scene(_sandbox_text(path, path.parent, unit_scale, up), path)


def played_by(scene: Scene, character: Character) -> Scene:
    """With this humanoid as its first character."""
    text = overlay_text(overlay_of(scene, character.file.parent, character))
    try:
        return parse_scene(text, character.file)
    except Mistake as error:  # Its line is in no file.
        raise SpatialkeyError(str(error).partition("played_by: ")[2] or error) from None


def is_sandbox(scene: Scene) -> bool:
    """Whether it was made for a character, and has no file of its own."""
    return scene.files[0].suffix.lower() != ".toml"


def is_own(scene: Scene) -> bool:
    """Whether it is a scene file of the user's, which may be added to."""
    return not is_sandbox(scene) and not bundled_name("scenes", scene.files[0])


def with_scene(project: Project, old: Scene, new: Scene) -> Project:
    """With another version of a scene. What was left as the old one had it follows the new one."""
    numbers = {role.name: number for number, role in enumerate(new.roles)}

    def followed(ours: Any, before: Any, after: Any, names: Iterable[str]) -> Any:
        same = (n for n in names if _alike(getattr(ours, n), getattr(before, n)))
        return replace(ours, **{name: getattr(after, name) for name in same})

    actors = []
    for actor in project.actors:
        if actor.behaviour is None or actor.scene is not old:
            actors.append(actor)
        elif (number := numbers.pop(actor.behaviour.role.name, None)) is not None:
            before, after = scene_actor(actor.behaviour), scene_actor(Behaviour(new, number))
            fields = ("behaviour", "layout", "physics", "place", "heading")
            actors.append(followed(actor, before, after, fields))
    for name in numbers.keys() - {role.name for role in old.roles}:
        added = scene_actor(Behaviour(new, numbers[name]))
        actors.append(replace(added, name=unused_name(name, [actor.name for actor in actors])))
    scenery = followed(project.scenery, old.scenery, new.scenery, vars(old.scenery))
    return replace(project, actors=tuple(actors), scenery=scenery)


class SceneWatcher:
    """Notices when a file that a scene was read from is saved again."""

    def __init__(self) -> None:
        self._versions: WeakKeyDictionary[Scene, list[object]] = WeakKeyDictionary()
        self._due = 0.0

    def changed(self, scenes: Iterable[Scene]) -> Iterator[Scene]:
        """Each change is told once."""
        if (now := time.perf_counter()) < self._due:
            return
        self._due = now + _WATCH_SECONDS
        for scene in scenes:
            versions = list(map(_version, scene.files))
            before, self._versions[scene] = self._versions.get(scene, versions), versions
            if before != versions and not is_sandbox(scene):
                yield scene


def save_scene_as(scene: Scene, path: Path) -> Scene:
    """A file of the user's, which starts as this scene."""
    source, character = scene.files[0], scene.roles[0].character
    if path.resolve() in {file.resolve() for file in scene.files}:
        raise SpatialkeyError(f"{path}: the scene is read from this file; choose another name")
    if is_sandbox(scene) and scene.roles[0].rig:
        text = overlay_text(overlay_of(scene, path.parent))
    elif is_sandbox(scene):
        text = _sandbox_text(source, path.parent, character.unit_scale, character.up)
    else:
        name = name_from(path.parent.resolve(), source.resolve(), "scenes")
        text = f'format = "{FORMAT}"\nversion = {VERSION}\ninclude = {toml_string(name)}\n'
    return _written(path, text)


def gesture_file(scene: Scene, key: str) -> Path:
    return scene.files[0].with_name(f"{scene.files[0].stem}-gesture-{key}.csv")


def has_gesture(scene: Scene, key: str) -> bool:
    return gesture_file(scene, key).resolve() in {file.resolve() for file in scene.files}


def bind_gesture(scene: Scene, key: str, log: InputLog, end: int, controls: str | None) -> Scene:
    """Write the gesture beside the scene, and bind it unless this key has one already."""
    path, file, known = scene.files[0], gesture_file(scene, key), has_gesture(scene, key)
    if file.exists() and not known:
        raise SpatialkeyError(f"{file}: this file is in the way; choose another key")
    with keeping_former(False):
        write_inputs(file, log, end)
    if known:
        return load_scene(path)
    switch = f"{{ controls = {toml_string(controls)} }}, " if controls else ""
    with located(path):
        text = read_toml_text(path).rstrip()
    return _written(
        path,
        f'{text}\n\n[[bind]]\ninput = "{key}"\nsays = "Your gesture"\n'
        f"do = [{switch}{{ gesture = {toml_string(file.name)} }}]\n",
    )


def _alike(one: object, other: Any) -> bool:
    return np.array_equal(one, other) if isinstance(one, np.ndarray) else one == other


def _written(path: Path, text: str) -> Scene:
    scene = parse_scene(text, path)
    with keeping_former(False):
        write_atomically(path, text)
    return scene


def _sandbox_text(path: Path, folder: Path, unit_scale: float | None, up: Up | None) -> str:
    """It names its character as seen from `folder`."""
    if saved := kind_of(path) == "layout":
        layout = load_project(path, unit_scale, up).layout
    else:
        layout = sampled_layout(load_character(path, unit_scale, up))
    if reason := unavailable(layout.character):
        raise SpatialkeyError(f"{path}: no physics: {reason}")
    name = name_from(folder.resolve(), path.resolve(), "layouts" if saved else "characters")
    return sandbox_text(path.stem, name, layout, saved=saved)


def _version(file: Path) -> object:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
