"""A posed character as points of mass, which have the inertia of its fitted body."""

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.physics.fitted.fitting import fit


def mass_points(character: Character, poses: Pose) -> tuple[Floats, Floats]:
    """(poses, points, 3) and (points,): six for each link, to either side of its centre."""
    body, skeleton = fit(character), character.skeleton
    rig, mapping = body.rig, body.mapping
    moments = (rig.inertias.sum(axis=1, keepdims=True) / 2 - rig.inertias).clip(0)
    arms = np.sqrt(3 * moments / rig.masses[:, None])[:, None] * np.vstack([np.eye(3), -np.eye(3)])
    standing = (rig.centres[:, None] + arms) / mapping.scale + mapping.origin
    moves = skeleton.world(poses)[:, mapping.joints] @ np.linalg.pinv(
        skeleton.world(character.stance)[mapping.joints]
    )
    points = standing @ moves[..., :3, :3].mT + moves[..., None, :3, 3]
    return points.reshape(len(points), -1, 3), np.repeat(rig.masses / 6, 6)
