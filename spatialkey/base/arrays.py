"""Array types, and the few array operations that every package needs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def frozen(values: ArrayLike) -> Floats:
    """A read-only float64 view of `values`."""
    view = np.asarray(values, dtype=np.float64).view()
    view.setflags(write=False)
    return view


def lengths(vectors: Floats) -> Floats:
    """Euclidean length along the last axis."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Vectors scaled to length 1 along the last axis. Zero vectors stay zero."""
    return vectors / np.maximum(lengths(vectors), 1e-30)[..., None]
