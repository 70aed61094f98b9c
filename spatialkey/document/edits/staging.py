"""Edits to who and what is on the stage, and where."""

from dataclasses import replace
from typing import Any

import numpy as np

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.limits import at_most
from spatialkey.base.names import require_unique, unused_name
from spatialkey.behaviour.scene import Scene
from spatialkey.control.editing import checked_name
from spatialkey.document.document import Document, choosing
from spatialkey.document.scenes import with_scene
from spatialkey.physics.scenery.description import (
    MOST_PROPS,
    USUAL_COLOURS,
    Prop,
    PropKind,
    usual_mass,
)
from spatialkey.stage.actor import require_near
from spatialkey.stage.chorus import chorus_of
from spatialkey.stage.pinning import with_prop_renamed
from spatialkey.stage.project import Project

_GAP = 0.9  # Character sizes between an actor that is added and the nearest.
_PROP_SIZE = 0.2  # Character sizes.
# In character sizes: each one's sides, and how far ahead the first is.
FIXTURES: dict[str, tuple[PropKind, tuple[float, float, float], float]] = {
    "wall": ("fixed", (0.8, 0.9, 0.1), 1.0),
    "stone": ("fixed", (0.22, 0.05, 0.22), 0.85),
    "pool": ("pool", (3.0, 0.005, 1.2), 1.3),
}
_FIXTURE_GAP = 0.3
_COLOURS = ((224, 160, 80), (88, 176, 216), (232, 73, 107), (140, 200, 110))


