"""The stage at one moment, as the window and the outputs see it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.control.layout import Cursors
from spatialkey.control.view import box_corners
from spatialkey.physics.scenery.description import Scenery, SceneryState
from spatialkey.physics.scenery.figure import figure_of
from spatialkey.stage.actor import MOST_ACTORS, Actor


class Forces(NamedTuple):
    """What is drawn over a body that state machines drive.

    Attributes:
        target: the pose that it is driven towards, unless it is limp or exact.
        contacts: (n, 4), each one's place, and the share of the body's weight that it bears.
        grips: (n, 3).
    """

    target: Pose | None
    centre: Floats
    contacts: Floats
    grips: Floats


class ActorFrame(NamedTuple):
    """
    Attributes:
        pose: on the stage. `origin` is where the actor's own origin is there.
        cursors: for each of its spaces; and under `PAD`, a scene's mouse.
        travels: whether its layout or its take carries it over the floor.
        doing: a few words, if there is something to say.
        route: (n, 3), the floor path that it follows, or the way that it is steered.
        controls, held: a scene's set of controls, and the keys that are down.
        gait: the one that steering uses, and its style, as they were asked for.
    """

    actor: Actor
    pose: Pose
    origin: Floats
    cursors: Cursors = {}  # noqa: RUF012 (never changed)
    weights: Mapping[str, Floats] = {}
    travels: bool = False
    doing: str = ""
    route: Floats | None = None
    controls: str | None = None
    held: Sequence[str] = ()
    forces: Forces | None = None
    gait: tuple[str, float | None] = ("", None)


class Frame(NamedTuple):
    """Nothing in it changes afterwards, so an output may keep it.

    Attributes:
        time: seconds since the stage was set.
        loose: where the props and ropes are.
        tugs: (n, 2, 3), from each spot that is being pulled to its goal.
    """

    time: float
    actors: Mapping[str, ActorFrame]
    scenery: Scenery
    loose: SceneryState
    tugs: Floats

    def poses(self) -> dict[str, Pose]:
        """By name, as `figures` has the characters."""
        poses = {name: each.pose for name, each in self.actors.items()}
        figure = figure_of(self.scenery)
        return poses | ({SCENERY: figure.pose(self.loose)} if figure else {})

    def prop_corners(self, index: int) -> Floats:
        """(8, 3), where it now is."""
        state, half = self.loose.props[index], self.scenery.props[index].size / 2
        return state[:3] + quaternions.rotate(state[3:7], box_corners(np.array([-half, half])))


# The scenery's key among actors' names, none of which is empty.
SCENERY = ""
# Among spaces' names: the square, from -1 to 1, that is a scene's mouse or steers through clips.
PAD = "\0pad"


def visible(actor: Actor) -> Character:
    """Its character, without the vertices of its hidden parts, unless that would leave none."""
    hidden = (
        actor.character.mesh.objects.keys() & actor.hidden_names("part") if actor.hidden else ()
    )
    return _without(actor.character, frozenset(hidden)) if hidden else actor.character


@lru_cache(maxsize=MOST_ACTORS)
def _without(character: Character, parts: frozenset[str]) -> Character:
    mesh = character.mesh.without(parts)
    return replace(character, mesh=mesh.compacted() if mesh.parts else mesh)


def figures(actors: Iterable[Actor], scenery: Scenery) -> dict[str, Character]:
    """All that there is to draw or export: each actor's character, and then any scenery as one."""
    figure = figure_of(scenery)
    characters = {actor.name: actor.character for actor in actors}
    return characters | ({SCENERY: figure.character} if figure else {})
