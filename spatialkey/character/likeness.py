"""How alike poses look."""

import numpy as np

from spatialkey.base.arrays import Floats, Ints, lengths
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose

_LANDMARKS = 96
_MOST_CANDIDATES = 20_000
# A morph at full weight counts at least as much as the whole body moving this share of its size.
_MORPH_SHARE = 0.04


def spread_out(points: Floats, count: int, first: int = 0, least_gap: float = 0.0) -> list[int]:
    """Up to `count` of (n, d) points, each the farthest from those before it."""
    chosen, gaps = [first], lengths(points - points[first])
    while len(chosen) < count and gaps.max() > least_gap:
        chosen.append(int(np.argmax(gaps)))
        gaps = np.minimum(gaps, lengths(points - points[chosen[-1]]))
    return chosen


class Likeness:
    """Maps poses to vectors, whose distances are how far the surface moves, as a share of size."""

    def __init__(self, character: Character) -> None:
        self._character, mesh = character, character.mesh
        stride = 1 + len(mesh) // _MOST_CANDIDATES
        picks: Ints = stride * np.array(
            spread_out(character.vertices(character.stance)[::stride], _LANDMARKS)
        )
        self._weights = mesh.weights[picks].toarray()
        self._points = np.column_stack([mesh.positions[picks], np.ones(len(picks))])
        # Morphs are often too local for the landmarks to see, so each has an axis of its own.
        moved = np.sqrt(mesh.morph_positions.power(2).sum(axis=0))
        relative = np.sqrt(moved / max(moved.max(initial=0), 1e-30))
        self._morph_scales = _MORPH_SHARE * (moved > 0) * (1 + relative)

    def landmarks(self, poses: Pose) -> Floats:
        """(poses, n, 3): points spread over the surface, in the world, without morphs."""
        mesh = self._character.mesh
        world = self._character.skeleton.world(poses)
        frames = np.concatenate([world, np.tile(np.eye(4), (len(world), 1, 1, 1))], axis=1)
        bones = (frames[:, mesh.bone_joints, :3] @ mesh.binds).reshape(len(world), -1, 12)
        blended = (self._weights @ bones).reshape(len(world), -1, 3, 4)
        return np.einsum("pvij,vj->pvi", blended, self._points)

    def __call__(self, poses: Pose) -> Floats:
        """(poses, d), for a sequence of poses."""
        points = self.landmarks(poses)
        scale = max(self._character.size, 1e-12) * np.sqrt(points.shape[1])
        return np.hstack(
            [points.reshape(len(points), -1) / scale, poses.morphs * self._morph_scales]
        )
