"""Skinning for the picture alone: in single precision, and with a row for each axis."""

import numpy as np
from scipy import sparse

from spatialkey.base.arrays import Floats, Ints
from spatialkey.character.mesh import Mesh

_CHUNK = 4096  # Vertices whose matrices stay in the processor's cache.


class Surface:
    """These vertices of a mesh, in this order."""

    def __init__(self, mesh: Mesh, vertices: Ints) -> None:
        self._mesh, weights = mesh, mesh.weights[vertices].astype(np.float32)
        self._chunks = [
            (span, weights[span])
            for span in (slice(at, at + _CHUNK) for at in range(0, len(vertices), _CHUNK))
        ]
        self._rest = np.array(
            [mesh.positions[vertices].T, mesh.normals[vertices].T], np.float32, order="C"
        )
        rows = np.add.outer(np.arange(3), 3 * vertices).ravel()
        both = [offsets[rows] for offsets in (mesh.morph_positions, mesh.morph_normals)]
        self._offsets = sparse.vstack(both, format="csc", dtype=np.float32)
        self._morphs, self._morphed = np.zeros(self._offsets.shape[1]), self._rest

    def posed(self, world: Floats, morphs: Floats) -> tuple[Floats, Floats]:
        """(3, n) positions and unit normals, given (joints, 4, 4) joint-to-world matrices."""
        bones = self._mesh.bone_matrices(world).astype(np.float32).reshape(-1, 12)
        given, result = self._with(morphs), np.empty_like(self._rest)
        for span, weights in self._chunks:
            matrices = np.ascontiguousarray((weights @ bones).T).reshape(3, 4, -1)
            np.einsum("ijn,kjn->kin", matrices[:, :3], given[..., span], out=result[..., span])
            result[0, :, span] += matrices[:, 3]
        positions, normals = result
        normals /= np.sqrt(np.einsum("in,in->n", normals, normals)) + np.float32(1e-30)
        return positions, normals

    def _with(self, morphs: Floats) -> Floats:
        if (morphs != self._morphs).any():
            active = np.flatnonzero(morphs)
            few = 4 * active.size < morphs.size
            offsets, weights = (
                (self._offsets[:, active], morphs[active]) if few else (self._offsets, morphs)
            )
            self._morphs = morphs
            self._morphed = self._rest + (offsets @ weights.astype(np.float32)).reshape(
                self._rest.shape
            )
        return self._morphed
