"""The driver that performs a layout."""

from spatialkey.character.pose import Pose
from spatialkey.stage.actor import Actor, origin_of
from spatialkey.stage.blending import Blending
from spatialkey.stage.drivers.posing import PoseDriver
from spatialkey.stage.frame import ActorFrame
from spatialkey.stage.inputs import Inputs


class BlendDriver(PoseDriver):
    def __init__(self, actor: Actor, shared: bool, first: Inputs) -> None:
        self.blending = Blending(actor, origin_of(actor, shared), first)
        super().__init__(actor, shared, self.blending.pose, first.edits.pins)

    def next_pose(self, inputs: Inputs, dt: float) -> Pose:
        return self.blending.step(inputs, dt)

    def blended(self) -> Pose | None:
        exact = self.body.pose() is self.target and not self.actor.physics.lags
        return None if exact else self.blending.intended

    @property
    def memory(self) -> Blending:
        return self.blending

    def recall(self, memory: Blending) -> None:
        self.blending = memory

    def configure(self, actor: Actor) -> None:
        super().configure(actor)
        self.blending.configure(actor)

    def frame(self, detail: bool) -> ActorFrame:
        blending = self.blending
        return ActorFrame(
            self.actor,
            self.pose(),
            self.origin,
            blending.cursors,
            blending.weights,
            blending.travels,
        )
