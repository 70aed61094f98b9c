"""A scene, as its file describes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.immutable import Immutable
from spatialkey.behaviour.actions import Action, Machine, Program, TransportCommand, Wait
from spatialkey.character.character import Character
from spatialkey.character.clip import Clip
from spatialkey.control.layout import Layout
from spatialkey.control.weights import Weights
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.planar.rig import PlanarRig
from spatialkey.physics.scenery.description import Scenery

SLOWEST = 80.0


@dataclass(frozen=True, eq=False)
class Role(Immutable):
    """A character in a scene. It is planar if it has a `rig`, and otherwise has a fitted body.

    Attributes:
        place: (3,), of the floor under it.
        pitch: of a planar body, radians. `heading` is a fitted one's, in degrees.
        angles: (channels,), at the start.
        layout, clip: what a fitted body performs, under its target angles.
        start: runs as the scene begins.
        scale: how much larger it is than the character that the scene was written for.
    """

    name: str
    character: Character
    rig: PlanarRig | None
    place: Floats
    pitch: float
    heading: float
    angles: Floats
    physics: PhysicsSettings
    layout: Layout | None = None
    clip: Clip | None = None
    mass: float | None = None
    start: Program = ()
    machines: Mapping[str, Machine] = field(default_factory=dict)
    scale: float = 1.0


@dataclass(frozen=True, eq=False)
class Button(Immutable):
    press: Program
    release: Program = ()

    @property
    def transports(self) -> bool:
        """Whether it acts on the timeline alone, and so is no part of what is recorded."""
        return all(isinstance(action, TransportCommand) for action in self.press + self.release)


@dataclass(frozen=True, eq=False)
class Axis(Immutable):
    """One number of an input, which takes (2, n) channels from `low` at -1 to `high` at 1.

    If it is `relative`, its changes are added to the targets as they are.
    """

    component: int
    channels: Ints
    low: Floats
    high: Floats
    relative: bool


@dataclass(frozen=True, eq=False)
class Blend(Immutable):
    """Poses placed in the input's own space, and blended as a layout's targets are.

    Attributes:
        places: (targets, 3), and `values` is (targets, n).
        phase: radians by which the cursor is first turned about the middle.
    """

    names: tuple[str, ...]
    places: Floats
    weights: Weights
    channels: Ints
    values: Floats
    phase: float


@dataclass(frozen=True, eq=False)
class Cursor(Immutable):
    """The cursor of a space of the role's layout: `centre` + the input's values @ `axes`."""

    space: str
    centre: Floats
    axes: Floats


@dataclass(frozen=True, eq=False)
class Binding(Immutable):
    """
    Attributes:
        controls: the sets of controls that it is part of; if none, all.
        role: an index.
    """

    inputs: tuple[str, ...]
    says: str
    controls: tuple[str, ...]
    role: int
    does: Button | Axis | Blend | Cursor


@dataclass(frozen=True, eq=False)
class Scene(Immutable):
    """
    Attributes:
        files: the scene's own, first, and all else that it was read from.
        texts: of its own file and those that it includes, as they were read.
        controls: the names of its sets of controls. The first is in force at the start.
        checkpoint_every: seconds, or 0.
        demos: input files, by name.
    """

    title: str
    about: str
    files: tuple[Path, ...]
    texts: tuple[str, ...]
    roles: tuple[Role, ...]
    scenery: Scenery
    bindings: tuple[Binding, ...]
    controls: tuple[str, ...] = ()
    checkpoint_every: float = 0.0
    seed: int = 0
    demos: Mapping[str, Path] = field(default_factory=dict)

    @cached_property
    def _machines(self) -> list[Machine]:
        return [machine for role in self.roles for machine in role.machines.values()]

    @cached_property
    def _actions(self) -> list[Action]:
        buttons = [binding.does for binding in self.bindings if isinstance(binding.does, Button)]
        programs = (
            *(role.start for role in self.roles),
            *(state.program for machine in self._machines for state in machine.states.values()),
            *(button.press + button.release for button in buttons),
        )
        return [action for program in programs for action in program]

    @cached_property
    def awaited(self) -> frozenset[str]:
        """The inputs that conditions ask about."""
        states = [state for machine in self._machines for state in machine.states.values()]
        conditions = (
            *(each for machine in self._machines for each in machine.when + machine.unless),
            *(condition for state in states for condition, _ in state.exits),
            *(action.until for action in self._actions if isinstance(action, Wait)),
        )
        return frozenset(condition.key for condition in conditions if condition.key)

    @cached_property
    def inputs(self) -> frozenset[str]:
        """All that it uses, in any set of controls."""
        return self.awaited.union(*(binding.inputs for binding in self.bindings))

    @property
    def commands_the_timeline(self) -> bool:
        return any(isinstance(action, TransportCommand) for action in self._actions)

    def bound(self, controls: str | None) -> list[Binding]:
        return [b for b in self.bindings if not b.controls or controls in b.controls]

    def listens_to(self, name: str, controls: str | None) -> bool:
        """Whether a binding or a machine may use this input."""
        return name in self.awaited or any(name in each.inputs for each in self.bound(controls))


class Behaviour(NamedTuple):
    """One character's part in a scene. `number` counts the scene's roles."""

    scene: Scene
    number: int

    @property
    def role(self) -> Role:
        return self.scene.roles[self.number]
