"""One weight for each target, from a cursor: radial basis functions that suit any layout.

Inside a well-spread layout the weights are those of SciPy's
`RBFInterpolator(kernel="linear", degree=1)`. Three things make every other layout work too.
The linear polynomial fades out along axes in which the layout is thin. The cursor eases to a stop
on ellipsoids around the targets, which are as flat as the layout is. And weights that are still
too large shrink towards inverse-distance weights, which are never negative.
"""

import math

import numpy as np
from scipy import linalg
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from spatialkey.base.arrays import Floats, Ints

# Targets closer than this share of the layout's radius are one place.
_COINCIDENT = 1e-7
# An axis enters the polynomial as its spread goes between these shares of the widest axis's.
_THIN, _THICK = 0.02, 0.10
# The cursor is the mean of its projections on these multiples of the enclosing ellipsoid.
_SHELLS = (1.1, 1.4, 1.7)
# Fattens the ellipsoid's thin axes, so that its size is continuous as a layout becomes flat.
_FATTEN = 0.01
_MOST_TOTAL = 8.0


class Weights:
    """Fit once to (targets, 3) positions, then call with a cursor."""

    def __init__(self, positions: Floats) -> None:
        self._place_of = _merge(positions)
        counts = np.bincount(self._place_of)
        self._share = 1 / counts[self._place_of]
        places = np.zeros((len(counts), 3))
        np.add.at(places, self._place_of, positions * self._share[:, None])
        self._lone = len(places) < 2
        if self._lone:
            return
        self._centre = places.mean(axis=0)
        padded = np.vstack([places - self._centre, np.zeros(3)])
        _, spreads, axes = np.linalg.svd(padded, full_matrices=False)
        self._radius = float(np.abs(padded @ axes[0]).max())
        self._axes = axes
        self._places = padded[:-1] @ axes.T / self._radius
        spreads = spreads / spreads[0]
        spreads[spreads < 1e-9] = 0
        self._places[:, spreads == 0] = 0
        shape = spreads * (spreads + _FATTEN)
        inside = np.sum(self._places**2 / np.where(shape > 0, shape, 1), axis=1).max()
        self._squared_radii: list[float] = (shape * inside).tolist()
        self._coefficients = _fit(self._places, spreads)

    @property
    def coincident(self) -> list[list[int]]:
        """The groups of targets that share a place, and so are averaged."""
        shared = np.unique(self._place_of[self._share < 1])
        return [np.flatnonzero(self._place_of == place).tolist() for place in shared]

    def __call__(self, cursor: Floats) -> Floats:
        """(targets,), summing to 1."""
        if self._lone:
            return self._share.copy()
        point = self._eased((self._axes @ (cursor - self._centre)).tolist())
        offsets = self._places - point
        distances = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        weights = np.concatenate([distances, [1.0, *point]]) @ self._coefficients
        if (total := np.abs(weights).sum()) > _MOST_TOTAL:
            nearness = 1 / np.maximum(distances, 1e-100) ** 2
            safe = nearness / nearness.sum()
            weights = safe + (weights - safe) * ((_MOST_TOTAL - 1) / (total - 1))
        return (
            weights if len(weights) == len(self._share) else weights[self._place_of] * self._share
        )

    def many(self, cursors: Floats) -> Floats:
        """(cursors, targets): the same weights for (cursors, 3) at once, for searches."""
        if self._lone:
            return np.tile(self._share, (len(cursors), 1))
        radii = np.array(self._squared_radii)
        used = radii > 0
        local = np.clip((cursors - self._centre) @ self._axes.T / self._radius, -1e12, 1e12) * used
        shells = np.square(_SHELLS)[:, None, None] * radii[used]
        local[:, used] = _into_ellipsoids(local[:, used], shells).mean(axis=0)
        distances = cdist(local, self._places)
        weights = np.column_stack([distances, np.ones(len(local)), local]) @ self._coefficients
        totals = np.abs(weights).sum(axis=1, keepdims=True)
        if (wild := totals[:, 0] > _MOST_TOTAL).any():
            nearness = 1 / np.maximum(distances[wild], 1e-100) ** 2
            safe = nearness / nearness.sum(axis=1, keepdims=True)
            weights[wild] = safe + (weights[wild] - safe) * ((_MOST_TOTAL - 1) / (totals[wild] - 1))
        if weights.shape[1] == len(self._share):
            return weights
        return weights[:, self._place_of] * self._share

    def _eased(self, offset: list[float]) -> list[float]:
        """The cursor in the layout's own axes and size, brought within reach of the targets."""
        radii = self._squared_radii
        point = [
            min(max(x / self._radius, -1e12), 1e12) if squared else 0.0
            for x, squared in zip(offset, radii, strict=True)
        ]
        gauge = sum(x * x / squared for x, squared in zip(point, radii, strict=True) if squared)
        if gauge <= _SHELLS[0] ** 2:
            return point
        nearest = [
            point if gauge <= shell**2 else _onto_ellipsoid(point, [r * shell**2 for r in radii])
            for shell in _SHELLS
        ]
        return [sum(values) / len(_SHELLS) for values in zip(*nearest, strict=True)]


