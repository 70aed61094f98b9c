"""A skeleton as lines: its bones, a diamond at each joint, and a tip on each last bone."""

import numpy as np

from spatialkey.base.arrays import Floats, Ints
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose

_JOINT_SIZE = 0.008  # Of the character's size.
_TIP = 1.7  # Times the way to the middle of what a last joint moves.
_CORNERS = np.vstack([np.eye(3), -np.eye(3)])
_DIAMOND = np.array([(a, b) for a in range(6) for b in range(a) if a - b != 3]).T


class Bones:
    """Joints that move no vertex, such as a rig's handles, are left out.

    Attributes:
        edges: (2, lines) indices into `points`.
        colours: (lines, 3), linear: that of the flesh on each bone.
    """

    def __init__(self, character: Character, face_colours: Floats) -> None:
        skeleton, mesh = character.skeleton, character.mesh
        count = len(skeleton)
        weights = mesh.joint_weights(count).T.tocsr()
        mass = weights.sum(axis=1)
        moves = mass > 0 if mass.any() else np.ones(count, dtype=bool)
        below = skeleton.subtree[:, moves]
        # A joint that moves nothing still counts if it links others that do.
        forks = np.bincount(skeleton.parents[below.any(axis=1)] + 1, minlength=count + 1)[1:] > 1
        shown = below.any(axis=1) & skeleton.subtree[moves | forks].any(axis=0)
        children = np.flatnonzero(shown & (skeleton.parents >= 0) & shown[skeleton.parents])
        parents = skeleton.parents[children]
        joints, last = np.flatnonzero(shown), np.flatnonzero(moves & (below.sum(axis=1) == 1))

        world, share = skeleton.world(character.stance), 1 / np.maximum(mass, 1e-12)[:, None]
        middles = (weights @ character.vertices(character.stance) * share)[last]
        reach = _TIP * (middles - world[last, :3, 3]) * (mass[last, None] > 0)
        self._tips = np.linalg.pinv(world[last, :3, :3]) @ reach[..., None]
        self._skeleton, self._joints, self._last = skeleton, joints, last
        self._corners = _CORNERS * _JOINT_SIZE * character.size

        diamonds = count + len(last) + 6 * np.arange(len(joints))[:, None] + _DIAMOND[:, None]
        self.edges: Ints = np.hstack(
            [[parents, children], [last, count + np.arange(len(last))], diamonds.reshape(2, -1)]
        )
        painted = np.ones((len(mesh), 3))
        painted[mesh.triangles] = face_colours[:, None]
        flesh = np.where(mass[:, None] > 0, weights @ painted * share, 1.0)
        self.colours = flesh[np.hstack([parents, last, np.repeat(joints, _DIAMOND.shape[1])])]

    def points(self, pose: Pose) -> Floats:
        """(n, 3), metres, stage frame."""
        world = self._skeleton.world(pose)
        joints = world[:, :3, 3]
        tips = joints[self._last] + (world[self._last, :3, :3] @ self._tips)[..., 0]
        return np.vstack(
            [joints, tips, (joints[self._joints, None] + self._corners).reshape(-1, 3)]
        )
