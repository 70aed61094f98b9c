"""From the names that users give to the project and the take that they mean."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from spatialkey.base.bundled import locate, locate_named
from spatialkey.base.errors import SpatialkeyError, located, unknown
from spatialkey.base.files.reading import read_text
from spatialkey.base.step import STEP
from spatialkey.base.typed_json import Fields, expect, parse_typed
from spatialkey.behaviour.scene import Scene
from spatialkey.character.character import Up
from spatialkey.control.ready.layout import starter_layout
from spatialkey.document.clips import open_motions
from spatialkey.document.scenes import played_by, sandbox, scene_project
from spatialkey.formats.cast_file import CastEntry, cast_project, read_cast
from spatialkey.formats.character_file import load_character
from spatialkey.formats.kinds import kind_of
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.path_file import read_path
from spatialkey.formats.scene.inputs import read_inputs
from spatialkey.formats.scene.reader import load_scene
from spatialkey.formats.stage.reader import load_stage
from spatialkey.formats.transition_file import load_repertoire
from spatialkey.motion.layers.cursor import CursorLayer, check_anticipation
from spatialkey.motion.path import MAX_SECONDS
from spatialkey.motion.springs import chosen_chains
from spatialkey.motion.transitions.reel import FPS
from spatialkey.physics.fitted.parts import chosen_parts
from spatialkey.physics.fitted.solo import unavailable
from spatialkey.stage.actor import Actor, require_targets
from spatialkey.stage.performance import Performance
from spatialkey.stage.project import Project
from spatialkey.stage.scripts import scripted
from spatialkey.stage.take import Take

FileName = str | os.PathLike[str]
# Where a bundled name is looked for. `lamp` is a scene only to `open_playable`.
BUNDLED_KINDS = ("layouts", "characters", "scenes", "stages")
_MOST_LAYOUTS = 64
IDLE_SECONDS = 10.0  # How long a scene is played with no input.


def open_project(
    name: FileName,
    unit_scale: float | None = None,
    up: Up | None = None,
) -> Project:
    """Any file that can stand on a stage. A bare character gets a ready layout.

    Of a show, it is the first.
    """
    path = locate(name, *BUNDLED_KINDS)
    if (kind := kind_of(path)) == "show":
        return open_project(show_layouts(path)[0], unit_scale, up)
    if kind == "layout":
        return load_project(path, unit_scale, up)
    if kind == "character":
        return Project.ready(
            starter_layout(load_character(path, unit_scale, up)), path.stem.strip()
        )
    if unit_scale is not None or up:
        raise SpatialkeyError(f"{name}: give unit_scale and up in the file, for each character")
    if kind == "scene":
        return scene_project(load_scene(path))
    return load_stage(path, open_motions) if kind == "stage" else cast_project(cast_entries([path]))


def show_layouts(path: Path) -> list[Path]:
    """The files that a show names."""
    with located(path):
        fields = Fields(parse_typed(read_text(path)), ("format", "version", "layouts"))
        fields.check_header("spatialkey-show", 1)
        names = fields.items("layouts", _MOST_LAYOUTS)
        with located("layouts"):
            files = [locate_named(expect(name, str), path, *BUNDLED_KINDS) for name in names]
            if not files or "show" in map(kind_of, files):
                raise SpatialkeyError("a show needs a layout, and cannot hold another show")
    return files


def open_playable(
    name: FileName, unit_scale: float | None = None, up: Up | None = None
) -> tuple[Project, Path]:
    """The same, and its file; but a character or a layout stands among props, with keys."""
    path = locate(name, "scenes", "layouts", "characters", "stages")
    if kind_of(path) in ("character", "layout"):
        return scene_project(sandbox(path, unit_scale, up)), path
    return open_project(path, unit_scale, up), path


def open_scene(
    name: FileName,
    character: FileName | None = None,
    unit_scale: float | None = None,
    up: Up | None = None,
) -> Scene:
    """The units are those of the `character` that plays it."""
    if (kind := kind_of(path := locate(name, "scenes", "layouts", "characters"))) != "scene":
        raise SpatialkeyError(f"{name}: this is a {kind}, and not a scene such as biped or climber")
    if character is None and (unit_scale is not None or up):
        raise SpatialkeyError(f"{name}: give unit_scale and up in the file, for each character")
    scene = load_scene(path)
    return played_by(scene, load_character(character, unit_scale, up)) if character else scene


def open_saved(name: FileName, unit_scale: float | None = None, up: Up | None = None) -> Project:
    """The same, but a bare character is refused."""
    path = locate(name, "layouts", "stages")
    return (load_project if kind_of(path) == "character" else open_project)(path, unit_scale, up)


def cast_entries(names: Iterable[FileName]) -> list[CastEntry]:
    """From casts, transitions files and layouts."""
    opener, entries = cache(open_motions), list[CastEntry]()  # They often share their motions.
    for path in (locate(name, "layouts", "stages") for name in names):
        if (kind := kind_of(path)) == "layout":
            entries.append(CastEntry(load_project(path).lead))
        elif kind == "transitions":
            repertoire = load_repertoire(path, opener)
            entries.append(CastEntry(Actor(path.stem.strip() or "actor", repertoire=repertoire)))
        elif kind == "cast":
            entries += read_cast(path, opener)
        elif kind == "character":
            raise SpatialkeyError(
                f"{path}: this is a motion or a character; `spatialkey join` takes those"
            )
        else:
            raise SpatialkeyError(f"{path}: this is a {kind}; `spatialkey play` takes those")
    return entries


def choose_take(
    project: Project,
    path: FileName | None,
    name: str | None,
    mode: str | None,
    label: object = "layout",
) -> Take:
    """A cursor path file on the stage as it is, or else a saved take; in another physics mode.

    Errors call the project `label`.
    """
    if path is not None and name is None:
        actor = next((each for each in project.actors if each.layout), project.lead)
        with located(label):
            spaces = actor.require_layout().space_names
            require_targets(actor)
        take = project.blank_take().with_performance(
            Performance(actor, read_path(Path(path), spaces))
        )
    elif name is not None and path is None:
        with located(label):
            take = project.as_shown(project.take(name))
    else:
        raise SpatialkeyError("give either a cursor path or the name of a saved take")
    return take if mode is None else take.with_physics(mode=mode)


def usual_take(project: Project, seconds: float | None = None) -> Take:
    """Its latest take, or else a time with no input. A cast lasts for its first clips too."""
    take = project.as_shown(project.takes[-1]) if project.takes else project.blank_take()
    if seconds is None and not take.trim:
        idle = (each.actor for each in take.performances if each.is_blank)
        clips = [actor.repertoire.reels[0].last / FPS for actor in idle if actor.repertoire]
        waits = not project.takes and any(actor.scene for actor in take.actors)
        seconds = max([take.length, *clips, IDLE_SECONDS * waits])
    return take if seconds is None else lasting(take, seconds)


def lasting(take: Take, seconds: float) -> Take:
    if not 0 <= seconds <= MAX_SECONDS:
        raise SpatialkeyError(f"the duration must be from 0 to {MAX_SECONDS} s, not {seconds:g}")
    return replace(take, trim=(take.span[0], take.span[0] + max(seconds, 1e-9)))


def script_take(
    project: Project,
    demo: str | None,
    file: FileName | None,
    label: object,
    seconds: float | None = None,
) -> Take | None:
    """One of a scene's demos, or a file of inputs; for its own length, or for so many seconds."""
    if demo is not None:
        demos = next((actor.scene.demos for actor in project.actors if actor.scene), {})
        if demo not in demos:
            with located(label):
                raise unknown("demo", demo, demos)
        file = demos[demo]
    if file is None:
        return None
    log, end = read_inputs(Path(file))
    with located(label):
        return scripted(
            project, demo or "inputs", log, max(round(seconds / STEP), 1) if seconds else end
        )


def with_parts(take: Take, words: Sequence[str], *, switch_on: bool) -> Take:
    """With physics on these parts of the first actor. `switch_on` makes `off` `supported`."""
    lead = take.lead
    if reason := unavailable(lead.actor.character):
        raise SpatialkeyError(f"no physics: {reason}")
    if switch_on and words and {physics.mode for physics in lead.settings} == {"off"}:
        lead = lead.with_physics(mode="supported")
    return take.with_performance(lead.with_physics(parts=chosen_parts(lead.actor.character, words)))


def with_chains(take: Take, words: Sequence[str]) -> Take:
    """With these chains of the first actor swinging, in place of those that it had."""
    lead = take.lead
    return take.with_performance(
        lead.with_physics(chains=chosen_chains(lead.actor.character, words))
    )


def with_anticipation(take: Take, amount: float) -> Take:
    """On every cursor that moves."""
    check_anticipation(amount)
    for each in take.performances:
        each = each.in_layers if amount else each
        layers = (
            replace(layer, anticipation=amount) if isinstance(layer, CursorLayer) else layer
            for layer in each.layers
        )
        take = take.with_performance(replace(each, layers=tuple(layers)))
    return take
