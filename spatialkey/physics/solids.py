"""Convex solids fitted to clouds of vertices."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from spatialkey.base.arrays import Floats, Ints, unit


def _directions(reach: int) -> Floats:
    steps = np.arange(-reach, reach + 1)
    grid = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)
    return unit(grid[np.abs(grid).max(axis=1) == reach].astype(float))


_DIRECTIONS = _directions(2)


@dataclass(frozen=True, eq=False)
class Solid:
    """
    Attributes:
        centre: (3,), of volume.
        gyration: (3,), squared radii of gyration about the axes through the centre.
    """

    volume: float
    centre: Floats
    gyration: Floats


def outermost(points: Floats) -> Ints:
    """The indices of at most 98 of (n, 3) points, which outline them all."""
    offsets = points - points.mean(axis=0)
    # Seen as round, a long limb gets points along its sides and not only at its ends.
    variances, axes = np.linalg.eigh(offsets.T @ offsets)
    widths = (variances.clip(0) + 0.01 * variances[-1] + 1e-30) ** 0.25
    directions = _DIRECTIONS @ (axes / widths) @ axes.T
    return np.unique([np.argmax(offsets @ direction) for direction in directions])


def solid(points: Floats, skin: float) -> Solid:
    """The hull of (n, 3) points, grown by `skin` so that even a flat part has a volume."""
    middle = points.mean(axis=0)
    grown = ((points - middle)[:, None] + skin * np.vstack([np.eye(3), -np.eye(3)])).reshape(-1, 3)
    faces = grown[ConvexHull(grown, qhull_options="QJ").simplices]
    # Each face makes a tetrahedron with the middle.
    volumes, sums = np.abs(np.linalg.det(faces)) / 6, faces.sum(axis=1)
    volume = float(volumes.sum())
    centre = volumes @ sums / (4 * volume)
    variances = volumes @ ((faces**2).sum(axis=1) + sums**2) / (20 * volume) - centre**2
    return Solid(volume, middle + centre, variances.sum() - variances)
