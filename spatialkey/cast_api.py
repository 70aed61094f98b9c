"""The public face of a cast."""

import os
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from spatialkey.api import Character, FileName, Pose
from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError
from spatialkey.control.space import as_position
from spatialkey.formats.cast_file import load_roles
from spatialkey.stage import cast as _cast
from spatialkey.stage.cast_members import Joiner, Live
from spatialkey.stage.transition_takes import open_motions

_LONGEST_STEP = 3600


class Cast:
    """Characters on one stage. Made by `load_cast`. `who` is by default the first that can."""

    def __init__(self, cast: _cast.Cast) -> None:
        self._cast = cast

    @property
    def characters(self) -> dict[str, Character]:
        return {name: Character(member.character) for name, member in self._cast.members.items()}

    def trigger(self, transition: str, *, who: str | None = None) -> None:
        """Start a transition: by default for every member that has one of this name."""
        self._cast.trigger(transition, who)

    def steer(self, velocity: ArrayLike, *, who: str | None = None) -> None:
        """Travel along the motion graph at x and z metres a second, as nearly as it allows."""
        self._cast.find(Joiner, who).steer(_pairs(velocity, 1, "a velocity is x and z"))

    def follow(self, points: ArrayLike, *, who: str | None = None) -> None:
        """Travel along the motion graph through points x, z on the floor, and stay at the last."""
        self._cast.find(Joiner, who).follow(_pairs(points, 2, "a floor path is a list of x and z"))

    def move(self, cursor: ArrayLike, *, who: str | None = None, space: str | None = None) -> None:
        """Move the cursor of a live layout: by default its first space's."""
        self._cast.find(Live, who).move(as_position(cursor), space)

    def step(self, seconds: float) -> dict[str, Pose]:
        """Play on, and give each member's pose on the stage."""
        if not 0 <= seconds <= _LONGEST_STEP:
            raise SpatialkeyError(f"a step is from 0 to {_LONGEST_STEP} seconds, not {seconds}")
        self._cast.step(seconds)
        return {name: member.pose for name, member in self._cast.members.items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cast.close()


def load_cast(*files: FileName) -> Cast:
    """From transitions files, layouts and cast files."""
    return Cast(_cast.Cast(load_roles([os.fspath(file) for file in files], open_motions)))


def _pairs(values: ArrayLike, dimensions: int, rule: str) -> Floats:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise SpatialkeyError(rule) from None
    if array.ndim != dimensions or array.shape[-1] != 2:
        raise SpatialkeyError(rule)
    return array
