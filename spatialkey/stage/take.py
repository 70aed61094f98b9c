"""A take: inputs over time, with the stage as it was."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.names import require_unique
from spatialkey.control.space import Extra
from spatialkey.motion.path import MAX_SECONDS, CursorPath
from spatialkey.physics.scenery.description import Scenery
from spatialkey.stage.actor import MOST_ACTORS, Actor
from spatialkey.stage.performance import Performance

BARE = Scenery()


@dataclass(frozen=True)
class SoundTrack:
    """A sound file, which begins `start` seconds into the take.

    Attributes:
        unproven: the stored fingerprint, or "", if the file is outside its layout's folder and does
            not match. It may then be heard, but not exported.
    """

    file: Path
    start: float = 0.0
    extra: Extra = field(default_factory=dict, compare=False)
    unproven: str | None = None


@dataclass(frozen=True, eq=False)
class Take:
    """
    Attributes:
        performances: one for each actor.
        trim: the seconds at which what is played and exported starts and ends.
        loop: whether that span is closed, so that its last frame leads on to its first.
    """

    name: str
    performances: tuple[Performance, ...]
    scenery: Scenery = BARE
    sound: SoundTrack | None = None
    trim: tuple[float, float] | None = None
    extra: Extra = field(default_factory=dict)
    loop: bool = False

    def __post_init__(self) -> None:
        require_actors(self.actors)
        if self.trim and not 0 <= self.trim[0] < self.trim[1] <= MAX_SECONDS:
            raise SpatialkeyError(f"a trim must start before it ends, from 0 to {MAX_SECONDS} s")

    @classmethod
    def solo(cls, name: str, actor: Actor, path: CursorPath) -> "Take":
        return cls(name, (Performance(actor, path),))

    @cached_property
    def actors(self) -> tuple[Actor, ...]:
        return tuple(each.actor for each in self.performances)

    @property
    def lead(self) -> Performance:
        """The first actor's."""
        return self.performances[0]

    def performance(self, actor: str) -> Performance | None:
        return next((each for each in self.performances if each.actor.name == actor), None)

    @cached_property
    def length(self) -> float:
        """Seconds, before trimming."""
        return max(each.length for each in self.performances)

    @property
    def span(self) -> tuple[float, float]:
        return self.trim or (0.0, self.length)

    @property
    def end(self) -> float:
        """A trim may go on past its last input."""
        return max(self.length, self.span[1])

    @property
    def duration(self) -> float:
        return self.span[1] - self.span[0]

    def with_performance(self, new: Performance) -> "Take":
        """In place of the same actor's, or as well."""
        by_name = {each.actor.name: each for each in (*self.performances, new)}
        return replace(self, performances=tuple(by_name.values()))

    def with_physics(self, **dials: Any) -> "Take":
        """With these settings for all but a scene's characters, from its start to its end."""
        changed = (p if p.actor.behaviour else p.with_physics(**dials) for p in self.performances)
        return replace(self, performances=tuple(changed))

    def restaged(self, actors: Sequence[Actor], scenery: Scenery) -> "Take":
        """With these actors in their places, among this scenery.

        One that has performed keeps the targets and the dials that it had.
        """
        performances = []
        for actor in actors:
            old = self.performance(actor.name)
            if old is None or bool(old.actor.repertoire) != bool(actor.repertoire):
                old = Performance(actor)
            elif old.is_blank and old.actor.layout is not actor.layout:
                names = [space.name for space in actor.spaces]
                cursors = {n: curve for n, curve in old.path.cursors.items() if n in names}
                old = replace(old, actor=actor, path=CursorPath(cursors))
            elif not old.is_blank:
                actor = replace(actor, layout=old.actor.layout, physics=old.actor.physics)
            performances.append(replace(old, actor=actor))
        return replace(self, performances=tuple(performances), scenery=scenery)


def require_actors(actors: Sequence[Actor]) -> None:
    if not 0 < len(actors) <= MOST_ACTORS:
        raise SpatialkeyError(f"a stage has 1 to {MOST_ACTORS} actors, not {len(actors)}")
    require_unique("actors", (actor.name for actor in actors))
