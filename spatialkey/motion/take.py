"""A take, and the project that keeps takes with their layout."""

from dataclasses import dataclass, field

from spatialkey.base.errors import unknown
from spatialkey.control.layout import Layout
from spatialkey.control.space import Extra, require_unique
from spatialkey.motion.path import CursorPath
from spatialkey.motion.settings import PhysicsSettings


@dataclass(frozen=True, eq=False)
class Event:
    """Something that happened during a take: the physics dials changed to `physics`."""

    time: float
    physics: PhysicsSettings | None = None
    extra: Extra = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Take:
    """A recorded performance. `layout` has the targets as they were when it was performed."""

    name: str
    layout: Layout
    path: CursorPath
    physics: PhysicsSettings = field(default_factory=PhysicsSettings)
    events: tuple[Event, ...] = ()
    extra: Extra = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Project:
    """All that a layout file holds."""

    layout: Layout
    physics: PhysicsSettings = field(default_factory=PhysicsSettings)
    takes: tuple[Take, ...] = ()
    extra: Extra = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_unique("takes", self.take_names)

    @property
    def take_names(self) -> tuple[str, ...]:
        return tuple(take.name for take in self.takes)

    def take(self, name: str) -> Take:
        if name not in self.take_names:
            raise unknown("take", name, self.take_names)
        return self.takes[self.take_names.index(name)]
