"""How far poses stray from those that they stand for, in metres on the joints and the skin."""

from dataclasses import replace
from itertools import product

import numpy as np

from spatialkey.base.arrays import Floats, lengths, unit
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.formats.keys.baked import flat

# An eye or a lip matters more than its size. So a radian of any joint, or the whole of any morph,
# counts for at least this many metres.
_LEAST_LEVER = 0.1
_WAYS = np.array(
    [way for way in product((-1.0, 0, 1), repeat=3) if np.count_nonzero(way) in (1, 3)]
)
_HELD = 0.3  # The skin weight from which a vertex goes with a joint.
_POINTS_A_MORPH = 4


class Straying:
    """It is measured at each joint, at the outermost points of its skin, and where morphs do most.

    Attributes:
        levers: for each number of a `flat` pose, roughly the metres that one unit of it moves.
    """

    def __init__(self, character: Character) -> None:
        skeleton, mesh, rest = character.skeleton, character.mesh, character.rest
        self._skeleton, count = skeleton, len(skeleton)
        world, vertices = skeleton.world(rest), character.vertices(rest)
        points = np.repeat(world[:, None, :, 3], 1 + len(_WAYS), axis=1)
        weights = mesh.joint_weights(count).tocsc()
        for joint in range(count):
            span = slice(*weights.indptr[joint : joint + 2])
            if len(own := vertices[weights.indices[span][weights.data[span] > _HELD]]):
                spread = (own - own.mean(axis=0)) / (np.ptp(own, axis=0) + 1e-9)
                points[joint, 1:, :3] = own[(spread @ _WAYS.T).argmax(axis=0)]
        self._points = (np.linalg.pinv(world) @ points.mT).astype("f4")

        offsets, most = mesh.morph_positions, set[int]()
        for morph in range(offsets.shape[1]):
            span = slice(*offsets.indptr[morph : morph + 2])
            largest = np.argsort(np.abs(offsets.data[span]))[-_POINTS_A_MORPH:]
            most.update(offsets.indices[span][largest] // 3)
        chosen = np.array(sorted(most), int)
        sizes = lengths(mesh.weights[chosen] @ mesh.bone_matrices(world)[:, 0, :3])
        self._offsets = offsets[np.add.outer(3 * chosen, [0, 1, 2]).ravel()].toarray().T
        self._offsets *= np.repeat(sizes, 3)
        self._morphed = weights[chosen].sum(axis=0) > 0

        reach, above = np.full(count, _LEAST_LEVER), np.arange(count)
        while (below := np.flatnonzero(above >= 0)).size:
            spans = lengths(points[below] - world[above[below], None, :, 3]).max(axis=1)
            np.maximum.at(reach, above[below], spans)
            above[below] = skeleton.parents[above[below]]
        ones = np.ones((count, 3))
        least = Pose(np.full((count, 4), 2.0), ones, ones, np.ones_like(rest.morphs))
        self._least = _LEAST_LEVER * flat(least)
        moves = np.abs(self._offsets).max(axis=1, initial=_LEAST_LEVER)
        far = np.tile(reach[:, None], 4)
        self.levers = flat(Pose(2 * far, ones, far[:, :3], moves))

    def world(self, poses: Pose) -> Floats:
        return self._skeleton.world(replace(poses, rotations=unit(poses.rotations)))[:, :, :3]

    def between(self, poses: Pose, true: Pose, true_world: Floats) -> Floats:
        """(frames,)."""
        gaps = (self.world(poses) - true_world).astype("f4") @ self._points
        by_joint = np.sqrt(np.einsum("fjap,fjap->fjp", gaps, gaps).max(axis=2))
        moves = ((poses.morphs - true.morphs) @ self._offsets).reshape(
            len(gaps), len(self._offsets.T) // 3, 3
        )
        morphed = lengths(moves).max(axis=1, initial=0)
        morphed += by_joint[:, self._morphed].max(axis=1, initial=0)
        local = (np.abs(flat(poses) - flat(true)) * self._least).max(axis=1)
        return np.max([by_joint.max(axis=1, initial=0), morphed, local], axis=0)
