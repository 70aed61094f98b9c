"""The stage: actors and scenery in one world. `step` is the only loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spatialkey.base.errors import warn
from spatialkey.base.step import STEP
from spatialkey.behaviour.actions import TransportCommand
from spatialkey.character.pose import Pose
from spatialkey.motion.inputs import DROP, GRAB, PULL, Input, as_point
from spatialkey.physics.scenery.description import Scenery, at_rest
from spatialkey.stage.actor import Actor, has_history, shares_world
from spatialkey.stage.drivers.blend import BlendDriver
from spatialkey.stage.drivers.driver import Driver
from spatialkey.stage.drivers.graph import GraphDriver
from spatialkey.stage.drivers.machine import MachineDriver
from spatialkey.stage.frame import Frame
from spatialkey.stage.inputs import Inputs
from spatialkey.stage.shared_world import SharedWorld, WorldState, groups_that_meet
from spatialkey.stage.take import BARE

# A stage is saved at every multiple of this many steps. PyBullet cannot save its contacts, so a
# shared world is also rebuilt then, whether or not anyone looks back. That makes any replay exact.
CHECKPOINT_STEPS = 240
_NO_INPUTS = Inputs()


def driver_for(actor: Actor, shared: bool, first: Inputs) -> Driver:
    kind = MachineDriver if actor.behaviour else GraphDriver if actor.repertoire else BlendDriver
    return kind(actor, shared, first)


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """All of a stage between two steps."""

    step: int
    drivers: tuple[object, ...]
    worlds: tuple[WorldState, ...]


class Stage:
    """From one checkpoint, the same inputs always give the same steps, bit for bit.

    Args:
        first: by actor, the cursors and so on with which it starts.

    Attributes:
        checkpoint: the latest, if the stage has a history.
        commands: what the last step asked of the timeline.
    """

    def __init__(
        self,
        actors: Sequence[Actor],
        scenery: Scenery = BARE,
        first: Mapping[str, Inputs] | None = None,
    ) -> None:
        self.scenery, self.steps, self.time = scenery, 0, 0.0
        shared, self.has_history = shares_world(actors, scenery), has_history(actors, scenery)
        self.drivers: dict[str, Driver] = {}
        self._at_rest = at_rest(scenery)
        for actor in actors:
            inputs = (first or {}).get(actor.name, _NO_INPUTS)
            actor = replace(actor, physics=inputs.physics) if inputs.physics else actor
            self.drivers[actor.name] = driver_for(actor, shared, inputs)
        self._worlds = [
            SharedWorld({actor.name: self.drivers[actor.name] for actor in group}, scenery)
            for group in groups_that_meet(actors, scenery)
        ]
        self.checkpoint: Checkpoint | None = None
        self.commands: list[TransportCommand] = []
        if self.has_history:
            self._renew()
        self._start = self.checkpoint

    def step(self, inputs: Mapping[str, Inputs], dt: float = STEP) -> None:
        given = [(d, inputs.get(name, _NO_INPUTS)) for name, d in self.drivers.items()]
        self.commands = []
        for world in self._worlds:
            world.around.step, world.around.commands = self.steps, self.commands
        for driver, each in given:
            if each.physics and each.physics != driver.actor.physics:
                driver.configure(replace(driver.actor, physics=each.physics))
            if each.events:
                driver.receive([e for e in each.events if not self._tug(driver.actor.name, e)])
        for driver, each in given:
            if not each.held or self._worlds:
                driver.step(each, dt)
        self.steps, self.time = self.steps + 1, self.time + dt
        if self._worlds and not all(world.simulate() for world in self._worlds):
            self._recover()
        if self.has_history and self.steps % CHECKPOINT_STEPS == 0:
            self._renew()

    def follow(self, actors: Sequence[Actor], scenery: Scenery) -> bool:
        """Go on with other targets or dials. False if more has changed, which needs a new stage."""
        drivers = list(self.drivers.values())
        if scenery is not self.scenery or len(actors) != len(drivers):
            return False
        if shares_world(actors, scenery) != bool(self._worlds):
            return False
        if not all(map(Actor.stands_like, actors, (driver.actor for driver in drivers))):
            return False
        for driver, actor in zip(drivers, actors, strict=True):
            if actor is not driver.actor:
                driver.configure(actor)
        return True

    def releases(self, actor: str) -> list[Input]:
        """The inputs that would let go of all that the actor's earlier ones hold."""
        tugging = any(actor in world.around.tugs for world in self._worlds)
        return self.drivers[actor].releases() + [Input(DROP)] * tugging

    def poses(self) -> dict[str, Pose]:
        """As a frame has them."""
        if self._worlds or not self.scenery.is_bare:
            return self.frame().poses()
        return {name: driver.pose() for name, driver in self.drivers.items()}

    def frame(self, *, detail: bool = False) -> Frame:
        actors = {name: driver.frame(detail) for name, driver in self.drivers.items()}
        loose = self._worlds[0].around.scenery.read() if self._worlds else self._at_rest
        tugs = [
            (t.spot.place(w.world), t.goal) for w in self._worlds for t in w.around.tugs.values()
        ]
        return Frame(self.time, actors, self.scenery, loose, np.array(tugs).reshape(-1, 2, 3))

    def restore(self, saved: Checkpoint) -> None:
        for driver, state in zip(self.drivers.values(), saved.drivers, strict=True):
            driver.restore(state)
        self.steps, self.time, self.checkpoint = saved.step, saved.step * STEP, saved
        for world, bodies in zip(self._worlds, saved.worlds, strict=True):
            world.restore(bodies)

    def close(self) -> None:
        for driver in self.drivers.values():
            driver.close()
        for each in self._worlds:
            each.world.close()

    def _renew(self) -> None:
        drivers = tuple(driver.save() for driver in self.drivers.values())
        self.checkpoint = Checkpoint(self.steps, drivers, tuple(w.save() for w in self._worlds))
        if self._worlds:
            self.restore(self.checkpoint)

    def _recover(self) -> None:
        """Time goes on, with all as at the last checkpoint; if that fails too, as at the start."""
        assert self.checkpoint
        saved, steps = self.checkpoint, self.steps
        warn(
            f"the simulation diverged at {steps * STEP:.2f} s,"
            f" and was put back as it was at {saved.step * STEP:.2f} s"
        )
        self.restore(replace(saved, step=steps))
        self.checkpoint = self._start

    def _tug(self, actor: str, event: Input) -> bool:
        """Says whether the event was part of a tug."""
        if event.name not in (GRAB, PULL, DROP):
            return False
        place = as_point(event.values)
        for world in self._worlds:
            world.pull(actor, place if event.name == PULL else None)
        if event.name == GRAB and self._worlds:
            min(self._worlds, key=lambda world: world.distance(place)).grab(actor, place)
        return True
