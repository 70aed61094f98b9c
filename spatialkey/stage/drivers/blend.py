"""The driver that performs a layout."""

from collections import deque

from spatialkey.character.pose import Pose
from spatialkey.motion.lag import KEPT_STEPS
from spatialkey.stage.actor import Actor, origin_of
from spatialkey.stage.blending import Blending
from spatialkey.stage.drivers.posing import PoseDriver
from spatialkey.stage.frame import ActorFrame
from spatialkey.stage.inputs import Inputs


class BlendDriver(PoseDriver):
    """While nothing about it has a memory, a pose is worked out only when it is asked for."""

    def __init__(self, actor: Actor, shared: bool, first: Inputs) -> None:
        self.blending = Blending(actor, origin_of(actor, shared), first)
        self._put_off: deque[tuple[Inputs, float]] = deque(maxlen=KEPT_STEPS)
        self._unseen = False
        super().__init__(actor, shared, self.blending.pose, first.edits.pins)

    def step(self, inputs: Inputs, dt: float) -> None:
        if self.is_exact and self.blending.forgets(inputs):
            self._put_off.append((inputs, dt))
            self._unseen = True
        else:
            self._catch_up()
            super().step(inputs, dt)

    def pose(self) -> Pose:
        if self._unseen:
            self._unseen, (inputs, _) = False, self._put_off[-1]
            self.follow(self.blending.glance(inputs), inputs)
        return super().pose()

    def _catch_up(self) -> None:
        """Make the latest steps that were put off, which are all that a later one can need."""
        self._unseen = False
        while self._put_off:
            super().step(*self._put_off.popleft())

    def save(self) -> object:
        self._catch_up()
        return super().save()

    def next_pose(self, inputs: Inputs, dt: float) -> Pose:
        return self.blending.step(inputs, dt)

    def blended(self) -> Pose | None:
        exact = self.body.pose() is self.target and not self.actor.physics.lags
        return None if exact else self.blending.intended

    @property
    def memory(self) -> Blending:
        return self.blending

    def recall(self, memory: Blending) -> None:
        self.blending, self._unseen = memory, False
        self._put_off.clear()

    def configure(self, actor: Actor) -> None:
        self._catch_up()
        super().configure(actor)
        self.blending.configure(actor)

    def frame(self, detail: bool) -> ActorFrame:
        pose, blending = self.pose(), self.blending
        return ActorFrame(
            self.actor,
            pose,
            self.origin,
            blending.cursors,
            blending.weights,
            blending.travels,
        )
