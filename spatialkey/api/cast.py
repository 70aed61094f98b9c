"""The public face of a cast."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from spatialkey.api.layout import Character, FileName
from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.step import STEP
from spatialkey.character.pose import Pose
from spatialkey.control.space import as_position
from spatialkey.document.opening import cast_entries
from spatialkey.formats.cast_file import cast_project
from spatialkey.live.remote import cursor_key, find_actor, trigger
from spatialkey.motion.inputs import FOLLOW, GAIT, PACE, STEER, Input
from spatialkey.stage.actor import require_near
from spatialkey.stage.project import Project
from spatialkey.stage.recording import CursorKey
from spatialkey.stage.transport import Transport

_LONGEST_STEP = 3600
_CURSOR_HALF_LIFE = 0.03


class Cast:
    """Characters on one stage. Made by `load_cast`. `who` is by default the first that can."""

    def __init__(self, project: Project) -> None:
        self._transport = transport = Transport(project.actors, project.scenery, patience=math.inf)
        self._goals: dict[CursorKey, Floats] = {}
        self._owed = 0.0
        transport.set_take(next(iter(project.takes), None))
        transport.set(run_on=True)
        transport.play()

    @property
    def characters(self) -> dict[str, Character]:
        return {actor.name: Character(actor.character) for actor in self._transport.actors}

    def trigger(
        self, transition: str, *, who: str | None = None, at: ArrayLike | None = None
    ) -> None:
        """Start a transition: by default for every actor that has one of this name.

        If it has a warp, its joint meets the point `at`.
        """
        trigger(self._transport, transition, who, () if at is None else as_position(at).tolist())

    def gait(self, name: str, *, style: float | None = None, who: str | None = None) -> None:
        """Steer by the clips that have this label, or by this blend space in a style."""
        actor = find_actor(self._transport.actors, who, "repertoire")
        self._transport.send(
            actor.name, Input(GAIT, () if style is None else (float(style),), name)
        )

    def pace(self, speed: float, turn: float = 0.0, *, who: str | None = None) -> None:
        """In a blend space, keep to metres a second, and degrees a second to the left."""
        actor = find_actor(self._transport.actors, who, "repertoire")
        self._transport.send(actor.name, Input(PACE, _pairs((speed, turn), 1, "give two numbers")))

    def steer(self, velocity: ArrayLike, *, who: str | None = None) -> None:
        """Travel along the motion graph at x and z metres a second, as nearly as it allows."""
        actor = find_actor(self._transport.actors, who, "repertoire")
        self._transport.send(actor.name, Input(STEER, _pairs(velocity, 1, "a velocity is x and z")))

    def follow(self, points: ArrayLike, *, who: str | None = None) -> None:
        """Travel along the motion graph through points x, z on the floor, and stay at the last."""
        actor = find_actor(self._transport.actors, who, "repertoire")
        path = _pairs(points, 2, "a floor path is a list of x and z")
        self._transport.send(actor.name, Input(FOLLOW, path))

    def move(self, cursor: ArrayLike, *, who: str | None = None, space: str | None = None) -> None:
        """Move the cursor of a live layout: by default its first space's."""
        require_near(place := as_position(cursor))
        self._transport.touch(key := cursor_key(self._transport, who, space))
        self._goals[key] = place

    def step(self, seconds: float) -> dict[str, Pose]:
        """Play on, and give each actor's pose on the stage."""
        if not 0 <= seconds <= _LONGEST_STEP:
            raise SpatialkeyError(f"a step is from 0 to {_LONGEST_STEP} seconds, not {seconds}")
        transport, kept = self._transport, 0.5 ** (STEP / _CURSOR_HALF_LIFE)
        self._owed += seconds / STEP
        while self._owed > 0.5:
            for key, goal in self._goals.items():
                cursor = transport.controls.cursors[key]
                cursor.move(goal + (cursor.position - goal) * kept)
            transport.tick()
            self._owed -= 1
        return {name: each.pose for name, each in transport.stage.frame().actors.items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.close()


def load_cast(*files: FileName) -> Cast:
    """From transitions files, layouts and cast files."""
    return Cast(cast_project(cast_entries(files)))


def _pairs(values: ArrayLike, dimensions: int, rule: str) -> tuple[float, ...]:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise SpatialkeyError(rule) from None
    if array.ndim != dimensions or array.shape[-1] != 2:
        raise SpatialkeyError(rule)
    return tuple(array.ravel().tolist())
