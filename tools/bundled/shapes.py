"""Smooth surfaces lofted through rings of points."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline, PchipInterpolator

from .mesh import Floats, Ints, Mesh, linear, unit


def circle(count: int) -> tuple[Floats, Floats]:
    """Cosines and sines of evenly spaced angles."""
    angles = np.arange(count) * 2 * np.pi / count
    return np.cos(angles), np.sin(angles)


def spline(keys: ArrayLike, count: int) -> Floats:
    """Samples of a flowing curve through rows of numbers."""
    rows = np.asarray(keys, dtype=float)
    return CubicSpline(np.linspace(0, 1, len(rows)), rows)(np.linspace(0, 1, count))


def refine(keys: ArrayLike, steps: int) -> Floats:
    """Rows with `steps` samples from each to the next, never overshooting them."""
    rows = np.asarray(keys, dtype=float)
    at = np.linspace(0, len(rows) - 1, (len(rows) - 1) * steps + 1)
    return PchipInterpolator(np.arange(len(rows)), rows)(at)


def grid_faces(rows: int, columns: int, closed: bool = True) -> Ints:
    index = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        index = np.hstack([index, index[:, :1]])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def sheet(grid: Floats, colour: str, closed: bool = True) -> Mesh:
    """A surface through a (rows, columns, 3) grid, facing along columns x rows."""
    rows, columns, _ = grid.shape
    across = np.roll(grid, -1, 1) - np.roll(grid, 1, 1) if closed else np.gradient(grid, axis=1)
    normals = unit(np.cross(across, np.gradient(grid, axis=0)))
    for end, neighbour in ((0, 1), (-1, -2)):
        if np.ptp(grid[end], axis=0).max() < 1e-7:
            normals[end] = unit(normals[neighbour].mean(axis=0))
    colours = np.tile(linear(colour), (rows * columns, 1))
    return Mesh(
        grid.reshape(-1, 3), normals.reshape(-1, 3), grid_faces(rows, columns, closed), colours
    )


def solid(rings: Floats, colour: str) -> Mesh:
    """A surface through rings, facing outwards whichever way they wind."""
    mesh = sheet(rings, colour)
    outward = (rings - rings.mean(axis=1, keepdims=True)).reshape(-1, 3)
    if np.sum(outward * mesh.normals) > 0:
        return mesh
    return replace(mesh, normals=-mesh.normals, faces=mesh.faces[:, ::-1])


def loft(axis: int, sections: ArrayLike, colour: str, sides: int = 16, steps: int = 2) -> Mesh:
    """Ellipses stacked along an axis. A section is x, y, z and its radii on the other two axes."""
    rows = refine(sections, steps)
    rings = np.repeat(rows[:, None, :3], sides, axis=1)
    others = [i for i in range(3) if i != axis]
    for other, radius, wave in zip(others, rows[:, 3:].T, circle(sides), strict=True):
        rings[:, :, other] += radius[:, None] * wave
    return solid(rings, colour)


def ellipsoid(centre: ArrayLike, radii: ArrayLike, colour: str, sides: int = 12) -> Mesh:
    polar = np.linspace(0, np.pi, sides // 2 + 3)[:, None]
    cos, sin = circle(sides)
    sphere = np.stack([np.sin(polar) * cos, np.sin(polar) * sin, np.cos(polar) + 0 * cos], -1)
    return solid(np.asarray(centre) + sphere * np.asarray(radii), colour)


def tube(
    path: Floats, width: Floats, depth: Floats, up: ArrayLike, colour: str, sides: int = 8
) -> Mesh:
    """An ellipse swept along a path, with its `depth` radius towards `up`."""
    tangent = unit(np.gradient(path, axis=0))
    side = unit(np.cross(tangent, np.asarray(up, dtype=float)))
    top = np.cross(side, tangent)
    cos, sin = circle(sides)
    offsets = (side * width[:, None])[:, None] * cos[:, None]
    offsets += (top * depth[:, None])[:, None] * sin[:, None]
    return solid(path[:, None] + offsets, colour)


def hoop(centre: ArrayLike, axis: ArrayLike, radius: float, girth: float, colour: str) -> Mesh:
    """A torus about an axis, which must not be X."""
    normal = unit(axis)
    side = unit(np.cross(normal, [1, 0, 0]))
    cos, sin = circle(20)
    outward = cos[:, None] * side + sin[:, None] * np.cross(normal, side)
    around = np.linspace(-np.pi, np.pi, 9)[:, None, None]
    rings = outward * (radius + girth * np.cos(around)) + normal * girth * np.sin(around)
    return sheet(np.asarray(centre) + rings, colour)
