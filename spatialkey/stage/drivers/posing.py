"""The base of drivers that give a whole pose at each step."""

from abc import abstractmethod
from copy import deepcopy
from typing import Any

from spatialkey.character.pose import Pose
from spatialkey.physics.fitted.shared import SharedBody
from spatialkey.physics.scenery.description import at_rest
from spatialkey.stage.actor import Actor
from spatialkey.stage.bodies import OwnBody, body_for
from spatialkey.stage.carrying import Carrying
from spatialkey.stage.drivers.driver import Driver, Surroundings
from spatialkey.stage.finish import Finish
from spatialkey.stage.inputs import HeldPins, Inputs
from spatialkey.stage.pinning import anchors_of, pinned
from spatialkey.stage.take import BARE


class PoseDriver(Driver):
    """A subclass says what the next pose is, and what it must remember. This has the body."""

    _shown: Pose | None

    def __init__(self, actor: Actor, shared: bool, first: Pose, pins: HeldPins = ()) -> None:
        super().__init__(actor, shared)
        self._pins, self._hands = pins, Carrying()
        self.target, self.body = first, body_for(actor, first, shared)
        self.world_body = self.body if isinstance(self.body, SharedBody) else None
        self._finish, self._shown = Finish(actor), None
        self._end_step()

    @abstractmethod
    def next_pose(self, inputs: Inputs, dt: float) -> Pose:
        """The target, on the stage."""

    @property
    @abstractmethod
    def memory(self) -> Any:
        """What `next_pose` changes. A checkpoint is a deep copy of it."""

    @abstractmethod
    def recall(self, memory: Any) -> None: ...

    def blended(self) -> Pose | None:
        """As `Finish` takes it."""
        return None

    @property
    def is_exact(self) -> bool:
        """Whether what is shown follows from the target alone."""
        unsimulated = isinstance(self.body, OwnBody) and not self.body.is_simulated
        return unsimulated and self.around is None and not self._finish.swings

    def step(self, inputs: Inputs, dt: float) -> None:
        self.follow(self.next_pose(inputs, dt), inputs)
        if self.around and (inputs.edits.carries or self._hands.holding):
            self._hands.prepare(inputs, self.around.scenery, self.world_body)

    def follow(self, target: Pose, inputs: Inputs) -> None:
        self.target, self._pins, layout = target, inputs.edits.pins, self.actor.layout
        self.body.aim(self.target, layout.limits if layout else None)
        if self.world_body is None:
            self._end_step()

    def feel(self) -> None:
        if self.world_body is not None:
            self._end_step()
        if self.around and self._hands.holding:
            self._hands.carry(self.actor.character, self.pose(), self.around.scenery)

    def pose(self) -> Pose:
        if self._shown is None:
            self._shown = self._finish(self.body.pose(), self.target, self.blended(), self._pinned)
        return self._shown

    def _pinned(self, pose: Pose) -> Pose:
        if not self._pins:
            return pose
        scenery, props = BARE, at_rest(BARE).props
        if self.around and any(pin.prop for pin, _ in self._pins):
            scenery, props = self.around.scenery.description, self.around.scenery.read().props
        anchors = anchors_of(self.actor, self.origin, scenery, props)
        return pinned(self.actor.character, pose, self._pins, anchors)

    def enter(self, around: Surroundings) -> None:
        super().enter(around)
        self._hands.passed.clear()

    def configure(self, actor: Actor) -> None:
        if actor.physics != self.actor.physics:
            self.body.configure(actor.physics)
        self.actor = actor
        self._finish.configure(actor)

    def save(self) -> object:
        return (
            self.actor,
            self.target,
            self.pose(),
            deepcopy((self.memory, self._finish, self._hands)),
        )

    def restore(self, state: Any) -> None:
        """A body with a world of its own cannot be saved, so it starts still on its target."""
        self.actor, self.target, self._shown, memories = state
        memory, self._finish, self._hands = deepcopy(memories)
        self.recall(memory)
        if isinstance(self.body, OwnBody):
            self.close()
            self.body = OwnBody(self.actor.character, self.actor.physics, self.target)

    def close(self) -> None:
        if isinstance(self.body, OwnBody):
            self.body.close()

    def _end_step(self) -> None:
        self._shown = None
        if self._finish.swings:
            self.pose()
