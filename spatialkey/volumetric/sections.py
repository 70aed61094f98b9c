"""The outline of a surface in every slice, with all triangles cut at once."""

import numpy as np

from spatialkey.base.arrays import Floats, Ints, runs, unit
from spatialkey.volumetric.colour import Codes
from spatialkey.volumetric.display import Display, Quilt, Swept
from spatialkey.volumetric.lines import Lines

_QUILT_CONTOURS = 110
_FLATTEST = np.radians(2)
_NUDGE = 1e-3  # Of a cell or a slice, so that a vertex on a plane is cut whichever way it rounds.


def outlines(points: Floats, triangles: Ints, codes: Codes, display: Display) -> Lines:
    """Where the triangles meet the display's planes. `points` is (3, n), in the display's frame."""
    corners = points.take(triangles.T, axis=1)
    if isinstance(display, Swept):
        return _radial(corners, codes, display.planes) + _flat(corners, codes, display.planes)
    if isinstance(display, Quilt):
        return _parallel(corners, codes, 1, float(display.half[1]), _QUILT_CONTOURS)
    # Layers alone would miss a level surface that lies between two of them.
    x, y, z = (
        _parallel(corners, codes, axis, half, round(2 * half))
        for axis, half in enumerate(display.half.tolist())
    )
    return x + y + z


def _radial(corners: Floats, codes: Codes, planes: int) -> Lines:
    x, _, z = corners
    turns = np.arctan2(-z, x) * (planes / np.pi)
    # Angles from the first corner's, the short way. Around the axis, they span a half turn or more.
    offsets = (turns - turns[0] + planes) % (2 * planes) - planes
    first = np.ceil(turns[0] + offsets.min(axis=0) - _NUDGE)
    counts = np.floor(turns[0] + offsets.max(axis=0) + _NUDGE) - first + 1
    owners, places = runs(np.minimum(counts, planes).astype(np.intp))
    angles = np.arange(planes) * np.pi / planes
    normals = np.array([np.sin(angles), np.cos(angles)], np.float32)
    sines, cosines = normals.take((first.astype(np.intp)[owners] + places) % planes, axis=1)
    cut = corners.take(owners, axis=2)
    return _cut(cut, cut[0] * sines + cut[2] * cosines, codes[owners])


def _flat(corners: Floats, codes: Codes, planes: int) -> Lines:
    """The edges of triangles that lie along a slice, which no plane may cut."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], axis=0)
    x, _, z = unit(normals.T.astype(np.float64)).T
    tolerance = min(np.pi / (2 * planes), _FLATTEST)
    offsets = np.abs(corners[0, 0] * x + corners[2, 0] * z)
    radii = np.hypot(corners[0], corners[2]).max(axis=0)
    flat = (np.hypot(x, z) > np.cos(tolerance)) & (offsets <= tolerance * radii)
    starts = corners[:, :, flat]
    ends = np.roll(starts, 1, axis=1)
    return Lines(starts.reshape(3, -1), ends.reshape(3, -1), np.tile(codes[flat], 3))


def _parallel(corners: Floats, codes: Codes, axis: int, half: float, planes: int) -> Lines:
    levels = (corners[axis] + half) * (planes / (2 * half)) - 0.5
    first = np.ceil(levels.min(axis=0)).clip(0, planes)
    counts = np.floor(levels.max(axis=0)).clip(-1, planes - 1) - first + 1
    owners, places = runs(counts.clip(min=0).astype(np.intp))
    heights = levels.take(owners, axis=1) - (first[owners] + places.astype(np.float32))
    return _cut(corners.take(owners, axis=2), heights, codes[owners])


def _cut(corners: Floats, heights: Floats, codes: Codes) -> Lines:
    """For (3, 3, n) coordinates of corners, with (3, n) heights above each triangle's plane."""
    above = heights > 0
    crossed = np.flatnonzero((above[0] != above[1]) | (above[1] != above[2]))
    a, b, c = above.take(crossed, axis=1)
    alone = (a == c) + 2 * (a == b)  # The corner that has its side of the plane to itself.
    tip, *others = ((alone + step) % 3 * heights.shape[1] + crossed for step in range(3))
    flat = corners.reshape(3, -1)
    apex, rise = flat.take(tip, axis=1), heights.take(tip)
    start, end = (
        apex + (flat.take(other, axis=1) - apex) * (rise / (rise - heights.take(other)))
        for other in others
    )
    return Lines(start, end, codes[crossed])
