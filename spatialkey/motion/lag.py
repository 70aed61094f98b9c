"""Follow-through without physics: each joint plays the pose of a moment ago."""

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.compiled import compiled
from spatialkey.base.step import STEP
from spatialkey.base.vectors import put, quat, slerp
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.motion.settings import MOST_LAG, PhysicsSettings

KEPT_STEPS = round(MOST_LAG / STEP) + 2


def joint_lags(character: Character, settings: PhysicsSettings) -> Floats:
    """(joints,) seconds: as given for a joint, or else a share of the follow-through.

    The share grows with the joint's distance from the pelvis. Legs have none, so feet keep their
    places.
    """
    skeleton, anatomy = character.skeleton, anatomy_of(character)
    lags = np.zeros(len(skeleton))
    if settings.follow_through and anatomy.pelvis is not None:
        hips = [limb.joints[0] for limb in anatomy.limbs if limb.kind == "leg"]
        holds_leg = skeleton.subtree[:, hips].any(axis=1) | skeleton.subtree[hips].any(axis=0)
        free = skeleton.subtree[anatomy.pelvis] & ~holds_leg & (anatomy.carried > 0)
        places = character.joint_positions(character.stance)
        bones = np.linalg.norm(places - places[skeleton.parents], axis=1) * free
        bones[anatomy.pelvis] = 0
        along = (bones @ skeleton.subtree) * free
        lags = settings.follow_through * along / max(along.max(), 1e-12)
    for name, seconds in settings.lag.items():
        lags[character.joint_index(name)] = seconds
    return lags


class Lag:
    """Takes one pose for each step."""

    def __init__(self, pose: Pose) -> None:
        self._past = np.repeat(pose.rotations[None], KEPT_STEPS, axis=0)
        self._now = 0
        self.set_seconds(np.zeros(len(pose.rotations)))

    def set_seconds(self, seconds: Floats) -> None:
        """For each joint."""
        self._steps, self.lags = seconds / STEP, bool(seconds.any())

    def step(self, pose: Pose) -> Pose:
        self._now = (self._now + 1) % KEPT_STEPS
        self._past[self._now] = pose.rotations
        if not self.lags:
            return pose
        rotations = _lagged(self._past, self._now, self._steps)
        return Pose(rotations, pose.translations, pose.scales, pose.morphs)


@compiled
def _lagged(past: Floats, now: int, steps: Floats) -> Floats:
    rotations = past[now].copy()
    for joint, back in enumerate(steps):
        if back:
            newer = quat(past[(now - int(back)) % KEPT_STEPS], joint)
            older = quat(past[(now - int(back) - 1) % KEPT_STEPS], joint)
            put(rotations, joint, slerp(newer, older, back - int(back)))
    return rotations
