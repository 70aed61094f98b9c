"""A project: the stage as it is now, and its takes."""

from dataclasses import dataclass, field, replace

from spatialkey.base.errors import unknown
from spatialkey.base.names import require_unique, unused_name
from spatialkey.control.layout import Layout
from spatialkey.control.ready.spares import spare_props
from spatialkey.control.space import Extra
from spatialkey.motion.settings import NEW_SETTINGS
from spatialkey.physics.scenery.description import Scenery
from spatialkey.stage.actor import Actor
from spatialkey.stage.cameras import AnyCamera, SavedCamera, all_cameras, camera_named
from spatialkey.stage.performance import Performance
from spatialkey.stage.take import BARE, Take, require_actors


@dataclass(frozen=True, eq=False)
class Project:
    """All that a layout file or a stage file holds."""

    actors: tuple[Actor, ...]
    scenery: Scenery = BARE
    takes: tuple[Take, ...] = ()
    extra: Extra = field(default_factory=dict)
    cameras: tuple[SavedCamera, ...] = ()

    def __post_init__(self) -> None:
        require_actors(self.actors)
        require_unique("takes", self.take_names)
        require_unique("cameras", (camera.name for camera in self.cameras))

    @classmethod
    def of(cls, layout: Layout, name: str | None = None) -> "Project":
        """A new layout, alone on the stage."""
        name = name or layout.character.file.stem.strip() or "actor"
        return cls((Actor(name, layout, NEW_SETTINGS),))

    @classmethod
    def ready(cls, layout: Layout, name: str | None = None) -> "Project":
        """As `of`, for a bare character's layout: each hand holds one thing."""
        actor = cls.of(layout, name).lead
        hidden = frozenset(f"part:{prop}" for prop in spare_props(layout.character))
        return cls((replace(actor, hidden=hidden),))

    @property
    def lead(self) -> Actor:
        return self.actors[0]

    @property
    def layout(self) -> Layout:
        """The first actor's."""
        return self.lead.require_layout()

    @property
    def actor_names(self) -> tuple[str, ...]:
        return tuple(actor.name for actor in self.actors)

    @property
    def take_names(self) -> tuple[str, ...]:
        return tuple(take.name for take in self.takes)

    @property
    def all_cameras(self) -> dict[str, AnyCamera]:
        """By name: those that always exist, and then the saved ones."""
        return all_cameras(self.actor_names, self.cameras)

    def camera(self, name: str) -> AnyCamera:
        return camera_named(name, self.all_cameras)

    def actor(self, name: str) -> Actor:
        for actor in self.actors:
            if actor.name == name:
                return actor
        raise unknown("actor", name, self.actor_names)

    def take(self, name: str) -> Take:
        if name not in self.take_names:
            raise unknown("take", name, self.take_names)
        return self.takes[self.take_names.index(name)]

    def as_shown(self, take: Take) -> Take:
        """With what is hidden now, whatever was when it was recorded."""
        for actor in self.actors:
            if (old := take.performance(actor.name)) and old.actor.hidden != actor.hidden:
                shown = replace(old.actor, hidden=actor.hidden)
                take = take.with_performance(replace(old, actor=shown))
        return take

    def with_actor(self, new: Actor) -> "Project":
        """In place of the one of that name, or as well."""
        return replace(self, actors=tuple({a.name: a for a in (*self.actors, new)}.values()))

    def with_take(self, new: Take) -> "Project":
        """In place of the one of that name, or as well."""
        return replace(self, takes=tuple({t.name: t for t in (*self.takes, new)}.values()))

    def renamed(self, old: str, new: str) -> "Project":
        """With an actor's new name, in the takes and cameras too."""

        def renamed(actor: Actor) -> Actor:
            return replace(actor, name=new) if actor.name == old else actor

        takes = (
            replace(
                take,
                performances=tuple(replace(p, actor=renamed(p.actor)) for p in take.performances),
            )
            for take in self.takes
        )
        cameras = (replace(c, follows=new) if c.follows == old else c for c in self.cameras)
        actors = tuple(map(renamed, self.actors))
        return replace(self, actors=actors, takes=tuple(takes), cameras=tuple(cameras))

    def blank_take(self, name: str = "take") -> Take:
        """Of no length, in which no one does anything."""
        return Take(name, tuple(map(Performance, self.actors)), self.scenery)

    def next_take_name(self) -> str:
        numbers = [name.removeprefix("take ") for name in self.take_names]
        last = max((int(n) for n in numbers if n.isdecimal() and len(n) < 9), default=0)
        return unused_name(f"take {last + 1}", self.take_names)
