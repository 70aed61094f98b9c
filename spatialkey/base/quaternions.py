"""Unit quaternions `[x, y, z, w]` on the last axis, broadcast over all others.

SciPy's `Rotation` does the same, but constructing one costs more than a whole frame's blend.
"""

import numpy as np
from numpy.typing import ArrayLike

from spatialkey.base.arrays import Floats, frozen, lengths, unit

IDENTITY = frozen([0.0, 0.0, 0.0, 1.0])


def _product_table() -> Floats:
    """(16, 4): the product a b is the flattened outer product of a and b, times this."""
    table = np.zeros((4, 4, 4))
    table[3, 3, 3] = 1
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        table[3, i, i] = table[i, 3, i] = table[i, j, k] = 1
        table[j, i, k] = table[i, i, 3] = -1
    return table.reshape(16, 4)


_PRODUCT = _product_table()
_CONJUGATE = np.array([-1.0, -1.0, -1.0, 1.0])
# (16, 9): q v q* written out, as a linear map of the outer product of q with itself.
_MATRIX = np.einsum(
    "ajm,mbi,b->abij", _PRODUCT.reshape(4, 4, 4), _PRODUCT.reshape(4, 4, 4), _CONJUGATE
)[:, :, :3, :3].reshape(16, 9)
_REPEAT, _TILE = np.repeat(np.eye(4), 4, axis=1), np.tile(np.eye(4), 4)


def _outer(a: Floats, b: Floats) -> Floats:
    if a.ndim <= 2 and b.ndim <= 2:
        # Broadcasting over such short axes is slower than these products, which are as exact.
        return a.dot(_REPEAT) * b.dot(_TILE)
    outer = a[..., :, None] * b[..., None, :]
    return outer.reshape(*outer.shape[:-2], 16)


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation that applies `b`, then `a`."""
    return _outer(a, b) @ _PRODUCT


def inverse(q: Floats) -> Floats:
    return q * _CONJUGATE


def to_matrix(q: Floats) -> Floats:
    return (_outer(q, q) @ _MATRIX).reshape(*q.shape[:-1], 3, 3)


def from_matrix(matrix: Floats) -> Floats:
    """The rotation nearest to each (3, 3) matrix, with w >= 0. Scale is ignored."""
    form = matrix.reshape(*matrix.shape[:-2], 9) @ _MATRIX.T
    form = form.reshape(*matrix.shape[:-2], 4, 4)
    return positive(np.linalg.eigh(form + form.swapaxes(-1, -2))[1][..., -1])


def rotate(q: Floats, vectors: Floats) -> Floats:
    return (to_matrix(q) @ vectors[..., None])[..., 0]


def positive(q: Floats) -> Floats:
    """The same rotations, with w >= 0."""
    return np.where(q[..., 3:] < 0, -q, q)


def from_rotvec(rotvec: ArrayLike) -> Floats:
    """From axis times angle in radians."""
    vectors = np.asarray(rotvec, dtype=np.float64)
    half = lengths(vectors)[..., None] / 2
    return np.concatenate([vectors * (np.sinc(half / np.pi) / 2), np.cos(half)], axis=-1)


def to_rotvec(q: Floats) -> Floats:
    """Axis times angle in radians, the short way round."""
    sine = np.maximum(lengths(q[..., :3]), 1e-30)
    scale = 2 * np.arctan2(sine, np.abs(q[..., 3])) / sine
    return q[..., :3] * np.copysign(scale, q[..., 3])[..., None]


def angle_between(a: Floats, b: Floats) -> Floats:
    """Radians, from 0 to pi."""
    return lengths(to_rotvec(multiply(inverse(a), b)))


def slerp(a: Floats, b: Floats, fraction: ArrayLike) -> Floats:
    """From `a` to `b` the short way, at an even pace. `fraction` has no quaternion axis."""
    turn = to_rotvec(multiply(inverse(a), b))
    return multiply(a, from_rotvec(turn * np.asarray(fraction)[..., None]))


def shortest_arc(start: Floats, end: Floats) -> Floats:
    """The smallest rotation that turns direction `start` to direction `end`."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    w = 1 + np.sum(start * end, axis=-1, keepdims=True)
    any_normal = np.cross(start, np.eye(3)[np.argmin(np.abs(start), axis=-1)])
    axis = np.where(w < 1e-12, any_normal, np.cross(start, end))
    return unit(np.concatenate([axis, w], axis=-1))


def continuous(q: Floats) -> Floats:
    """The same rotations, signed so that neighbours along the first axis agree."""
    flips = np.cumsum(np.sum(q[1:] * q[:-1], axis=-1) < 0, axis=0) % 2
    return np.concatenate([q[:1], q[1:] * (1 - 2 * flips)[..., None]])
