"""The weighted mean of poses.

A joint's rotation is the normalised sum of its quaternions, signed so that every pair agrees. That
takes the short way at a nearly even pace. Where no such signs exist, as in a ring of targets that
makes a full turn, each pair gets its own sign s_ij, and the rotation is the top eigenvector of

    sum over i and j of  w_i w_j s_ij q_i q_j^T.

With signs that agree this is the same normalised sum, and so it is between any two targets of a
ring, which keeps the pace even there too.
"""

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, Ints, unit
from spatialkey.character.pose import Pose

# Any fixed, lopsided quaternion: it decides which way to go between exactly opposite rotations.
_LOPSIDED = np.array([0.4812, 0.3167, 0.1923, 0.7945])
_TIE_BREAK = 1e-6 * np.outer(_LOPSIDED, _LOPSIDED)
_RIGHT_ANGLE = 1e-9
# Up to this many, LAPACK finds eigenvectors sooner than squaring all the matrices together does.
_FEW_RINGS = 12
_SQUARINGS = 6


class PoseBlend:
    """Fit once to a sequence of poses, then call with one weight for each."""

    def __init__(self, poses: Pose) -> None:
        count, self._joints = poses.rotations.shape[:2]
        rotations = _aligned(poses.rotations.swapaxes(0, 1))
        self._rings, self._signs = _disagreements(rotations)
        self._ring_rotations = rotations[self._rings]
        channels = (rotations.swapaxes(0, 1), poses.translations, poses.scales, poses.morphs)
        table = np.hstack([channel.reshape(count, -1) for channel in channels])
        # Most translations and scales are the same in every target, and cost nothing.
        self._constant = table[0].copy()
        self._varying = np.flatnonzero(np.ptp(table, axis=0))
        self._table = np.ascontiguousarray(table[:, self._varying])
        self._least_scales = np.where(poses.scales.min(axis=0) >= 0, 0.0, -np.inf)

    def __call__(self, weights: Floats) -> Pose:
        joints = self._joints
        values = self._constant.copy()
        values[self._varying] = weights @ self._table
        rotations = values[: 4 * joints].reshape(joints, 4)
        if self._rings.size:
            rotations[self._rings] = self._blend_rings(weights)
        squares = np.einsum("ij,ij->i", rotations, rotations)
        if squares.min(initial=1) < 1e-24:  # Rotations that cancel exactly.
            rotations[squares < 1e-24], squares[squares < 1e-24] = quaternions.IDENTITY, 1
        return Pose(
            rotations / np.sqrt(squares)[:, None],
            values[4 * joints : 7 * joints].reshape(joints, 3),
            np.maximum(values[7 * joints : 10 * joints].reshape(joints, 3), self._least_scales),
            values[10 * joints :],
        )

    def _blend_rings(self, weights: Floats) -> Floats:
        weighted = self._ring_rotations * weights[:, None]
        matrices = weighted.mT @ (self._signs @ weighted)
        if len(matrices) <= _FEW_RINGS:
            return np.linalg.eigh(matrices)[1][..., -1]
        # Shifted until no eigenvalue is negative, a high power leaves only the top eigenvector.
        norms = np.sqrt(np.einsum("kij,kij->k", matrices, matrices)) + 1e-30
        matrices = matrices / norms[:, None, None] + np.eye(4)
        for _ in range(2):
            for _ in range(_SQUARINGS):
                matrices = matrices @ matrices
            matrices /= np.einsum("kii->k", matrices)[:, None, None]
        return matrices[np.arange(len(matrices)), np.einsum("kii->ki", matrices).argmax(axis=1)]


def _aligned(rotations: Floats) -> Floats:
    """(joints, targets, 4), signed towards each joint's mean. If any signs agree, these do."""
    rotations = unit(rotations)
    means = quaternions.positive(np.linalg.eigh(rotations.mT @ rotations + _TIE_BREAK)[1][..., -1])
    return rotations * np.where(rotations @ means[..., None] < 0, -1.0, 1.0)


def _disagreements(rotations: Floats) -> tuple[Ints, Floats]:
    """The joints on which some pair of signs disagrees, and (joints, targets, targets) signs."""
    count = rotations.shape[1]
    means = unit(rotations.sum(axis=1))
    wide = np.flatnonzero((rotations @ means[..., None]).min(axis=(1, 2)) < np.sqrt(0.5))
    opposed = np.zeros((len(wide), count, count), dtype=bool)
    for row, joint in enumerate(wide):
        opposed[row] = rotations[joint] @ rotations[joint].T < -_RIGHT_ANGLE
    rings = opposed.any(axis=(1, 2))
    return wide[rings], np.where(opposed[rings], -1.0, 1.0)
