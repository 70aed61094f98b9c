"""A whole stage in a display: all of it as one character, and a volume that has room for it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.character.character import Character
from spatialkey.character.merging import merged, merged_pose
from spatialkey.control.layout import Cursors
from spatialkey.physics.scenery.description import Scenery
from spatialkey.stage.actor import Actor, on_stage, origin_of, shares_world
from spatialkey.stage.cameras import ShotSize
from spatialkey.stage.frame import Frame, figures, visible
from spatialkey.stage.framing import carried, reaches, sampled_poses
from spatialkey.stage.project import Project
from spatialkey.volumetric.bust import cropped, steadied
from spatialkey.volumetric.display import Display
from spatialkey.volumetric.fit import Fit, fit_points
from spatialkey.volumetric.marks import Marks, marks_of
from spatialkey.volumetric.slicer import Moment

_LIVE_ROOM = 1.1  # Blends swing wider than their targets, and a cursor can go past them.


def stage_character(
    actors: Iterable[Actor], scenery: Scenery, size: ShotSize = "full"
) -> Character:
    """Without the parts that are hidden. A closer shot has only the first actor."""
    if size != "full":
        return cropped(visible(next(iter(actors))), size)
    return _merged((*map(visible, actors), *figures((), scenery).values()))


_merged = lru_cache(maxsize=2)(merged)


def stage_moment(frame: Frame, marked: bool, size: ShotSize = "full") -> Moment:
    """The pose of the `stage_character`; and if it is `marked`, the targets and cursors."""
    if size != "full":
        first = next(iter(frame.actors.values()))
        return steadied(visible(first.actor), size, first.pose), None
    placed = ((each.actor, each.origin, each.cursors) for each in frame.actors.values())
    return merged_pose(list(frame.poses().values())), stage_marks(placed) if marked else None


def stage_marks(actors: Iterable[tuple[Actor, Floats, Cursors | None]]) -> Marks:
    """For each actor, given its origin on the stage and its cursors."""
    targets: list[Floats] = [np.zeros((0, 3))]
    cursors = targets.copy()
    for actor, origin, held in actors:
        if actor.layout:
            own = marks_of(actor.layout, held)
            targets.append(on_stage(own.targets, origin, actor.heading))
            cursors.append(on_stage(own.cursors, origin, actor.heading))
    return Marks(np.vstack(targets), np.vstack(cursors))


def live_fit(
    projects: Sequence[Project],
    display: Display,
    centre: Floats | None = None,
    *,
    marked: bool = False,
    size: ShotSize = "full",
) -> Fit:
    """A volume with room for what the actors can do, for when there is no take to measure."""

    def clouds() -> Iterator[Floats]:
        for project in projects:
            if size != "full":
                yield from _close_reaches(project.lead, size)
                continue
            shared = shares_world(project.actors, project.scenery)
            for actor in project.actors:
                for points in _reaches(actor, marked):
                    yield on_stage(points, origin_of(actor, shared), actor.heading)

    fit = fit_points(display, clouds(), centre)
    return replace(fit, radius=fit.radius * _LIVE_ROOM)


def following(fit: Fit, frame: Frame, size: ShotSize = "full") -> Fit:
    """Moved along with those who travel. A closer shot is `steadied` instead."""
    if size != "full":
        return fit
    shifts = [shift for shift in map(carried, frame.actors.values()) if shift is not None]
    return replace(fit, centre=fit.centre + np.mean(shifts, axis=0)) if shifts else fit


def _reaches(actor: Actor, marked: bool) -> Iterator[Floats]:
    yield from reaches(actor)
    if marked and actor.layout:
        yield marks_of(actor.layout, None).points(actor.character.size)


def _close_reaches(actor: Actor, size: ShotSize) -> Iterator[Floats]:
    character = visible(actor)
    for pose in sampled_poses(actor.layout) if actor.layout else [character.stance]:
        yield cropped(character, size).vertices(steadied(character, size, pose))