def _merge(positions: Floats) -> Ints:
    """For each target, the number of its place."""
    distances = cdist(positions, positions)
    rounding = 1e-14 * np.abs(positions).max(initial=0)
    near = distances <= max(_COINCIDENT * distances.max(initial=0) / 2, rounding)
    if np.count_nonzero(near) == len(positions):
        return np.arange(len(positions))
    return connected_components(near, directed=False)[1]


def _fit(places: Floats, spreads: Floats) -> Floats:
    """(places + 4, places): maps a cursor's distances to the places, 1, x, y and z to weights."""
    count = len(places)
    ramp = np.clip((spreads - _THIN) / (_THICK - _THIN), 0, 1)
    presence = np.append(ramp * ramp * (3 - 2 * ramp), 0)
    system = np.zeros((count + 4, count + 4))
    system[:count, :count] = cdist(places, places)
    system[:count, count:] = np.column_stack([np.ones(count), places])
    system[count:, :count] = system[:count, count:].T
    coefficients = np.zeros((count + 4, count))
    for rank in (1, 2, 3):
        if (share := presence[rank - 1] - presence[rank]) > 0:
            size = count + 1 + rank
            factors = linalg.lu_factor(system[:size, :size], check_finite=False)
            coefficients[:size] += share * linalg.lu_solve(factors, np.eye(size, count))
    return coefficients


def _onto_ellipsoid(point: list[float], squared_radii: list[float]) -> list[float]:
    """The point of the ellipsoid nearest to an outside point.

    It is x r / (r + t) on each axis, for the t that puts it on the surface. Newton's method on the
    reciprocal of the gauge rises to that t without overshoot, in a few steps.
    """
    terms = [(x * x * r, r) for x, r in zip(point, squared_radii, strict=True) if r]
    t = max(0.0, *(math.sqrt(term) - r for term, r in terms))
    for _ in range(40):
        gauge = slope = 0.0
        for term, r in terms:
            part = term / (r + t) ** 2
            gauge += part
            slope += part / (r + t)
        if gauge < 1 + 1e-13:
            break
        t += (math.sqrt(gauge) - 1) * gauge / slope
    return [x * r / (r + t) if r else 0.0 for x, r in zip(point, squared_radii, strict=True)]


def _into_ellipsoids(points: Floats, squared_radii: Floats) -> Floats:
    """`_onto_ellipsoid` on whole arrays, broadcast. Points that are inside stay where they are."""
    terms = points * points * squared_radii
    t = np.maximum(np.sqrt(terms) - squared_radii, 0).max(axis=-1, keepdims=True)
    for _ in range(40):
        parts = terms / (squared_radii + t) ** 2
        gauge = parts.sum(axis=-1, keepdims=True)
        if gauge.max(initial=0) < 1 + 1e-13:
            break
        slope = np.sum(parts / (squared_radii + t), axis=-1, keepdims=True)
        t += np.maximum(np.sqrt(gauge) - 1, 0) * gauge / np.maximum(slope, 1e-300)
    return points * squared_radii / (squared_radii + t)
