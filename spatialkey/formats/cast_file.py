"""Reading a cast: who is on the stage, where, and what each plays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.files.reading import read_text
from spatialkey.base.names import unique_names
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.base.typed_json import Fields, numbers, parse_typed
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.path_file import read_path
from spatialkey.formats.scenery import scenery_in
from spatialkey.formats.transition_file import Opener, load_repertoire, named_file
from spatialkey.physics.scenery.description import Scenery
from spatialkey.stage.actor import MOST_ACTORS, Actor, require_near, require_targets
from spatialkey.stage.chorus import chorus_of
from spatialkey.stage.goals import standing_layout, with_goals
from spatialkey.stage.performance import Performance
from spatialkey.stage.project import Project
from spatialkey.stage.scripts import cued, recorded
from spatialkey.stage.take import BARE, Take

FORMAT, VERSION = "spatialkey-cast", 1
_MOST_STEPS = 10_000  # Cues, or points of a floor path.
_ENTRY_KEYS = (
    *("name", "transitions", "layout", "character", "take", "path", "at", "heading", "cues"),
    *("follow", "gait", "goal", "chorus", "delay", "style"),
)
_SPACING = 0.9  # Character sizes between actors that are given no place.


@dataclass(frozen=True, eq=False)
class CastEntry:
    """
    Attributes:
        take: what a layout plays, unless it is performed live.
        at: x and z on the floor; None for the next place in a row.
        cues: the seconds at which transitions are triggered, and their names.
        follow: (n, 2), x and z of a floor path, to take by the clips that have the label `gait`.
        goal: z + ix, to walk to.
        chorus: how many more play its take, and their delay and style.
        scenery: of the file that it came from.
    """

    actor: Actor
    take: Take | None = None
    at: Floats | None = None
    cues: tuple[tuple[float, str], ...] = ()
    follow: Floats | None = None
    gait: str = ""
    goal: complex | None = None
    chorus: tuple[int, float, float] | None = None
    scenery: Scenery = BARE


def cast_project(entries: Sequence[CastEntry], progress: Progress = ignore_progress) -> Project:
    """It has one take, if anyone was given anything to play."""
    if not 0 < len(entries) <= MOST_ACTORS:
        raise SpatialkeyError(f"a cast has 1 to {MOST_ACTORS} members, not {len(entries)}")
    gap = _SPACING * max(entry.actor.character.size for entry in entries)
    row = gap * (np.arange(len(entries)) - (len(entries) - 1) / 2)
    names, actors, performances = unique_names(e.actor.name for e in entries), [], []
    for entry, name, x in zip(entries, names, row, strict=True):
        with located(name):
            place = np.insert([x, 0.0] if entry.at is None else entry.at, 1, 0)
            actors.append(actor := replace(entry.actor, name=name, place=place))
            if actor.repertoire:
                performances.append(cued(actor, entry.cues, entry.follow, entry.gait))
            elif entry.take:
                performances.append(recorded(actor, entry.take))
            else:
                require_targets(actor)
                performances.append(Performance(actor))
            if entry.chorus:
                chorus = chorus_of(
                    performances[-1], *entry.chorus, [*names, *(a.name for a in actors)]
                )
                performances += chorus
                actors += [replace(actor, name=p.actor.name, place=p.actor.place) for p in chorus]
    scenery = next((each.scenery for each in entries if not each.scenery.is_bare), BARE)
    take = Take("cast", tuple(performances), scenery)
    if goals := {
        n: (e.goal, None) for n, e in zip(names, entries, strict=True) if e.goal is not None
    }:
        take = with_goals(take, goals, progress)
    return Project(tuple(actors), scenery, (take,) if take.length else ())


def read_cast(path: Path, opener: Opener) -> list[CastEntry]:
    with located(path):
        fields = Fields(parse_typed(read_text(path)), ("format", "version", "members", "scenery"))
        fields.check_header(FORMAT, VERSION)
        entries, scenery, files = [], scenery_in(fields, path, BARE), _Files(path, opener)
        for number, item in enumerate(fields.items("members", MOST_ACTORS), 1):
            with located(f"member {number}"):
                entries.append(replace(_entry(Fields(item, _ENTRY_KEYS), files), scenery=scenery))
        if not entries:
            raise SpatialkeyError("it has no members")
        return entries


class _Files:
    """Each is read once, however many play from it."""

    def __init__(self, path: Path, opener: Opener) -> None:
        self.path, self.project, self.cursors = path, cache(load_project), cache(read_path)
        self.repertoire = cache(partial(load_repertoire, opener=opener))
        self.character, self.standing = cache(load_character), cache(standing_layout)


def _entry(fields: Fields, files: _Files) -> CastEntry:
    name, path = fields.get("name", str).strip(), files.path
    fields.warn_of_misspellings(f"{path}: member {quoted(name)}")
    if sum(key in fields for key in ("transitions", "layout", "character")) != 1:
        raise SpatialkeyError('it needs either "transitions" or "layout", or else "character"')
    if "goal" in fields and ("cues" in fields or "follow" in fields):
        raise SpatialkeyError('one that walks to a "goal" has no "cues" and no "follow"')
    for first, second in (("take", "path"), ("cues", "follow")):
        needs = "layout" if first == "take" else "transitions"
        if (first in fields or second in fields) and needs not in fields:
            raise SpatialkeyError(f'"{first}" and "{second}" go with "{needs}"')
    if "take" in fields and "path" in fields:
        raise SpatialkeyError('it can play a "take" or a "path", but not both')
    with located("at"):
        at = numbers(fields.raw("at"), 2) if "at" in fields else None
    with located("follow"):
        points = [numbers(point, 2) for point in fields.items("follow", _MOST_STEPS, [])]
    with located("goal"):
        require_near(goal := numbers(fields.raw("goal"), 2) if "goal" in fields else np.zeros(2))
    actor, take = _plays(fields, files)
    cues = []
    for number, item in enumerate(fields.items("cues", _MOST_STEPS, []), 1):
        with located(f"cue {number}"):
            cue = Fields(item, ("time", "trigger"))
            cues.append((cue.get("time", float), cue.get("trigger", str).strip()))
            if actor.repertoire:
                actor.repertoire.transition(cues[-1][1])
    actor = replace(actor, name=name or actor.name, heading=fields.get("heading", float, 0.0))
    return CastEntry(
        actor,
        take,
        at,
        tuple(cues),
        np.array(points) if points else None,
        fields.get("gait", str, "").strip(),
        complex(goal[1], goal[0]) if "goal" in fields else None,
        _chorus(fields),
    )


def _chorus(fields: Fields) -> tuple[int, float, float] | None:
    if "chorus" not in fields:
        return None
    if (count := fields.get("chorus", float)) != int(count):
        raise SpatialkeyError(f'"chorus" is a number of actors, not {count:g}')
    return int(count), fields.get("delay", float, 0.0), fields.get("style", float, 0.0)


def _plays(fields: Fields, files: _Files) -> tuple[Actor, Take | None]:
    path = files.path
    if "character" in fields:
        character = files.character(named_file(fields, "character", path, "characters"))
        return Project.ready(files.standing(character)).lead, None
    if "transitions" in fields:
        repertoire = files.repertoire(named_file(fields, "transitions", path, "stages"))
        if "goal" in fields:
            return Project.ready(files.standing(repertoire.character)).lead, None
        return Actor("actor", repertoire=repertoire), None
    project = files.project(named_file(fields, "layout", path, "layouts"))
    if "take" in fields:
        return project.lead, project.take(fields.get("take", str).strip())
    if "path" in fields:
        file = named_file(fields, "path", path)
        cursors = files.cursors(file, project.layout.space_names)
        return project.lead, Take.solo(file.stem, project.lead, cursors)
    return project.lead, None
