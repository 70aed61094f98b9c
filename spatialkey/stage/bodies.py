"""The body of an actor whose driver gives whole poses."""

from spatialkey.character.character import Character
from spatialkey.character.ik.joint_limits import JointLimits
from spatialkey.character.pose import Pose
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.fitted.shared import SharedBody
from spatialkey.physics.fitted.solo import SoloBody, unavailable
from spatialkey.stage.actor import Actor


class OwnBody:
    """Follows its target exactly, or with physics on, in a world of its own."""

    def __init__(self, character: Character, settings: PhysicsSettings, target: Pose) -> None:
        self._character, self._target = character, target
        self._simulated: SoloBody | None = None
        self._before: Pose | None = None
        self.configure(settings)
        self._before = target

    @property
    def is_simulated(self) -> bool:
        return self._simulated is not None

    def pose(self) -> Pose:
        return self._simulated.pose() if self._simulated else self._target

    def configure(self, settings: PhysicsSettings) -> None:
        """Change mode, parts or dials. A character that cannot be simulated stays in `off`."""
        character = self._character
        if self._simulated is not None:
            self._simulated.configure(settings)
        elif settings.mode == "off" or unavailable(character):
            return
        elif self._before is None:
            self._simulated = SoloBody(character, settings, self._target)
        else:
            self._simulated = SoloBody.taking_over(character, settings, self._before, self._target)

    def aim(self, target: Pose, limits: JointLimits | None = None) -> None:
        """Make a whole step."""
        self._before, self._target = self._target, target
        if self._simulated:
            self._simulated.advance(target, limits)
            if self._simulated.idle:
                self.close()

    def close(self) -> None:
        if self._simulated is not None:
            self._simulated.close()
            self._simulated = None


def body_for(actor: Actor, target: Pose, shared: bool) -> OwnBody | SharedBody:
    kind = SharedBody if shared and not unavailable(actor.character) else OwnBody
    return kind(actor.character, actor.physics, target)
