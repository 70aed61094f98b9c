"""An actor: a character with a place, and what drives it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.immutable import Immutable
from spatialkey.behaviour.scene import Behaviour, Scene
from spatialkey.character.character import Character
from spatialkey.control.layout import Layout
from spatialkey.control.space import Extra, Space
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.motion.transitions.repertoire import Repertoire
from spatialkey.physics.scenery.description import Scenery

MOST_ACTORS = 128
_FARTHEST = 1e4  # Metres.


@dataclass(frozen=True, eq=False)
class Actor(Immutable):
    """It has a layout, a repertoire, or a behaviour; and a behaviour may have a layout under it.

    Attributes:
        place: (3,), of the floor under it. `heading` is degrees about Y, from +Z.
        hidden: what is not drawn: "actor", "part:NAME" and "space:NAME".
    """

    name: str
    layout: Layout | None = None
    physics: PhysicsSettings = field(default_factory=PhysicsSettings)
    repertoire: Repertoire | None = None
    behaviour: Behaviour | None = None
    place: Floats = field(default_factory=lambda: np.zeros(3))
    heading: float = 0.0
    hidden: frozenset[str] = frozenset()
    extra: Extra = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.name.strip():
            raise SpatialkeyError("an actor's name cannot be empty")
        if bool(self.repertoire) == bool(self.layout or self.behaviour):
            raise SpatialkeyError("an actor needs a layout, transitions or a scene")
        require_near(self.place)

    @property
    def character(self) -> Character:
        source = self.layout or self.repertoire or (self.behaviour and self.behaviour.role)
        assert source
        return source.character

    @property
    def spaces(self) -> tuple[Space, ...]:
        return self.layout.spaces if self.layout else ()

    @property
    def scene(self) -> Scene | None:
        return self.behaviour.scene if self.behaviour else None

    @property
    def only_blends(self) -> bool:
        """Whether its cursors say all, so that any moment of a take can be had at once."""
        return not (self.repertoire or self.behaviour)

    @property
    def is_planar(self) -> bool:
        return bool(self.behaviour and self.behaviour.role.rig)

    def hidden_names(self, kind: Literal["part", "space"]) -> set[str]:
        return {each.partition(":")[2] for each in self.hidden if each.startswith(f"{kind}:")}

    def require_layout(self) -> Layout:
        if self.layout is None:
            raise SpatialkeyError(f"{quoted(self.name)} has no layout of targets")
        return self.layout

    def stands_like(self, other: "Actor") -> bool:
        """Whether it differs at most in what can change in mid-step: targets, dials and looks."""
        ours, theirs = (
            (a.name, a.character, a.repertoire, a.behaviour, a.heading, *a.place.tolist())
            for a in (self, other)
        )
        return ours == theirs


def scene_actor(behaviour: Behaviour) -> Actor:
    """As its scene has it."""
    role = behaviour.role
    name = role.name if role.name.strip() else "actor"
    return Actor(name, role.layout, role.physics, None, behaviour, role.place, role.heading)


def require_near(values: ArrayLike) -> None:
    if not (np.abs(values) <= _FARTHEST).all():
        raise SpatialkeyError(f"numbers must be finite, and at most {_FARTHEST:g}")


def shares_world(actors: Iterable[Actor], scenery: Scenery) -> bool:
    """Whether bodies meet. On a bare floor, and with no scene, each is simulated apart.

    Fixed props need no world either, so long as no body could feel them.
    """
    if scenery.is_bare:
        return any(actor.behaviour for actor in actors)
    feels = (not a.only_blends or a.physics.mode != "off" or a.character.floor for a in actors)
    return not scenery.is_set_dressing or any(feels)


def has_history(actors: Sequence[Actor], scenery: Scenery) -> bool:
    """Whether a moment can be reached only by playing up to it."""
    return shares_world(actors, scenery) or not all(actor.only_blends for actor in actors)


def origin_of(actor: Actor, shared: bool) -> Floats:
    """(3,): where its own origin is on the stage. A shared world's floor is at y = 0."""
    return actor.place - [0, actor.character.floor * shared, 0]


def require_targets(actor: Actor) -> None:
    if actor.only_blends and not any(space.targets for space in actor.spaces):
        raise SpatialkeyError("the layout has no targets, so there is nothing to blend")


def on_stage(points: Floats, origin: Floats, heading: float) -> Floats:
    """(..., 3) points of an actor's own frame, given its origin and its degrees of heading."""
    if heading:
        points = quaternions.rotate(quaternions.from_rotvec([0, np.radians(heading), 0]), points)
    return points + origin
