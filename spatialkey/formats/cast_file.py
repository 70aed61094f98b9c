"""Reading a cast: who is on the stage, where, and what each plays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.files.reading import read_text
from spatialkey.base.names import unique_names
from spatialkey.base.typed_json import Fields, numbers, parse_typed
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.path_file import read_path
from spatialkey.formats.transition_file import Opener, load_repertoire, named_file
from spatialkey.stage.actor import MOST_ACTORS, Actor, require_targets
from spatialkey.stage.performance import Performance
from spatialkey.stage.project import Project
from spatialkey.stage.scripts import cued, recorded
from spatialkey.stage.take import Take

FORMAT, VERSION = "spatialkey-cast", 1
_MOST_STEPS = 10_000  # Cues, or points of a floor path.
_ENTRY_KEYS = ("name", "transitions", "layout", "take", "path", "at", "heading", "cues", "follow")
_SPACING = 0.9  # Character sizes between actors that are given no place.


@dataclass(frozen=True, eq=False)
class CastEntry:
    """
    Attributes:
        take: what a layout plays, unless it is performed live.
        at: x and z on the floor; None for the next place in a row.
        cues: the seconds at which transitions are triggered, and their names.
        follow: (n, 2), x and z of a floor path.
    """

    actor: Actor
    take: Take | None = None
    at: Floats | None = None
    cues: tuple[tuple[float, str], ...] = ()
    follow: Floats | None = None


def cast_project(entries: Sequence[CastEntry]) -> Project:
    """It has one take, if anyone was given anything to play."""
    if not 0 < len(entries) <= MOST_ACTORS:
        raise SpatialkeyError(f"a cast has 1 to {MOST_ACTORS} members, not {len(entries)}")
    gap = _SPACING * max(entry.actor.character.size for entry in entries)
    row = gap * (np.arange(len(entries)) - (len(entries) - 1) / 2)
    actors, performances = [], []
    for entry, name, x in zip(
        entries, unique_names(e.actor.name for e in entries), row, strict=True
    ):
        with located(name):
            place = np.insert([x, 0.0] if entry.at is None else entry.at, 1, 0)
            actors.append(actor := replace(entry.actor, name=name, place=place))
            if actor.repertoire:
                performances.append(cued(actor, entry.cues, entry.follow))
            elif entry.take:
                performances.append(recorded(actor, entry.take))
            else:
                require_targets(actor)
                performances.append(Performance(actor))
    take = Take("cast", tuple(performances))
    return Project(tuple(actors), takes=(take,) if take.length else ())


def read_cast(path: Path, opener: Opener) -> list[CastEntry]:
    with located(path):
        fields = Fields(parse_typed(read_text(path)), ("format", "version", "members"))
        fields.check_header(FORMAT, VERSION)
        entries = []
        for number, item in enumerate(fields.items("members", MOST_ACTORS), 1):
            with located(f"member {number}"):
                entries.append(_entry(Fields(item, _ENTRY_KEYS), path, opener))
        if not entries:
            raise SpatialkeyError("it has no members")
        return entries


def _entry(fields: Fields, path: Path, opener: Opener) -> CastEntry:
    name = fields.get("name", str).strip()
    fields.warn_of_misspellings(f"{path}: member {quoted(name)}")
    if ("transitions" in fields) == ("layout" in fields):
        raise SpatialkeyError('it needs either "transitions" or "layout"')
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
    actor, take = _plays(fields, path, opener)
    cues = []
    for number, item in enumerate(fields.items("cues", _MOST_STEPS, []), 1):
        with located(f"cue {number}"):
            cue = Fields(item, ("time", "trigger"))
            cues.append((cue.get("time", float), cue.get("trigger", str).strip()))
            if actor.repertoire:
                actor.repertoire.transition(cues[-1][1])
    actor = replace(actor, name=name or actor.name, heading=fields.get("heading", float, 0.0))
    return CastEntry(actor, take, at, tuple(cues), np.array(points) if points else None)


def _plays(fields: Fields, path: Path, opener: Opener) -> tuple[Actor, Take | None]:
    if "transitions" in fields:
        file = named_file(fields, "transitions", path)
        return Actor("actor", repertoire=load_repertoire(file, opener)), None
    project = load_project(named_file(fields, "layout", path, "layouts"))
    if "take" in fields:
        return project.lead, project.take(fields.get("take", str).strip())
    if "path" in fields:
        file = named_file(fields, "path", path)
        cursors = read_path(file, project.layout.space_names)
        return project.lead, Take.solo(file.stem, project.lead, cursors)
    return project.lead, None
