"""Hiding a jump in the blend behind an offset that dies away."""

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Ints
from spatialkey.character.pose import Pose

_HALF_LIFE = 0.06
_GONE = 1e-4
_SMALLEST_JUMP = np.radians(20)
# Away from where rotations cancel, a joint turns under this many radians for each unit of weight.
_STEEPEST = 5.0


class Fade:
    """Passes poses through unchanged, except just after a jump."""

    def __init__(self, pose: Pose) -> None:
        self._last = self._shown = pose
        self._offset: Pose | None = None
        self._strength = 0.0

    @property
    def is_over(self) -> bool:
        return self._strength <= _GONE

    def step(self, pose: Pose, weight_change: float | None, rings: Ints, dt: float) -> Pose:
        """
        Args:
            weight_change: the sum of the absolute changes in the weights since the last step, or
                None if the targets themselves changed, when any sudden change is a jump.
            rings: the only joints that can jump otherwise, at the middle of their ring.
        """
        if self._jumped(pose, weight_change, rings):
            shown = self._shown
            self._strength = 1.0
            self._offset = Pose(
                quaternions.multiply(shown.rotations, quaternions.inverse(pose.rotations)),
                shown.translations - pose.translations,
                shown.scales - pose.scales,
                shown.morphs - pose.morphs,
            )
        self._last = pose
        self._strength *= 0.5 ** (dt / _HALF_LIFE)
        if (offset := self._offset) is not None and (strength := self._strength) > _GONE:
            turn = quaternions.from_rotvec(quaternions.to_rotvec(offset.rotations) * strength)
            pose = Pose(
                quaternions.multiply(turn, pose.rotations),
                pose.translations + offset.translations * strength,
                pose.scales + offset.scales * strength,
                pose.morphs + offset.morphs * strength,
            )
        self._shown = pose
        return pose

    def _jumped(self, pose: Pose, weight_change: float | None, rings: Ints) -> bool:
        last = self._last
        if weight_change is None:
            turns = quaternions.angle_between(pose.rotations, last.rotations)
            morphs = np.abs(pose.morphs - last.morphs)
            return bool(turns.max(initial=0) > _SMALLEST_JUMP or morphs.max(initial=0) > 0.2)
        if not rings.size:
            return False
        turns = quaternions.angle_between(pose.rotations[rings], last.rotations[rings])
        return bool(turns.max() > max(_SMALLEST_JUMP, _STEEPEST * weight_change))
