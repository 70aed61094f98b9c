"""The driver that runs a scene's bindings and state machines."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from spatialkey.base.arrays import Bools, Floats
from spatialkey.base.gravity import GRAVITY
from spatialkey.base.step import STEP
from spatialkey.behaviour import actions as do
from spatialkey.behaviour.actions import TransportCommand
from spatialkey.behaviour.bindings import Bindings
from spatialkey.behaviour.footwork import step_feet
from spatialkey.behaviour.interpreter import Interpreter
from spatialkey.behaviour.limbs import Grips, Limbs
from spatialkey.behaviour.linkage.fitted import FittedLinkage
from spatialkey.behaviour.linkage.planar import PlanarLinkage
from spatialkey.behaviour.linkage.protocol import Linkage
from spatialkey.behaviour.scene import Button
from spatialkey.behaviour.senses import Senses
from spatialkey.character.pose import Pose
from spatialkey.control.layout import Cursors
from spatialkey.motion.inputs import Input, is_down
from spatialkey.physics.scenery.relief import relief_of
from spatialkey.physics.spots import shove
from spatialkey.physics.world import Contact
from spatialkey.stage.actor import Actor
from spatialkey.stage.blending import Blending, stood
from spatialkey.stage.drivers.driver import Driver, Surroundings
from spatialkey.stage.finish import Finish
from spatialkey.stage.frame import PAD, ActorFrame, Forces
from spatialkey.stage.inputs import Inputs

_X = do.SIGNALS.index("x")


@dataclass
class _Memory:
    """
    Attributes:
        bindings: heeded only in the first of the scene's characters that is on the stage.
        blending: of its layout, if it has one. `given` has the cursors that it was last given.
        touching, contacts: what it felt at the end of the last step.
    """

    interpreter: Interpreter
    bindings: Bindings
    blending: Blending | None
    given: Cursors
    touching: Bools
    finish: Finish
    contacts: list[Contact] = field(default_factory=list)


class MachineDriver(Driver):
    """The characters of one scene all hear each other's inputs."""

    around: Surroundings
    limbs: Limbs

    def __init__(self, actor: Actor, shared: bool, first: Inputs) -> None:
        super().__init__(actor, shared)
        assert actor.behaviour
        (scene, self._number), role = actor.behaviour, actor.behaviour.role
        self._role, self._arrived = role, list[Input]()
        blending = Blending(actor, self.origin, first) if actor.layout else None
        self._stance = self._stood(role.character.stance)
        self.body: Linkage = (
            PlanarLinkage(role, role.rig, actor.place)
            if role.rig
            else FittedLinkage(
                role, actor.physics, self._clip(0.0) if role.clip or not blending else blending.pose
            )
        )
        self.world_body = self.body
        self.now = _Memory(
            Interpreter(role, scene.seed + self._number),
            Bindings(scene, next(iter(scene.controls), None)),
            blending,
            first.cursors,
            np.zeros(len(self.body.masses), dtype=bool),
            Finish(actor),
        )
        self._shown: Pose | None = None
        self.now.interpreter.drive.cursors.update(first.cursors)
        self._grips: Grips = {}

    @property
    def bindings(self) -> Bindings:
        return self._company[0].now.bindings

    def signals(self, side: int) -> Floats:
        """As `actions.SIGNALS` lists them."""
        own = self.body.signals(side)
        return np.append(own, self._ground.to_edge(own[_X]))

    def pose(self) -> Pose:
        if self.actor.is_planar:
            return self.body.pose()
        if self._shown is None:
            target = self.body.target()
            self._shown = self.now.finish(self.body.pose(), target, target)
        return self._shown

    def configure(self, actor: Actor) -> None:
        """Its mode and dials are its machines' to set."""
        self.actor = actor
        self.now.finish.configure(actor)
        if self.now.blending:
            self.now.blending.configure(actor)

    def save(self) -> object:
        shown = None if self.actor.is_planar else self.pose()
        return deepcopy(self.now), self.limbs.grips, shown

    def restore(self, state: Any) -> None:
        now, self._grips, self._shown = state
        self.now = deepcopy(now)

    def enter(self, around: Surroundings) -> None:
        self.around, drivers = around, around.drivers.values()
        self._ground = relief_of(around.scenery.description, float(self.actor.place[2]))
        self.limbs = Limbs(self.body, around.world, around.scenery, self._grips)
        self._company = [
            d for d in drivers if isinstance(d, MachineDriver) and d.actor.scene is self.actor.scene
        ]

    def commands(self, event: Input) -> list[TransportCommand] | None:
        bindings = self.bindings
        uses = [b.does for b in bindings.scene.bound(bindings.controls) if event.name in b.inputs]
        buttons = [use for use in uses if isinstance(use, Button) and use.transports]
        if not uses or len(buttons) < len(uses):
            return None
        programs = (each.press if is_down(event.values) else each.release for each in buttons)
        return [a for program in programs for a in program if isinstance(a, TransportCommand)]

    def releases(self) -> list[Input]:
        return [Input(key, (0.0,)) for key in self.bindings.held]

    def receive(self, events: Sequence[Input]) -> None:
        self._company[0]._arrived += events

    def step(self, inputs: Inputs, dt: float) -> None:
        now, step, bindings = self.now, self.around.step, self.bindings
        interpreter, time = now.interpreter, step * STEP
        if self is self._company[0]:
            roles = {each._number: each.now.interpreter for each in self._company}
            bindings.receive(step, self._arrived, roles)
            self._arrived = []
        senses = Senses(
            now.touching, self.limbs.holding, bindings.pressed, self.signals, bindings.controls
        )
        side = interpreter.side
        interpreter.think(time, senses)
        if interpreter.side != side:
            bindings.follow_swap(self._number, interpreter)
        while interpreter.passed_on:
            self._do(interpreter.passed_on.pop(0))
        self.limbs.step(interpreter, time, bindings.mouse)
        if interpreter.footwork and isinstance(self.body, PlanarLinkage):
            step_feet(interpreter, self.body.state, self._ground, self.around.gravity, time)
        interpreter.pushes = {k: p for k, p in interpreter.pushes.items() if p[1] > time + STEP / 2}
        self.body.aim(interpreter.angles(senses), interpreter.drive, self._performed(inputs, time))

    def push(self) -> None:
        self.body.push()
        for link, (force, _) in self.now.interpreter.pushes.items():
            shove(self.around.world, self.body.id, self.body.first_link + link, force)

    def feel(self) -> None:
        now = self.now
        now.contacts = self.around.world.contacts(self.body.id)
        now.touching = np.zeros(len(now.touching), dtype=bool)
        for contact in now.contacts:
            now.touching[contact.link - self.body.first_link] = True
        self._shown = None
        if now.finish.swings:
            self.pose()

    def frame(self, detail: bool) -> ActorFrame:
        blending, bindings = self.now.blending, self.bindings
        return ActorFrame(
            self.actor,
            self.pose(),
            self.origin,
            (blending.cursors if blending else {}) | {PAD: np.append(bindings.mouse, 0)},
            blending.weights if blending else {},
            bool(blending and blending.travels),
            controls=bindings.controls,
            held=bindings.held,
            forces=self._forces() if detail else None,
        )

    def _forces(self) -> Forces:
        now, weight = self.now, self.body.masses.sum() * GRAVITY
        driven = now.interpreter.drive.mode.mode not in ("off", "ragdoll")
        return Forces(
            self.body.target() if driven else None,
            self.body.centre(),
            np.reshape([(*each.place, each.force / weight) for each in now.contacts], (-1, 4)),
            np.reshape([self.limbs.tip(link) for link in self.limbs.grips], (-1, 3)),
        )

    def _performed(self, inputs: Inputs, time: float) -> Pose:
        """What is under its target angles. A cursor is where it was last moved to, by anyone."""
        now, cursors = self.now, self.now.interpreter.drive.cursors
        if now.blending is None or self._role.clip:
            return self._clip(time)
        for space, cursor in inputs.cursors.items():
            if not np.array_equal(cursor, now.given.get(space, ())):
                cursors[space] = cursor
        now.given = inputs.cursors
        return now.blending.step(inputs._replace(cursors=dict(cursors)))

    def _clip(self, time: float) -> Pose:
        if not (clip := self._role.clip):
            return self._stance
        return self._stood(clip.sample(time % clip.duration if clip.duration else 0.0))

    def _stood(self, pose: Pose) -> Pose:
        return stood(self._role.character, pose, self.origin, np.radians(self.actor.heading))

    def _do(self, action: do.SceneAction) -> None:
        around = self.around
        if isinstance(action, do.SetWorld):
            setattr(around, action.name, action.value)
            around.world.set_gravity(around.gravity)
            around.scenery.set_friction(around.friction)
        elif isinstance(action, do.SwitchControls):
            self.bindings.controls = action.name
        elif isinstance(action, do.Gesture):
            self.bindings.gesture = action, around.step + 1
        else:
            around.commands.append(action)
