"""Closing a loop: what its end lacks in pose and velocity is eased in over its last second."""

from collections.abc import Sequence

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.base.step import STEP
from spatialkey.base.vectors import wrapped
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik.reaching import legs_that_reach, stand_on, turn_between
from spatialkey.character.kinematics import Armature
from spatialkey.character.pose import Pose
from spatialkey.motion.transitions.reel import on_floor, placed

_POSE_SECONDS, _VELOCITY_SECONDS = 1.0, 0.3
_TRAVELS = 0.2  # A share of the size. A loop that ends nearer its start than this is on the spot.
# Seconds from the start, and from the end, of the poses that a seam is made from.
AT_THE_START, AT_THE_END = STEP * np.arange(3), STEP * np.arange(-2, 1)


def footprint(character: Character, pose: Pose) -> tuple[complex, float]:
    """The pelvis's place on the floor, z + ix, and its heading."""
    anatomy, world = anatomy_of(character), character.skeleton.world(pose)
    if anatomy.pelvis is None:
        return 0j, 0.0
    return complex(on_floor(world[anatomy.pelvis, :3, 3])), float(anatomy.heading(world))


class Seam:
    """
    Args:
        starts, ends: the poses `AT_THE_START` and `AT_THE_END`.
        may_travel, may_turn: whether it may end elsewhere, and then also facing another way.

    Attributes:
        travels: whether it does end elsewhere.
    """

    def __init__(
        self,
        character: Character,
        starts: Sequence[Pose],
        ends: Sequence[Pose],
        length: float,
        *,
        may_travel: bool = True,
        may_turn: bool = True,
    ) -> None:
        self._character, self._length, self._legs = character, length, legs_that_reach(character)
        (here, facing), (there, faces) = (footprint(character, e) for e in (starts[0], ends[-1]))
        self.travels = may_travel and abs(there - here) > _TRAVELS * character.size
        if self.travels:
            turn = wrapped(faces - facing) * may_turn
            starts = [placed(character, e, there - here * np.exp(1j * turn), turn) for e in starts]
        self._goal, self._gap = starts[0], self._between(ends[-1], starts[0])
        ends = [self._met(pose, length + t) for pose, t in zip(ends, AT_THE_END, strict=True)]
        # Each velocity is from three poses, so that an acceleration does not pass for a gap.
        setting_out, arriving = (
            4 * self._between(poses[0], poses[1]) - self._between(poses[0], poses[2])
            for poses in (starts, ends[::-1])
        )
        self._velocity_gap = (setting_out + arriving) / (2 * STEP)

    def closed(self, pose: Pose, time: float) -> Pose:
        """`time` is from the loop's start."""
        if time >= self._length - 1e-9:
            return self._goal
        pose, seconds = self._met(pose, time), min(_VELOCITY_SECONDS, self._length)
        if (along := 1 - (self._length - time) / seconds) <= 0:
            return pose
        return self._changed(pose, self._velocity_gap * seconds * along**2 * (along - 1))

    def _met(self, pose: Pose, time: float) -> Pose:
        """Closed in pose alone."""
        along = 1 - (self._length - time) / min(_POSE_SECONDS, self._length)
        return self._changed(pose, self._gap * along**2 * (3 - 2 * along)) if along > 0 else pose

    def _between(self, start: Pose, end: Pose) -> Floats:
        """Rows of three: turns, moves and scales of the joints; moves and turns of feet; morphs."""
        turns = quaternions.multiply(end.rotations, quaternions.inverse(start.rotations))
        before, after = (Armature.of(self._character.skeleton, e).world for e in (start, end))
        tilts = np.reshape([turn_between(before, after, end) for end in self._legs.ends], (-1, 4))
        return np.vstack(
            [
                quaternions.to_rotvec(turns),
                end.translations - start.translations,
                end.scales - start.scales,
                (after - before)[self._legs.ends, :3, 3],
                quaternions.to_rotvec(tilts),
                np.outer(end.morphs - start.morphs, [1, 0, 0]),
            ]
        )

    def _changed(self, pose: Pose, change: Floats) -> Pose:
        """Feet go straight to where they must be, so one that is there already stays planted."""
        skeleton, ends = self._character.skeleton, self._legs.ends
        sizes = np.cumsum([*[len(skeleton)] * 3, len(ends), len(ends)])
        turns, moves, scales, steps, tilts, morphs = np.split(change, sizes)
        own = np.array([pose.morphs, self._goal.morphs])
        changed = Pose(
            quaternions.multiply(quaternions.from_rotvec(turns), pose.rotations),
            pose.translations + moves,
            pose.scales + scales,
            (pose.morphs + morphs[:, 0]).clip(
                own.min(axis=0, initial=0), own.max(axis=0, initial=1)
            ),
        )
        if not ends.size:
            return changed
        armature, world = Armature.of(skeleton, changed), Armature.of(skeleton, pose).world
        back = np.array([turn_between(armature.world, world, end) for end in ends])
        tilts = quaternions.multiply(quaternions.from_rotvec(tilts), back)
        stand_on(armature, self._legs, world[ends, :3, 3] + steps, tilts)
        return armature.pose(changed.morphs)