class Staging:
    def __init__(self, document: Document) -> None:
        self._document = document

    def add_actors(self, other: Project) -> None:
        """Another project's, beside these. A bare floor gets its scenery too."""
        document, project = self._document, self._document.project
        everyone = (*project.actors, *other.actors)
        gap = round(_GAP * max(actor.character.size for actor in everyone), 2)
        # Planar bodies travel along X, so each gets a lane of its own, behind the others.
        way = np.array([0, 0, -1.0] if any(actor.is_planar for actor in everyone) else [1.0, 0, 0])
        ahead = max(a.place @ way for a in project.actors) - min(
            a.place @ way for a in other.actors
        )
        taken = {actor.name for take in project.takes for actor in take.actors}
        for actor in other.actors:
            name = unused_name(actor.name, {*project.actor_names, *taken})
            project = project.with_actor(
                replace(actor, name=name, place=actor.place + (ahead + gap) * way)
            )
        if project.scenery.is_bare:
            project = replace(project, scenery=other.scenery)
        document.restage("add actor", project, **choosing(project.actors[-1]))

    def delete_actor(self) -> None:
        document = self._document
        if not (actors := tuple(a for a in document.project.actors if a is not document.actor)):
            raise SpatialkeyError("a stage keeps at least one actor")
        document.restage(
            "delete actor", replace(document.project, actors=actors), **choosing(actors[0])
        )

    def rename_actor(self, name: str) -> None:
        document, name = self._document, checked_name(name)
        if name != (old := document.state.actor):
            clips = {
                name if key == old else key: each for key, each in document.state.clips.items()
            }
            project = document.project.renamed(old, name)
            document.edit("rename actor", project=project, actor=name, clips=clips)

    def place_actor(self, **changes: Any) -> None:
        """Set its `place` or its `heading`."""
        document = self._document
        project = document.project.with_actor(replace(document.actor, **changes))
        document.restage("move actor", project, continuing=True)

    def hide(self, actor: str, what: str, hidden: bool) -> None:
        """`what` is as `Actor.hidden` has it."""
        project = self._document.project
        old = project.actor(actor)
        new = replace(old, hidden=old.hidden | {what} if hidden else old.hidden - {what})
        self._document.restage("hide" if hidden else "show", project.with_actor(new))

    def add_chorus(self, count: int, delay: float, style: float) -> None:
        """They play the chosen actor's part of the take."""
        document, take, project = self._document, self._document.take, self._document.project
        lead = take.performance(document.state.actor) if take else None
        if take is None or lead is None or lead.is_blank:
            raise SpatialkeyError("record something for the chorus to play first")
        taken = {*project.actor_names, *(a.name for each in project.takes for a in each.actors)}
        chorus = chorus_of(lead, count, delay, style, taken)
        actors = (replace(document.actor, name=p.actor.name, place=p.actor.place) for p in chorus)
        take = replace(take, performances=(*take.performances, *chorus))
        document.edit(
            "chorus", project=replace(project.with_take(take), actors=(*project.actors, *actors))
        )

    def add_fixture(self, name: str) -> Prop:
        """One of the `FIXTURES`, before the chosen actor, and past others of its name."""
        actor, props = self._document.actor, self._document.project.scenery.props
        at_most(len(props) + 1, MOST_PROPS, "props")
        kind, shares, ahead = FIXTURES[name]
        size = (np.array(shares) * actor.character.size).round(2).clip(0.01, 100)
        ahead += _FIXTURE_GAP * sum(each.name.partition("_")[0] == name for each in props)
        way = np.pi / 2 if actor.is_planar else np.radians(actor.heading)
        x, _, z = (
            actor.place + ahead * actor.character.size * np.array([np.sin(way), 0, np.cos(way)])
        ).round(2)
        title = unused_name(name, [each.name for each in props])
        prop = Prop(
            False, size, np.array([x, size[1] / 2, z]), 1.0, USUAL_COLOURS[kind], title, kind=kind
        )
        self._set_props(f"add {name}", (*props, prop))
        return prop

    def add_prop(self, *, is_ball: bool) -> Prop:
        """On the floor in front of the chosen actor, or on top of what is there."""
        actor, scenery = self._document.actor, self._document.project.scenery
        at_most(len(scenery.props) + 1, MOST_PROPS, "props")
        side = min(max(round(_PROP_SIZE * actor.character.size, 2), 0.01), 100)
        turn = np.pi / 2 if actor.is_planar else np.radians(actor.heading)
        x, _, z = (actor.place + 4 * side * np.array([np.sin(turn), 0, np.cos(turn)])).round(2)
        under = (p for p in scenery.props if (np.abs(p.place - [x, 0, z]) < p.size / 2)[::2].all())
        height = max([scenery.ground(x, z), *(prop.place[1] + prop.size[1] / 2 for prop in under)])
        size, name = np.full(3, side), "ball" if is_ball else "box"
        prop = Prop(
            is_ball,
            size,
            np.array([x, height + side / 2, z]),
            float(f"{usual_mass(size, is_ball):.2g}"),
            _COLOURS[len(scenery.props) % len(_COLOURS)],
            unused_name(name, [each.name for each in scenery.props]),
        )
        self._set_props(f"add {name}", (*scenery.props, prop))
        return prop

    def change_prop(self, name: str, /, **changes: Any) -> None:
        props = tuple(
            replace(prop, **changes) if prop.name == name else prop
            for prop in self._document.project.scenery.props
        )
        require_unique("props", (checked_name(prop.name) for prop in props))
        for prop in props:
            require_near(prop.place)
            if not (
                prop.size.min() >= 0.01 and prop.size.max() <= 100 and 1e-3 <= prop.mass <= 1e4
            ):
                raise SpatialkeyError("a prop is 0.01 to 100 m across, and 0.001 to 10,000 kg")
        project = self._document.project
        if "name" in changes and (take := self._document.take):
            project = project.with_take(with_prop_renamed(take, name, changes["name"]))
        scenery, label = replace(project.scenery, props=props), f"change {name}"
        self._document.restage(
            label, replace(project, scenery=scenery), continuing="place" in changes
        )

    def delete_prop(self, name: str) -> None:
        props = self._document.project.scenery.props
        self._set_props(f"delete {name}", tuple(prop for prop in props if prop.name != name))

    def swap_scene(self, label: str, old: Scene, new: Scene) -> None:
        document = self._document
        project = with_scene(document.project, old, new)
        gone = document.state.actor not in project.actor_names
        changes = choosing(project.lead if gone else project.actor(document.state.actor))
        document.restage(label, project, **changes)

    def _set_props(self, label: str, props: tuple[Prop, ...]) -> None:
        project = self._document.project
        scenery = replace(project.scenery, props=props)
        self._document.restage(label, replace(project, scenery=scenery))
