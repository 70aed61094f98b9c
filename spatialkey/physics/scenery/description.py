"""What stands on a stage's floor: terrain, props, bars and ropes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.gravity import GRAVITY

MOST_PROPS = 200
_ROPE_SEGMENT = 0.2  # Metres.
_MOST_SEGMENTS = 40
_DENSITY = 120.0  # Of a prop that is given no mass, kg / m^3.

PropKind = Literal["loose", "fixed", "pool"]
Colour = tuple[int, int, int]  # sRGB.
USUAL_COLOURS = {"loose": (224, 160, 80), "fixed": (143, 155, 184), "pool": (47, 127, 193)}


@dataclass(frozen=True, eq=False)
class Terrain:
    """Solid ground from the floor up to a line, as wide as `width` along Z.

    Attributes:
        top: (points, 2), x and y, from left to right.
        friction: times the scene's.
    """

    top: Floats
    width: float
    friction: float
    colour: Colour


@dataclass(frozen=True, eq=False)
class Prop:
    """A box or a ball. `size` is (3,), its sides or its diameter, and `place` its centre.

    A pool is fixed, and no planned step lands in it.
    """

    is_ball: bool
    size: Floats
    place: Floats
    mass: float
    colour: Colour
    name: str = "prop"
    hidden: bool = False
    kind: PropKind = "loose"


@dataclass(frozen=True, eq=False)
class Bars:
    """A row of rungs along Z, to grasp. Nothing collides with them. `places` is (bars, 2)."""

    places: Floats
    width: float
    colour: Colour


@dataclass(frozen=True, eq=False)
class Rope:
    """It hangs from (3,) `top`, swings about Z, and collides with nothing."""

    top: Floats
    length: float
    mass: float
    colour: Colour

    @property
    def segments(self) -> int:
        return int(np.clip(round(self.length / _ROPE_SEGMENT), 1, _MOST_SEGMENTS))

    def knots(self, angles: Floats) -> Floats:
        """(segments + 1, 3): the ends of its segments, given each one's angle from the last."""
        turns, step = np.cumsum(angles), self.length / self.segments
        along = step * np.column_stack([np.sin(turns), -np.cos(turns), 0 * turns])
        return self.top + np.vstack([np.zeros(3), np.cumsum(along, axis=0)])


@dataclass(frozen=True, eq=False)
class Scenery:
    terrain: tuple[Terrain, ...] = ()
    props: tuple[Prop, ...] = ()
    bars: tuple[Bars, ...] = ()
    ropes: tuple[Rope, ...] = ()
    gravity: float = GRAVITY
    friction: float = 1.0

    @cached_property
    def prop_numbers(self) -> Mapping[str | None, int]:
        """Each prop's place in `props`, by its name."""
        return {prop.name: number for number, prop in enumerate(self.props)}

    @property
    def is_bare(self) -> bool:
        return not (self.terrain or self.props or self.bars or self.ropes)

    @property
    def is_set_dressing(self) -> bool:
        """Whether it is fixed props alone, which matter only to a simulated body."""
        loose = any(prop.kind == "loose" for prop in self.props)
        return not (self.terrain or loose or self.bars or self.ropes)

    def ground(self, x: float, z: float = 0.0) -> float:
        """The height of the terrain, or of the floor, at a place."""
        under = (t for t in self.terrain if abs(z) <= t.width / 2)
        heights = (np.interp(x, t.top[:, 0], t.top[:, 1], left=0, right=0) for t in under)
        return float(max(heights, default=0.0))


@dataclass(frozen=True, eq=False)
class SceneryState:
    """
    Attributes:
        props: (props, 13): place, rotation, velocity and spin.
        ropes: for each, (2, segments): the angles and their speeds.
    """

    props: Floats
    ropes: tuple[Floats, ...]


def usual_mass(size: Floats, is_ball: bool) -> float:
    """Kilograms, for a prop of this (3,) size."""
    return min(max(_DENSITY * float(size.prod()) * (np.pi / 6) ** is_ball, 1e-3), 1e4)


def at_rest(scenery: Scenery) -> SceneryState:
    props = np.zeros((len(scenery.props), 13))
    props[:, :3], props[:, 6] = np.reshape([prop.place for prop in scenery.props], (-1, 3)), 1
    return SceneryState(props, tuple(np.zeros((2, rope.segments)) for rope in scenery.ropes))
