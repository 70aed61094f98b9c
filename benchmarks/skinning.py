"""Skinning beside the usual dense form: gather four matrices for each vertex, and sum."""

import numpy as np
from scipy import sparse

from benchmarks._timing import against, best
from spatialkey.base.arrays import Floats
from spatialkey.character.mesh import Mesh

_VERTICES, _JOINTS = 20_000, 65


def run() -> list[tuple[str, str]]:
    rng = np.random.default_rng(0)
    points = rng.normal(size=(_VERTICES, 3))
    joints = rng.random((_VERTICES, _JOINTS)).argsort(axis=1)[:, :4].astype(np.int32)
    shares = rng.dirichlet(np.ones(4), _VERTICES)
    world, binds = rng.normal(size=(2, _JOINTS, 4, 4))
    rows = np.arange(_VERTICES + 1, dtype=np.int32) * 4
    weights = sparse.csr_array((shares.ravel(), joints.ravel(), rows), (_VERTICES, _JOINTS))
    still = sparse.csc_array((3 * _VERTICES, 0))
    mesh = Mesh(
        points, points, points, points, (), weights, np.arange(_JOINTS), binds, still, still
    )
    homogeneous = np.column_stack([points, np.ones(_VERTICES)])

    def dense() -> Floats:
        blended = np.einsum("vk,vkij->vij", shares, (world @ binds)[joints])
        return np.einsum("vij,vj->vi", blended, homogeneous)[:, :3]

    def ours() -> Floats:
        return mesh.posed(world, np.zeros(0))

    np.testing.assert_allclose(ours(), dense(), atol=1e-9)
    label = f"skinning, {_VERTICES:,} vertices, four joints each"
    return [(label, against(best(ours, 20), best(dense, 20)))]
